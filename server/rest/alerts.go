package rest

import (
	"context"

	"daybreak/api/server"
	"daybreak/api/types"
	"daybreak/server/store"
)

// ListAlerts lists alerts with their delivery state.
func (s *Server) ListAlerts(ctx context.Context, request server.ListAlertsRequestObject) (server.ListAlertsResponseObject, error) {
	params := request.Params
	page, err := idPage(params.Cursor, params.Limit)
	if err != nil {
		return nil, err
	}
	alerts, err := s.Alerts.Alerts(ctx, store.AlertFilter{Channel: value(params.Channel), Pending: value(params.Pending), Page: page})
	alerts, next := trim(alerts, params.Limit, func(alert types.Alert) string { return idCursor(alert.ID) })
	return server.ListAlerts200JSONResponse{Items: alerts, Next: next}, err
}

// TestChannel sends a test message.
func (s *Server) TestChannel(ctx context.Context, request server.TestChannelRequestObject) (server.TestChannelResponseObject, error) {
	result, err := s.Alerts.Test(ctx, actor(ctx), request.ID)
	return server.TestChannel200JSONResponse(result), err
}
