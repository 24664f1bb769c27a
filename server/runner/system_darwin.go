package runner

import (
	"crypto/rand"
	"os"

	"golang.org/x/sys/unix"
)

const ownDescriptors = "/dev/fd"

var ownExecutable, _ = os.Executable()

// bootID changes with each boot. Where the system does not tell, each runner must count as one.
func bootID() string {
	id, err := unix.Sysctl("kern.bootsessionuuid")
	if err != nil {
		return rand.Text()
	}
	return id
}
