package runner

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// What a runner keeps in its folder, DATA/runners/BUILD, beside the journal.
const (
	socketName  = "socket"
	lockName    = "lock"
	pidName     = "pid"
	logName     = "runner.log"
	scratchName = "scratch"
)

const lockRetry = 5 * time.Millisecond

func folderOf(data, build string) string { return filepath.Join(data, "runners", build) }

func otherFolders(data, build string) []string {
	var folders []string
	entries, _ := os.ReadDir(folderOf(data, "")) // there are none before the first start
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != build {
			folders = append(folders, folderOf(data, entry.Name()))
		}
	}
	return folders
}

// lockOf gives the lock that a folder's runner holds for as long as it lives.
func lockOf(folder string) *flock.Flock { return flock.New(filepath.Join(folder, lockName)) }

// lastWords gives the end of a runner's own log, or nil.
func lastWords(folder string) error {
	content, _ := os.ReadFile(filepath.Join(folder, logName))
	text := strings.TrimSpace(string(content))
	if text == "" {
		return nil
	}
	return errors.New(text[strings.LastIndexByte(text, '\n')+1:])
}

// executable is the program that runners are started from.
type executable struct {
	path  string
	info  os.FileInfo
	build string
}

// identify names a build by its size and time, since hashing its content would slow every start.
func identify(path string) (executable, error) {
	source := path
	if own, _ := os.Executable(); path == "" || path == own {
		path, source = own, ownExecutable
	}
	info, err := os.Stat(source)
	if err != nil {
		return executable{}, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return executable{}, err
	}
	hash := fnv.New64a()
	fmt.Fprint(hash, info.Size(), info.ModTime().UnixNano())
	return executable{path: path, info: info, build: fmt.Sprintf("%016x", hash.Sum64())}, nil
}

// source is the file to execute. A server whose file an upgrade has replaced still starts runners of its own build.
func (e executable) source() string {
	now, _ := os.Stat(e.path)
	if own, _ := os.Stat(ownExecutable); !os.SameFile(now, e.info) && os.SameFile(own, e.info) {
		return ownExecutable
	}
	return e.path
}
