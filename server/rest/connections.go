package rest

import (
	"context"

	"daybreak/api/server"
	"daybreak/server/batch"
)

// TestConnection logs on with a saved connection, from the runner.
func (s *Server) TestConnection(ctx context.Context, request server.TestConnectionRequestObject) (server.TestConnectionResponseObject, error) {
	connection := s.Catalog.Snapshot().Connections[request.ID]
	if connection == nil {
		return nil, batch.NotFound(batch.Say("connection.unsaved", "there is no connection {id}; save it before testing it", "id", request.ID))
	}
	failure, err := s.Host.For(value(request.Params.Agent)).TestConnection(ctx, connection)
	return server.TestConnection200JSONResponse{Ok: failure == nil, Error: failure}, err
}
