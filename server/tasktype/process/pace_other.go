//go:build !linux

package process

// Quieten has something to do only on Linux.
func Quieten() {}
