package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// Binary gives the path of daybreak: DAYBREAK_BIN, or else a build of the working tree, made once per process.
func Binary(t T) string {
	t.Helper()
	if path := os.Getenv("DAYBREAK_BIN"); path != "" {
		return path
	}
	path, err := build()
	must(t, err)
	return path
}

// Root gives the repository's top folder.
func Root(t T) string {
	t.Helper()
	dir, err := root()
	must(t, err)
	return dir
}

func root() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(module))), err
}

var build = sync.OnceValues(func() (string, error) {
	dir, err := root()
	if err != nil {
		return "", err
	}
	// go test reuses a result until a file that the test has looked at changes, so look at the sources.
	for _, source := range []string{"api", "db", "server"} {
		if err := filepath.WalkDir(filepath.Join(dir, source), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	path := filepath.Join(dir, "bin", "e2e", "daybreak")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock") // packages are tested side by side
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-trimpath", "-o", path, "./server/cmd/daybreak")
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building daybreak: %w\n%s", err, output)
	}
	return path, nil
})
