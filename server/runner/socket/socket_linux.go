// Package socket listens on and dials Unix sockets that only their owner can use, at paths of any length.
// It does not know what is said over them.
package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

// Listen replaces whatever is at path, so the caller must hold the lock that makes the path its own. The folder must
// be closed to other users. Closing the listener leaves the file, which by then may be a successor's.
func Listen(path string) (net.Listener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := shortened(path, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	return shortened(path, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

// shortened reaches path through a descriptor of its folder, because a socket's address holds only 107 bytes.
func shortened[T any](path string, use func(address string) (T, error)) (result T, err error) {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return result, err
	}
	defer folder.Close()
	if result, err = use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path))); err != nil {
		return result, fmt.Errorf("socket %s: %w", path, err)
	}
	return result, nil
}
