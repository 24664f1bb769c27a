//go:build unix

package files

import "syscall"

// onlyFolder keeps a named pipe in a folder's place from blocking the open.
const onlyFolder = syscall.O_DIRECTORY

// fold gives the form in which names are compared.
func fold(name string) string { return name }
