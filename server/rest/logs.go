package rest

import (
	"context"
	"fmt"
	"math"
	"mime"
	"net/http"
	"strconv"
	"time"

	"daybreak/api/server"
	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/runner/tasklog"
)

type logStream func(http.ResponseWriter) error

func (stream logStream) VisitGetLogResponse(w http.ResponseWriter) error { return stream(w) }

// GetLog sends an attempt's log, or a range of it, and may follow it until the attempt ends.
func (s *Server) GetLog(ctx context.Context, request server.GetLogRequestObject) (server.GetLogResponseObject, error) {
	if request.Params.Tail != nil && request.Params.Offset != nil {
		return nil, batch.Faulty(batch.FaultAt("tail", batch.Say("log.tail_and_offset", "give tail or offset, not both")))
	}
	attempt, err := s.History.Attempt(ctx, request.ID)
	return logStream(func(w http.ResponseWriter) error { return s.sendLog(ctx, w, attempt, request.Params) }), err
}

func (s *Server) sendLog(ctx context.Context, w http.ResponseWriter, attempt types.Attempt, asked types.GetLogParams) error {
	log := tasklog.NewReader(s.Host.Data(), attempt.ID)
	defer log.Close()
	// The attempt was read first, so a log that is called complete has its final size.
	complete := !attempt.EndedAt.IsZero()
	size, err := log.Size()
	start, end := min(value(asked.Offset), size), int64(math.MaxInt64)
	if err == nil && asked.Tail != nil {
		start, err = log.Tail(size, *asked.Tail)
	}
	if err != nil {
		return err
	}
	if asked.Length != nil {
		end = start + min(*asked.Length, end-start)
	}

	header := w.Header()
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("X-Log-Offset", strconv.FormatInt(start, 10))
	header.Set("X-Log-Size", strconv.FormatInt(size, 10))
	header.Set("X-Log-Complete", strconv.FormatBool(complete))
	if value(asked.Download) {
		name := fmt.Sprintf("%s_%s_%d.log", attempt.Task, attempt.DataDate, attempt.ID)
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	}
	if complete || !value(asked.Follow) {
		end = min(end, size)
		header.Set("Content-Length", strconv.FormatInt(end-start, 10))
		w.WriteHeader(http.StatusOK)
		_, err = log.Copy(w, start, end)
		return err
	}
	header.Set("X-Accel-Buffering", "no") // or nginx holds the lines back
	w.WriteHeader(http.StatusOK)
	ctx, cancel := s.Events.untilClosed(ctx)
	defer cancel()
	control := http.NewResponseController(w)
	if log.Follow(ctx, w, start, end, s.Dispatch.WaitAttempt(ctx, attempt.ID), control.Flush) != nil {
		// A clean end would tell the client that it has the whole log, so the last write is made to fail.
		_ = control.SetWriteDeadline(time.Unix(1, 0))
	}
	return nil
}

// untilClosed also ends ctx when the server shuts down.
func (e *Events) untilClosed(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-e.closed:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// SearchLog finds the lines of an attempt's log that hold a text.
func (s *Server) SearchLog(ctx context.Context, request server.SearchLogRequestObject) (server.SearchLogResponseObject, error) {
	from := tasklog.Place{Line: 1}
	if cursor := request.Params.Cursor; cursor != nil {
		if _, err := fmt.Sscanf(*cursor, "%d:%d", &from.Offset, &from.Line); err != nil || from.Offset < 0 || from.Line < 1 {
			return nil, badCursor()
		}
	}
	if _, err := s.History.Attempt(ctx, request.ID); err != nil {
		return nil, err
	}
	log := tasklog.NewReader(s.Host.Data(), request.ID)
	defer log.Close()
	matches, next, err := log.Search(ctx, request.Params.Q, from, limit(request.Params.Limit))
	page := server.SearchLog200JSONResponse{Items: append([]types.LogMatch{}, matches...)}
	if next != nil {
		page.Next = fmt.Sprintf("%d:%d", next.Offset, next.Line)
	}
	return page, err
}

func badCursor() error {
	return batch.Faulty(batch.FaultAt("cursor", batch.Say("log.cursor", "the cursor is not one of this search; pass the last page's next")))
}
