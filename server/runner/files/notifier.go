package files

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// gather is the pause that lets a burst of changes be handled as one.
const gather = 10 * time.Millisecond

// anchor is where a folder's notifications come from: itself, or while it is missing its nearest ancestor, in which
// it awaits one child.
type anchor struct{ path, child string }

// notifier turns the system's notifications into work for folders. Without them there are still the rescans.
type notifier struct {
	log    *slog.Logger
	system *fsnotify.Watcher
	warn   sync.Once

	releasing sync.Mutex // keeps a Remove from undoing a later Add

	mu      sync.Mutex
	anchors map[string]map[string][]*folder // by path and child
}

func newNotifier(log *slog.Logger) *notifier {
	n := &notifier{log: log, anchors: map[string]map[string][]*folder{}}
	system, err := fsnotify.NewBufferedWatcher(1024)
	if err != nil {
		n.degrade(err)
		return n
	}
	n.system = system
	go n.listen()
	return n
}

func (n *notifier) degrade(err error) {
	n.warn.Do(func() { n.log.Warn("some files will be noticed only by the rescan", "error", err) })
}

func (n *notifier) close() {
	if n.system != nil {
		go n.system.Close() // the kernel takes its time
	}
}

func anchorOf(path string) anchor {
	a := anchor{path: path}
	for a.path != filepath.Dir(a.path) {
		if info, err := os.Stat(a.path); err == nil && info.IsDir() {
			break
		}
		a = anchor{filepath.Dir(a.path), filepath.Base(a.path)}
	}
	// The system knows a folder by one name, however many links lead to it.
	if resolved, err := filepath.EvalSymlinks(a.path); err == nil {
		a.path = resolved
	}
	return a
}

// attach repeats until the anchor holds still, since a child may appear before its parent is watched.
func (n *notifier) attach(f *folder) {
	n.release(f)
	for a := anchorOf(f.path); a != f.anchor; a = anchorOf(f.path) {
		n.release(f)
		n.releasing.Lock()
		n.mu.Lock()
		if n.anchors[a.path] == nil {
			n.anchors[a.path] = map[string][]*folder{}
		}
		n.anchors[a.path][a.child] = append(n.anchors[a.path][a.child], f)
		n.mu.Unlock()
		n.releasing.Unlock()
		if f.anchor = a; n.system != nil {
			if err := n.system.Add(a.path); err != nil && !absent(err) {
				n.degrade(err)
			}
		}
	}
}

func (n *notifier) release(f *folder) {
	a := f.anchor
	if a == (anchor{}) {
		return
	}
	f.anchor = anchor{}
	n.releasing.Lock()
	defer n.releasing.Unlock()
	n.mu.Lock()
	children := n.anchors[a.path]
	children[a.child] = slices.DeleteFunc(children[a.child], func(other *folder) bool { return other == f })
	if len(children[a.child]) == 0 {
		delete(children, a.child)
	}
	if len(children) == 0 {
		delete(n.anchors, a.path)
	}
	unused := len(children) == 0
	n.mu.Unlock() // on Windows, Remove waits until listen has taken the pending events
	if unused && n.system != nil {
		_ = n.system.Remove(a.path) // it is gone already if the folder is
	}
}

func (n *notifier) listen() {
	for {
		select {
		case event, open := <-n.system.Events:
			if !open {
				return
			}
			time.Sleep(gather)
			changes := map[string]fsnotify.Op{event.Name: event.Op}
			for range len(n.system.Events) {
				event = <-n.system.Events
				changes[event.Name] |= event.Op
			}
			for path, op := range changes {
				n.route(filepath.Clean(path), op)
			}
		case err, open := <-n.system.Errors:
			if !open {
				return
			}
			n.degrade(err)
		}
	}
}

func (n *notifier) route(path string, op fsnotify.Op) {
	moved := func(in *inbox) { in.moved = true }
	parent, name := filepath.Dir(path), filepath.Base(path)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, f := range n.anchors[parent][""] {
		f.tell(func(in *inbox) { in.look(fold(name)) })
	}
	for _, f := range n.anchors[parent][name] {
		f.tell(moved)
	}
	if op.Has(fsnotify.Remove | fsnotify.Rename) {
		for _, folders := range n.anchors[path] {
			for _, f := range folders {
				f.tell(moved)
			}
		}
	}
}
