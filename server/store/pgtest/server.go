package pgtest

import (
	"bytes"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// keeper runs its arguments until its standard input closes, which it does however the test process ends.
// QUIT is PostgreSQL's immediate shutdown: to clients it is a crash.
const keeper = `exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -QUIT $server) >/dev/null 2>&1 & wait $server`

// Server is a PostgreSQL of one test's own.
type Server struct {
	t              testing.TB
	bin, dir, port string
	lifeline       io.Closer
	ended          chan struct{}
}

// Start makes and starts a server, which is removed when the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	bin := findPrograms(t)
	dir, err := os.MkdirTemp("", "daybreak-postgres-") // t.TempDir is closed to the account that the server may run as
	require.NoError(t, err)
	s := &Server{t: t, bin: bin, dir: dir, port: freePort(t)}
	t.Cleanup(func() {
		s.Stop()
		require.NoError(t, os.RemoveAll(dir))
	})
	output, err := s.command(filepath.Join(bin, "initdb"), "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	require.NoError(t, err, "initdb: %s", output)
	s.Start()
	return s
}

// URL is the address of the server's one database.
func (s *Server) URL() string {
	return "postgres://postgres@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
}

// Start starts a stopped server on the same port, and waits until it answers.
func (s *Server) Start() {
	s.t.Helper()
	var log bytes.Buffer
	process := s.command("sh", "-c", keeper, "sh", filepath.Join(s.bin, "postgres"), "-D", "data", "-p", s.port,
		"-h", "127.0.0.1", "-k", "", "-c", "fsync=off", "-c", "shared_buffers=32MB")
	process.Stderr = &log
	lifeline, err := process.StdinPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, process.Start())
	ended := make(chan struct{})
	s.lifeline, s.ended = lifeline, ended
	go func() {
		_ = process.Wait()
		close(ended)
	}()
	for limit := time.After(time.Minute); execute(s.URL(), "SELECT 1") != nil; {
		select {
		case <-ended:
			s.t.Fatalf("PostgreSQL did not start:\n%s", &log)
		case <-limit:
			s.t.Fatal("PostgreSQL did not answer within a minute")
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop ends the server abruptly, and waits until it is gone.
func (s *Server) Stop() {
	if s.lifeline != nil {
		_ = s.lifeline.Close()
		<-s.ended
		s.lifeline = nil
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...) //nolint:noctx // the server outlives the test's context, until the clean-up
	command.Dir = s.dir
	require.NoError(s.t, dropRoot(command))
	return command
}

// findPrograms gives the folder of initdb and postgres.
func findPrograms(t testing.TB) string {
	t.Helper()
	var folders []string
	if path, err := exec.LookPath("initdb"); err == nil {
		folders = append(folders, filepath.Dir(path))
	}
	if output, err := exec.CommandContext(t.Context(), "pg_config", "--bindir").Output(); err == nil {
		folders = append(folders, strings.TrimSpace(string(output)))
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(debian)
	for _, folder := range append(folders, debian...) {
		if _, err := os.Stat(filepath.Join(folder, "postgres")); err == nil {
			return folder
		}
	}
	const missing = "PostgreSQL's server is not installed: put initdb and postgres on PATH"
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

func freePort(t testing.TB) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
