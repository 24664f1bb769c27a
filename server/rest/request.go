package rest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"daybreak/server/batch"
	"daybreak/server/schema"
)

const (
	anonymousBodyLimit = 16 << 10
	bodyLimit          = 4 << 20
	filesBodyLimit     = schema.MaxBytes * 3 / 2 // a file grows by a third in Base64
	bodyTime           = 2 * time.Minute
)

// operation is what the middleware knows of an operation of the spec.
type operation struct {
	schema.Operation
	public    bool // needs no sign-in
	streams   bool // may answer for as long as the client listens
	bodyLimit int64
}

// operations gives the spec's operations by id. The public ones are named here, so that forgetting an x-role closes
// an operation instead of opening it.
func operations() map[string]operation {
	all := map[string]operation{}
	for _, specified := range schema.Operations() {
		op := operation{Operation: specified, bodyLimit: bodyLimit}
		switch op.ID {
		case "getSetup", "setup", "login":
			op.public, op.bodyLimit = true, anonymousBodyLimit
		case "streamEvents", "getLog", "getDailyLog", "exportAttempts":
			op.streams = true
		case "applyDefinitions", "importJci", "importSheet", "importTables", "createCommand", "updateCommand":
			op.bodyLimit = filesBodyLimit
		}
		all[op.ID] = op
	}
	return all
}

// checkParameters refuses a path or query that the spec does not allow. An empty query parameter counts as left out.
func (op operation) checkParameters(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		address := c.Request().URL
		query, err := url.ParseQuery(address.RawQuery)
		if decoded, _ := url.QueryUnescape(address.RawQuery); err != nil || !isText(decoded) || !isText(address.Path) {
			return batch.Invalid(batch.Say("request.address", "the address must be percent-encoded UTF-8 text; write % as %25 and ; as %3B"))
		}
		maps.DeleteFunc(query, func(_ string, values []string) bool { return slices.Equal(values, []string{""}) })
		address.RawQuery = query.Encode()
		path := map[string]string{}
		for _, name := range c.ParamNames() {
			path[name] = c.Param(name)
		}
		if err := cmp.Or(op.CheckPath(path), op.CheckQuery(query)); err != nil {
			return err
		}
		return next(c)
	}
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// readBody hands the generated code a body that fits its schema. It is JSON whatever its Content-Type says, and an
// optional one that is left out is an empty object, so a handler's Body is never nil.
func (op operation) readBody(next echo.HandlerFunc) echo.HandlerFunc {
	if op.Body == "" {
		return next
	}
	return func(c echo.Context) error {
		body, err := op.receive(c)
		if err != nil {
			return err
		}
		if len(bytes.TrimSpace(body)) == 0 {
			if op.BodyRequired {
				return batch.Invalid(batch.Say("request.no_body", "the request has no body; send a JSON object of the schema {schema}", "schema", op.Body))
			}
			body = []byte("{}")
		}
		if body, err = schema.Normalize(op.Body, body); err != nil {
			return err
		}
		request := c.Request()
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		request.Header.Set("Content-Type", "application/json")
		return next(c)
	}
}

func (op operation) receive(c echo.Context) ([]byte, error) {
	tooLarge := func() error {
		return batch.Refuse(batch.KindTooLarge,
			batch.Say("request.too_large", "the request is larger than the {limit} that this operation takes", "limit", humanize.IBytes(uint64(op.bodyLimit))))
	}
	if c.Request().ContentLength > op.bodyLimit {
		return nil, tooLarge()
	}
	control := http.NewResponseController(c.Response())
	_ = control.SetReadDeadline(time.Now().Add(bodyTime))
	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, op.bodyLimit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, unreadable(err)
	}
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
}

func unreadable(reason any) *batch.Error {
	return batch.Invalid(batch.Say("request.unreadable", "the request cannot be read: {reason}", "reason", reason))
}
