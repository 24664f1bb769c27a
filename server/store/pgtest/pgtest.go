// Package pgtest gives tests a real PostgreSQL. It knows nothing of the store, so the tests of task types use it too.
// Only tests import it.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// URL gives the address of an empty database that lasts as long as the test: on the server that
// DAYBREAK_TEST_POSTGRES names, or else on one started for this test.
func URL(t testing.TB) string {
	t.Helper()
	shared := os.Getenv("DAYBREAK_TEST_POSTGRES")
	if shared == "" {
		return Start(t).URL()
	}
	address, err := url.Parse(shared)
	require.NoError(t, err, "DAYBREAK_TEST_POSTGRES")
	name := "test_" + strings.ToLower(rand.Text())
	require.NoError(t, execute(shared, "CREATE DATABASE "+name))
	t.Cleanup(func() { require.NoError(t, execute(shared, "DROP DATABASE "+name+" WITH (FORCE)")) })
	address.Path = "/" + name
	return address.String()
}

func execute(address, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}
