package rest

import (
	"net"
	"os"
	"syscall"
)

// peerID gives the user id at the other end of the socket: its owner's or root's, since nobody else can connect.
func peerID(socket *net.UnixConn) int {
	id := os.Getuid()
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil {
				id = int(peer.Uid)
			}
		})
	}
	return id
}
