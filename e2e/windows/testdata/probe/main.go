// Command probe is the Windows program that the tests' tasks run.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func main() {
	var err error
	switch args := os.Args[2:]; os.Args[1] {
	case "args":
		fmt.Printf("%+q\n", args)
	case "env":
		fmt.Printf("%+q\n", os.Getenv(args[0]))
	case "await":
		await(args[0])
	case "orphan": // leaves a process with no parent, console, environment or output
		self, _ := os.Executable()
		detached := &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
		err = (&exec.Cmd{Path: self, Args: []string{self, "await", args[0]}, Env: []string{}, SysProcAttr: detached}).Start()
	case "hold": // keeps a file open for writing, as a transfer does
		var file *os.File
		if file, err = os.Create(args[0]); err == nil {
			await(args[1])
			_, err = file.WriteString("whole\r\n")
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}

// await makes the file NAME.waiting and returns when there is a file NAME.
func await(name string) {
	if err := os.WriteFile(name+".waiting", nil, 0o600); err != nil {
		log.Fatal(err)
	}
	for _, err := os.Stat(name); err != nil; _, err = os.Stat(name) {
		time.Sleep(50 * time.Millisecond)
	}
}
