// Package socket listens on and dials connections that only their owner can use, at paths of any length: Unix
// sockets, or named pipes on Windows. It does not know what is said over them.
package socket
