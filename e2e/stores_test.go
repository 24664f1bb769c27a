package e2e

import (
	"testing"

	"daybreak/e2e/harness"
	"daybreak/server/store/pgtest"
)

const dataDate = "2026-01-31"

// onEachStore runs a test on a site with SQLite and on one with PostgreSQL. No server is running yet.
func onEachStore(t *testing.T, test func(*testing.T, *harness.Site)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, harness.New(t))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		url := pgtest.URL(t) // made first, so that it is dropped after the site's server has gone
		s := harness.New(t)
		s.DB = url
		test(t, s)
	})
}

// serving gives a site with a server on SQLite and these definitions.
func serving(t *testing.T, definitions string) *harness.Site {
	t.Parallel()
	s := harness.New(t)
	s.Serve()
	s.Apply(definitions)
	return s
}
