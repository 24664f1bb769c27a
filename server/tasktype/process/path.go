package process

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"daybreak/server/batch"
)

// pathCache spares a burst of starts the search through PATH. It forgets everything each second, so that a program
// that was just installed or moved is found.
type pathCache struct {
	mu      sync.Mutex
	found   map[pathQuery]string
	expires time.Time
}

type pathQuery struct{ name, list, dir string }

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

func (c *pathCache) look(program Program) (string, error) {
	query := pathQuery{name: program.Args[0], list: defaultPath, dir: program.Dir}
	if strings.Contains(query.name, "/") {
		return query.name, nil
	}
	for _, entry := range program.Env {
		if list, found := strings.CutPrefix(entry, "PATH="); found {
			query.list = list
		}
	}
	c.mu.Lock()
	if now := time.Now(); now.After(c.expires) {
		c.found, c.expires = map[pathQuery]string{}, now.Add(time.Second)
	}
	path, known := c.found[query]
	c.mu.Unlock()
	if known {
		return path, nil
	}
	for _, folder := range filepath.SplitList(query.list) {
		if path, err := exec.LookPath(within(query.dir, filepath.Join(folder, query.name))); err == nil {
			c.mu.Lock()
			c.found[query] = path
			c.mu.Unlock()
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// explain says why a program did not start. The system gives one error number for several causes.
func explain(program Program, err error) error {
	name := program.Args[0]
	_, absent := os.Stat(within(program.Dir, name))
	folder, noFolder := os.Stat(program.Dir)
	message := batch.Say("process.start", "{program} could not be started: {error}", "program", name, "error", err)
	switch {
	case noFolder != nil || !folder.IsDir():
		message = batch.Say("process.no_folder", "the working folder {dir} does not exist; create it or change dir", "dir", program.Dir)
	case errors.Is(err, exec.ErrNotFound):
		message = batch.Say("process.not_on_path",
			"{program} is not on the server's PATH; install it or give its path, such as ./{program}", "program", name)
	case errors.Is(err, fs.ErrNotExist) && absent != nil:
		message = batch.Say("process.no_program", "the program {program} does not exist", "program", within(program.Dir, name))
	case errors.Is(err, fs.ErrNotExist):
		message = batch.Say("process.no_interpreter",
			"the interpreter on the first line of {program} does not exist; Windows line endings also cause this", "program", name)
	case errors.Is(err, fs.ErrPermission):
		message = batch.Say("process.forbidden", "{program} may not be executed; check its permissions (chmod +x)", "program", name)
	case errors.Is(err, syscall.ENOEXEC):
		message = batch.Say("process.format",
			"{program} is not a program for this machine; a script must begin with a line such as #!/bin/sh, with no byte order mark", "program", name)
	case errors.Is(err, syscall.E2BIG):
		message = batch.Say("process.too_long",
			"an argument or environment variable of {program} is too long (128 KiB each); pass large values in a file", "program", name)
	case strings.ContainsRune(strings.Join(program.Args, "")+strings.Join(program.Env, ""), 0):
		message = batch.Say("process.nul", "an argument or environment variable of {program} holds a NUL character", "program", name)
	}
	return batch.Invalid(message)
}
