package process

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// child is a started program. Everything waits through the runtime's poller, so a running child holds no thread.
type child struct {
	pid    int
	output *os.File
}

type buffer = [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func (s *Spawner) start(program Program) (*child, error) {
	path, err := s.paths.look(program)
	if err != nil {
		return nil, err
	}
	input, err := s.input(program.Input)
	if err != nil {
		return nil, err
	}
	if program.Input != "" {
		defer input.Close()
	}
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	pid, err := syscall.ForkExec(path, program.Args, &syscall.ProcAttr{
		Dir:   program.Dir,
		Env:   append(program.Env, TokenName+"="+program.Token),
		Files: []uintptr{input.Fd(), uintptr(pipe[1]), uintptr(pipe[1])},
		Sys:   &syscall.SysProcAttr{Setpgid: true},
	})
	_ = unix.Close(pipe[1])
	if err != nil {
		_ = unix.Close(pipe[0])
		return nil, err
	}
	return &child{pid: pid, output: pollable(pipe[0])}, nil
}

// input gives a file that holds text. It lives in memory, since the text may be a password.
func (s *Spawner) input(text string) (*os.File, error) {
	if text == "" {
		s.nullOnce.Do(func() { s.null, s.nullErr = os.Open(os.DevNull) })
		return s.null, s.nullErr
	}
	fd, err := unix.MemfdCreate("input", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "input")
	if _, err := file.WriteAt([]byte(text), 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func pollable(fd int) *os.File {
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_NONBLOCK) // cannot fail on an open descriptor
	return os.NewFile(uintptr(fd), "")
}

// copyOutput returns when the output is closed, or when its deadline has passed and what was in it is read.
// It holds a buffer only while there is something to read.
func (c *child) copyOutput(to io.Writer) {
	pass := func(fd uintptr) (int, error) {
		chunk := buffers.Get().(*buffer)
		defer buffers.Put(chunk)
		n, err := unix.Read(int(fd), chunk[:])
		if n > 0 && to != nil {
			_, _ = to.Write(chunk[:n])
		}
		return n, err
	}
	raw, _ := c.output.SyscallConn() // fails only for a nil file
	for more := true; more; {
		expired := raw.Read(func(fd uintptr) bool {
			n, err := pass(fd)
			more = n > 0 || errors.Is(err, unix.EINTR)
			return !errors.Is(err, unix.EAGAIN)
		})
		if expired != nil {
			_ = raw.Control(func(fd uintptr) { _, _ = pass(fd) })
			return
		}
	}
}

// awaitExit returns when the child has exited, and leaves it unreaped.
func (c *child) awaitExit() {
	if c.exited(unix.WNOHANG) {
		return
	}
	if fd, err := unix.PidfdOpen(c.pid, 0); err == nil {
		handle := pollable(fd)
		defer handle.Close()
		raw, _ := handle.SyscallConn()
		if raw.Read(func(uintptr) bool { return c.exited(unix.WNOHANG) }) == nil {
			return
		}
	}
	c.exited(0) // kernels before 5.3 have nothing to poll
}

func (c *child) exited(options int) bool {
	for {
		var info unix.Siginfo
		err := unix.Waitid(unix.P_PID, c.pid, &info, unix.WEXITED|unix.WNOWAIT|options, nil)
		if !errors.Is(err, unix.EINTR) {
			return err != nil || info.Signo != 0
		}
	}
}

func (c *child) reap() Exit {
	var status unix.WaitStatus
	for {
		_, err := unix.Wait4(c.pid, &status, 0, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return Exit{Code: -1}
		case status.Signaled():
			return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
		default:
			return Exit{Code: status.ExitStatus()}
		}
	}
}
