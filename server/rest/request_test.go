package rest_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybreak/api/spec"
	"daybreak/api/types"
	"daybreak/server/rest"
	"daybreak/server/store"
	"daybreak/server/store/storetest"
)

func TestBadRequestsAreProblemsThatNameTheField(t *testing.T) {
	s := newSite(t)
	admin := s.user("ann", types.RoleAdmin)
	for _, c := range []struct {
		route, body string
		status      int
		field       string
	}{
		{"GET /attempts?limit=0", "", 400, "limit"},
		{"GET /attempts?limit=1001", "", 400, "limit"},
		{"GET /attempts?limit=ten", "", 400, "limit"},
		{"GET /attempts?run=99999999999999999999", "", 400, "run"},
		{"GET /attempts?state=broken", "", 400, "state"},
		{"GET /attempts?state=failed&state=lost", "", 400, "state"},
		{"GET /attempts?stat=failed", "", 400, "stat"},
		{"GET /attempts?warning=maybe", "", 400, "warning"},
		{"GET /attempts?date=2026-02-30", "", 400, "date"},
		{"GET /attempts?started_from=2026-01-01T00:00:00+08:00", "", 400, "started_from"},
		{"GET /attempts?cursor=abc", "", 400, "cursor"},
		{"GET /attempts?task=a%00b", "", 400, ""},
		{"GET /attempts?task=100%", "", 400, ""},
		{"GET /attempts/seven", "", 400, "id"},
		{"GET /attempts/7", "", 404, ""},
		{"GET /outcomes?from=2026-01-01", "", 400, "to"},
		{"GET /outcomes?from=2026-01-01&to=2026-12-31", "", 400, "to"},
		{"GET /outcomes?from=2026-01-02&to=2026-01-01", "", 400, "to"},
		{"GET /versions/things/a", "", 400, "kind"},
		{"GET /users/%ff", "", 400, ""},
		{"GET /users/nobody", "", 404, ""},
		{"GET /nothing", "", 404, ""},
		{"PATCH /users", "", 405, ""},
		{"POST /alarms/acknowledge", "{}", 400, "ids"},
		{"POST /users", "", 400, ""},
		{"POST /users", `{"username": "b"`, 400, ""},
		{"POST /users", `[]`, 400, ""},
		{"POST /users", `null`, 400, ""},
		{"POST /users", `{"username": "b", "role": "boss"}`, 400, "role"},
		{"POST /users", `{"username": "b", "role": "viewer", "pasword": "x"}`, 400, "pasword"},
		{"POST /users", `{"username": "b", "role": "viewer"}`, 400, "password"},
		{"POST /users", `{"username": "os:root", "role": "viewer", "password": "long enough"}`, 400, "username"},
		{"POST /users", `{"username": "ANN", "role": "viewer", "password": "long enough"}`, 409, "username"},
		{"PUT /users/ann", `{"role": "admin"}`, 400, "version"},
		{"PUT /users/ann", `{"username": "anne", "role": "admin", "version": 1}`, 400, "username"},
		{"POST /tokens", `{"name": "t", "role": "viewer", "expires_at": "tomorrow"}`, 400, "expires_at"},
		{"POST /tokens", `{"name": "t", "role": "viewer", "expires_at": "2001-01-01T00:00:00Z"}`, 400, "expires_at"},
		{"DELETE /tokens/none", "", 404, ""},
		{"POST /auth/login", `{"username": "` + strings.Repeat("a", 20000) + `"}`, 413, ""},
	} {
		t.Run(c.route, func(t *testing.T) {
			answer := s.call(admin, c.route, c.body)
			answer.t = t
			assert.Equal(t, c.field, answer.refused(c.status, ""), answer.body)
		})
	}
	assert.Len(t, decode[types.UserPage](s.call(admin, "GET /users?cursor=&limit=", "").expect(200)).Items, 1)
}

func TestTheRoleIsCheckedBeforeTheInput(t *testing.T) {
	s := newSite(t)
	anonymous := s.call("", "POST /users?x=1", "nonsense")
	anonymous.refused(401, "auth.missing")
	assert.Contains(t, anonymous.Header.Get("WWW-Authenticate"), "Bearer")
	s.call(s.token(types.RoleEditor), "POST /users?x=1", "nonsense").refused(403, "auth.forbidden")
}

func TestLargeAnswersAreCompressedAndNoneIsCached(t *testing.T) {
	s := newSite(t)
	editor := s.token(types.RoleEditor)
	for i := range 30 {
		s.call(editor, "POST /pools", fmt.Sprintf(`{"id": "pool%d", "slots": 1}`, i)).expect(201)
	}
	answer := s.call(editor, "GET /audit", "").expect(200)
	assert.True(t, answer.Uncompressed)
	assert.Len(t, decode[types.AuditPage](answer).Items, 30)
	assert.Equal(t, "no-store", answer.Header.Get("Cache-Control"))
}

func TestEveryScreensAddressGivesTheApp(t *testing.T) {
	s := newSite(t)
	for _, path := range []string{"/", "/setup", "/runs/cards.daily@2026-01-31", "/../go.mod"} {
		page := s.fetch("GET", path, "").expect(200)
		assert.Contains(t, page.body, "<title>Daybreak</title>", path)
		assert.Contains(t, page.Header.Get("Content-Type"), "text/html")
		assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'self'")
		assert.Equal(t, "no-cache", page.Header.Get("Cache-Control"))
	}
	assert.Contains(t, s.fetch("GET", "/", "", "Accept-Encoding", "identity").body, "<title>")
	s.fetch("GET", "/assets/gone.js", "").expect(404)
	s.fetch("GET", "/api/v2/runs", "").refused(404, "request.no_operation")
	assert.Equal(t, string(spec.YAML), s.fetch("GET", "/openapi.yaml", "").body)
}

func TestAStoreThatIsDownGives503NotASignOut(t *testing.T) {
	postgres := storetest.StartPostgres(t)
	s := siteOn(t, storetest.Open(t, store.Config{URL: postgres.URL()}))
	ann := s.user("ann", types.RoleViewer)
	postgres.Stop()
	s.fetch("GET", "/healthz", "").expect(200)
	s.fetch("GET", "/readyz", "").refused(503, "store.unavailable")
	s.call(ann, "GET /attempts", "").refused(503, "store.unavailable")
	for range 10 {
		s.login("ann", password).refused(503, "store.unavailable")
	}
	postgres.Start()
	s.fetch("GET", "/readyz", "").expect(200)
	s.call(ann, "GET /attempts", "").expect(200)
	s.login("ann", password).expect(200)
}

func TestAStartingServerIsAliveAndSaysWhatItWaitsFor(t *testing.T) {
	web := httptest.NewServer(rest.Starting(slog.New(slog.DiscardHandler), func() error { return errors.New("the database is down") }))
	defer web.Close()
	s := &site{t: t, url: web.URL}
	s.fetch("GET", "/healthz", "").expect(200)
	for _, path := range []string{"/readyz", "/", "/api/v1/runs"} {
		assert.Contains(t, s.fetch("GET", path, "").expect(503).body, "the database is down")
	}
}
