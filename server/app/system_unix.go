//go:build unix

package app

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// otherOwner names a file's owner, unless that is this process's account.
func otherOwner(info fs.FileInfo) string {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || int(stat.Uid) == os.Geteuid() {
		return ""
	}
	id := strconv.FormatUint(uint64(stat.Uid), 10)
	if account, err := user.LookupId(id); err == nil {
		return account.Username
	}
	return "user " + id
}

// detached puts a process in a session of its own, out of reach of the terminal's signals.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// socketPair gives two connected Unix sockets that have no name on disk.
func socketPair() (near, far net.Conn, err error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	adopt := func(end int) (net.Conn, error) {
		file := os.NewFile(uintptr(end), "socket")
		defer file.Close()
		return net.FileConn(file)
	}
	near, nearErr := adopt(ends[0])
	far, farErr := adopt(ends[1])
	return near, far, errors.Join(nearErr, farErr)
}
