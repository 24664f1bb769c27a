package tasktest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Folder is where a test and a stand-in leave files for each other.
type Folder struct {
	t   testing.TB
	Dir string
}

// NewFolder makes an empty folder that lasts as long as the test.
func NewFolder(t testing.TB) Folder { return Folder{t, t.TempDir()} }

// Install links one of the stand-in programs in testdata into the folder, where it keeps its state, and gives its path.
func (f Folder) Install(name string) string {
	root, err := os.Getwd()
	require.NoError(f.t, err)
	for ; !(Folder{Dir: root}).Has("go.mod"); root = filepath.Dir(root) {
		require.NotEqual(f.t, root, filepath.Dir(root), "no go.mod above the working folder")
	}
	path := filepath.Join(f.Dir, name)
	require.NoError(f.t, os.Symlink(filepath.Join(root, "server", "tasktype", "tasktest", "testdata", name), path))
	return path
}

// Write replaces a file in one step.
func (f Folder) Write(name, content string) {
	path := filepath.Join(f.Dir, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path+".new", []byte(content), 0o600))
	require.NoError(f.t, os.Rename(path+".new", path))
}

// Read gives a file's content, or nothing if there is no such file.
func (f Folder) Read(name string) string {
	content, _ := os.ReadFile(filepath.Join(f.Dir, name))
	return string(content)
}

// Has tells whether a file exists.
func (f Folder) Has(name string) bool {
	_, err := os.Stat(filepath.Join(f.Dir, name))
	return err == nil
}

// Await returns once a file exists.
func (f Folder) Await(name string) {
	f.t.Helper()
	Eventually(f.t, name, func() bool { return f.Has(name) })
}

// Eventually returns once a condition holds, and fails the test after a minute.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(limit), "waited a minute for: %s", what)
	}
}
