package rest

import (
	"context"

	"daybreak/api/server"
	"daybreak/server/catalog"
)

// The generated interface wants five methods for each kind of definition. They differ in their types alone.

func listing(search, cursor *string, size *int) catalog.Query {
	return catalog.Query{Search: value(search), After: value(cursor), Limit: limit(size)}
}

func (s *Server) ListCommands(_ context.Context, r server.ListCommandsRequestObject) (server.ListCommandsResponseObject, error) {
	items, next := s.Catalog.Commands.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListCommands200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetCommand(_ context.Context, r server.GetCommandRequestObject) (server.GetCommandResponseObject, error) {
	item, err := s.Catalog.Commands.Get(r.ID)
	return server.GetCommand200JSONResponse(item), err
}

func (s *Server) CreateCommand(ctx context.Context, r server.CreateCommandRequestObject) (server.CreateCommandResponseObject, error) {
	item, err := s.Catalog.Commands.Create(ctx, actor(ctx), *r.Body, value(r.Params.Shared))
	return server.CreateCommand201JSONResponse(item), err
}

func (s *Server) UpdateCommand(ctx context.Context, r server.UpdateCommandRequestObject) (server.UpdateCommandResponseObject, error) {
	item, err := s.Catalog.Commands.Update(ctx, actor(ctx), r.ID, *r.Body, value(r.Params.Shared))
	return server.UpdateCommand200JSONResponse(item), err
}

func (s *Server) DeleteCommand(ctx context.Context, r server.DeleteCommandRequestObject) (server.DeleteCommandResponseObject, error) {
	return server.DeleteCommand204Response{}, s.Catalog.Commands.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}

func (s *Server) ListTasks(_ context.Context, r server.ListTasksRequestObject) (server.ListTasksResponseObject, error) {
	items, next := s.Catalog.Tasks.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListTasks200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetTask(_ context.Context, r server.GetTaskRequestObject) (server.GetTaskResponseObject, error) {
	item, err := s.Catalog.Tasks.Get(r.ID)
	return server.GetTask200JSONResponse(item), err
}

func (s *Server) CreateTask(ctx context.Context, r server.CreateTaskRequestObject) (server.CreateTaskResponseObject, error) {
	item, err := s.Catalog.Tasks.Create(ctx, actor(ctx), *r.Body, false)
	return server.CreateTask201JSONResponse(item), err
}

func (s *Server) UpdateTask(ctx context.Context, r server.UpdateTaskRequestObject) (server.UpdateTaskResponseObject, error) {
	item, err := s.Catalog.Tasks.Update(ctx, actor(ctx), r.ID, *r.Body, false)
	return server.UpdateTask200JSONResponse(item), err
}

func (s *Server) DeleteTask(ctx context.Context, r server.DeleteTaskRequestObject) (server.DeleteTaskResponseObject, error) {
	return server.DeleteTask204Response{}, s.Catalog.Tasks.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}

func (s *Server) ListVariables(_ context.Context, r server.ListVariablesRequestObject) (server.ListVariablesResponseObject, error) {
	items, next := s.Catalog.Variables.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListVariables200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetVariable(_ context.Context, r server.GetVariableRequestObject) (server.GetVariableResponseObject, error) {
	item, err := s.Catalog.Variables.Get(r.ID)
	return server.GetVariable200JSONResponse(item), err
}

func (s *Server) CreateVariable(ctx context.Context, r server.CreateVariableRequestObject) (server.CreateVariableResponseObject, error) {
	item, err := s.Catalog.Variables.Create(ctx, actor(ctx), *r.Body, false)
	return server.CreateVariable201JSONResponse(item), err
}

func (s *Server) UpdateVariable(ctx context.Context, r server.UpdateVariableRequestObject) (server.UpdateVariableResponseObject, error) {
	item, err := s.Catalog.Variables.Update(ctx, actor(ctx), r.ID, *r.Body, false)
	return server.UpdateVariable200JSONResponse(item), err
}

func (s *Server) DeleteVariable(ctx context.Context, r server.DeleteVariableRequestObject) (server.DeleteVariableResponseObject, error) {
	return server.DeleteVariable204Response{}, s.Catalog.Variables.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}

func (s *Server) ListPools(_ context.Context, r server.ListPoolsRequestObject) (server.ListPoolsResponseObject, error) {
	items, next := s.Catalog.Pools.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListPools200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetPool(_ context.Context, r server.GetPoolRequestObject) (server.GetPoolResponseObject, error) {
	item, err := s.Catalog.Pools.Get(r.ID)
	return server.GetPool200JSONResponse(item), err
}

func (s *Server) CreatePool(ctx context.Context, r server.CreatePoolRequestObject) (server.CreatePoolResponseObject, error) {
	item, err := s.Catalog.Pools.Create(ctx, actor(ctx), *r.Body, false)
	return server.CreatePool201JSONResponse(item), err
}

func (s *Server) UpdatePool(ctx context.Context, r server.UpdatePoolRequestObject) (server.UpdatePoolResponseObject, error) {
	item, err := s.Catalog.Pools.Update(ctx, actor(ctx), r.ID, *r.Body, false)
	return server.UpdatePool200JSONResponse(item), err
}

func (s *Server) DeletePool(ctx context.Context, r server.DeletePoolRequestObject) (server.DeletePoolResponseObject, error) {
	return server.DeletePool204Response{}, s.Catalog.Pools.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}

func (s *Server) ListFeeds(_ context.Context, r server.ListFeedsRequestObject) (server.ListFeedsResponseObject, error) {
	items, next := s.Catalog.Feeds.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListFeeds200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetFeed(_ context.Context, r server.GetFeedRequestObject) (server.GetFeedResponseObject, error) {
	item, err := s.Catalog.Feeds.Get(r.ID)
	return server.GetFeed200JSONResponse(item), err
}

func (s *Server) CreateFeed(ctx context.Context, r server.CreateFeedRequestObject) (server.CreateFeedResponseObject, error) {
	item, err := s.Catalog.Feeds.Create(ctx, actor(ctx), *r.Body, false)
	return server.CreateFeed201JSONResponse(item), err
}

func (s *Server) UpdateFeed(ctx context.Context, r server.UpdateFeedRequestObject) (server.UpdateFeedResponseObject, error) {
	item, err := s.Catalog.Feeds.Update(ctx, actor(ctx), r.ID, *r.Body, false)
	return server.UpdateFeed200JSONResponse(item), err
}

func (s *Server) DeleteFeed(ctx context.Context, r server.DeleteFeedRequestObject) (server.DeleteFeedResponseObject, error) {
	return server.DeleteFeed204Response{}, s.Catalog.Feeds.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}

func (s *Server) ListCalendars(_ context.Context, r server.ListCalendarsRequestObject) (server.ListCalendarsResponseObject, error) {
	items, next := s.Catalog.Calendars.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListCalendars200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetCalendar(_ context.Context, r server.GetCalendarRequestObject) (server.GetCalendarResponseObject, error) {
	item, err := s.Catalog.Calendars.Get(r.ID)
	return server.GetCalendar200JSONResponse(item), err
}

func (s *Server) CreateCalendar(ctx context.Context, r server.CreateCalendarRequestObject) (server.CreateCalendarResponseObject, error) {
	item, err := s.Catalog.Calendars.Create(ctx, actor(ctx), *r.Body, false)
	return server.CreateCalendar201JSONResponse(item), err
}

func (s *Server) UpdateCalendar(ctx context.Context, r server.UpdateCalendarRequestObject) (server.UpdateCalendarResponseObject, error) {
	item, err := s.Catalog.Calendars.Update(ctx, actor(ctx), r.ID, *r.Body, false)
	return server.UpdateCalendar200JSONResponse(item), err
}

func (s *Server) DeleteCalendar(ctx context.Context, r server.DeleteCalendarRequestObject) (server.DeleteCalendarResponseObject, error) {
	return server.DeleteCalendar204Response{}, s.Catalog.Calendars.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}

func (s *Server) ListConnections(_ context.Context, r server.ListConnectionsRequestObject) (server.ListConnectionsResponseObject, error) {
	items, next := s.Catalog.Connections.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListConnections200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetConnection(_ context.Context, r server.GetConnectionRequestObject) (server.GetConnectionResponseObject, error) {
	item, err := s.Catalog.Connections.Get(r.ID)
	return server.GetConnection200JSONResponse(item), err
}

func (s *Server) CreateConnection(ctx context.Context, r server.CreateConnectionRequestObject) (server.CreateConnectionResponseObject, error) {
	item, err := s.Catalog.Connections.Create(ctx, actor(ctx), *r.Body, false)
	return server.CreateConnection201JSONResponse(item), err
}

func (s *Server) UpdateConnection(ctx context.Context, r server.UpdateConnectionRequestObject) (server.UpdateConnectionResponseObject, error) {
	item, err := s.Catalog.Connections.Update(ctx, actor(ctx), r.ID, *r.Body, false)
	return server.UpdateConnection200JSONResponse(item), err
}

func (s *Server) DeleteConnection(ctx context.Context, r server.DeleteConnectionRequestObject) (server.DeleteConnectionResponseObject, error) {
	return server.DeleteConnection204Response{}, s.Catalog.Connections.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}

func (s *Server) ListChannels(_ context.Context, r server.ListChannelsRequestObject) (server.ListChannelsResponseObject, error) {
	items, next := s.Catalog.Channels.List(listing(r.Params.Q, r.Params.Cursor, r.Params.Limit))
	return server.ListChannels200JSONResponse{Items: items, Next: next}, nil
}

func (s *Server) GetChannel(_ context.Context, r server.GetChannelRequestObject) (server.GetChannelResponseObject, error) {
	item, err := s.Catalog.Channels.Get(r.ID)
	return server.GetChannel200JSONResponse(item), err
}

func (s *Server) CreateChannel(ctx context.Context, r server.CreateChannelRequestObject) (server.CreateChannelResponseObject, error) {
	item, err := s.Catalog.Channels.Create(ctx, actor(ctx), *r.Body, false)
	return server.CreateChannel201JSONResponse(item), err
}

func (s *Server) UpdateChannel(ctx context.Context, r server.UpdateChannelRequestObject) (server.UpdateChannelResponseObject, error) {
	item, err := s.Catalog.Channels.Update(ctx, actor(ctx), r.ID, *r.Body, false)
	return server.UpdateChannel200JSONResponse(item), err
}

func (s *Server) DeleteChannel(ctx context.Context, r server.DeleteChannelRequestObject) (server.DeleteChannelResponseObject, error) {
	return server.DeleteChannel204Response{}, s.Catalog.Channels.Delete(ctx, actor(ctx), r.ID, value(r.Params.Version))
}
