// Package storetest gives tests real, empty stores. Only tests import it.
package storetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"daybreak/server/store"
	"daybreak/server/store/pgtest"
)

// Each runs a test on SQLite and on PostgreSQL.
func Each(t *testing.T, test func(t *testing.T, s *store.Store)) {
	t.Helper()
	t.Run(store.SQLite, func(t *testing.T) { test(t, Open(t, store.Config{Dir: t.TempDir()})) })
	t.Run(store.Postgres, func(t *testing.T) { test(t, Open(t, store.Config{URL: PostgresURL(t)})) })
}

// Open opens a store that is closed when the test ends.
func Open(t testing.TB, config store.Config) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// PostgresURL gives the address of an empty database.
func PostgresURL(t testing.TB) string {
	t.Helper()
	return pgtest.URL(t)
}

// StartPostgres starts a server that the test may stop and start again.
func StartPostgres(t testing.TB) *pgtest.Server {
	t.Helper()
	return pgtest.Start(t)
}
