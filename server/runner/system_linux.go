package runner

import (
	"crypto/rand"
	"os"
	"strings"
)

const (
	ownExecutable  = "/proc/self/exe"
	ownDescriptors = "/proc/self/fd"
)

// bootID changes with each boot. Where the system does not tell, each runner must count as one.
func bootID() string {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return rand.Text()
	}
	return strings.TrimSpace(string(id))
}
