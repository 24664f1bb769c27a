package runner

import (
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"daybreak/server/tasktype"
)

const (
	ownExecutable = "/proc/self/exe"
	// buildVariable tells a runner that a server started it, and for which build.
	buildVariable = "DAYBREAK_RUNNER_BUILD"
	maxOwnLog     = 1 << 20
)

// spawn starts a runner in a session of its own, and returns when it listens or has given up.
func (h *Host) spawn(program executable, folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	path, flags := filepath.Join(folder, logName), os.O_WRONLY|os.O_CREATE|os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > maxOwnLog {
		flags |= os.O_TRUNC
	}
	log, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	ready, starting, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ready.Close()
	hidden := h.setup().Hidden
	env := slices.DeleteFunc(slices.Clone(h.config.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, tasktype.OwnPrefix) || slices.Contains(hidden, name)
	})
	command := &exec.Cmd{
		Path: program.source(), Args: []string{program.path, "runner", "--data", h.config.Data},
		Env: append(env, buildVariable+"="+program.build), Dir: "/",
		Stdout: starting, Stderr: log, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = command.Start()
	_ = starting.Close()
	if err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // only to leave no zombie; the link tells of its end

	_ = ready.SetReadDeadline(time.Now().Add(6 * patience))
	_, _ = io.Copy(io.Discard, ready)
	return nil
}

// detach drops what a runner inherited by accident, so that tasks do not inherit it in turn.
func detach() {
	descriptors, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range descriptors {
		// Whatever this program opened itself closes on exec.
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
				_ = unix.Close(fd)
			}
		}
	}
	// A signal that was ignored, as under nohup, would stay ignored in tasks. One that is caught is reset for them.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGPIPE)
}

// announce closes the pipe on which the server waits for the socket.
func announce() error { return unix.Dup3(unix.Stderr, unix.Stdout, 0) }

// bootID changes with each boot. Where the system does not tell, each runner must count as one.
func bootID() string {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return rand.Text()
	}
	return strings.TrimSpace(string(id))
}
