//go:build !linux

package rest

import (
	"net"
	"os"
)

// peerID takes the other end of the socket for its owner.
func peerID(*net.UnixConn) int { return os.Getuid() }
