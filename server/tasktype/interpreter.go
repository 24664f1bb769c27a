package tasktype

import (
	"path"
	"strings"
)

// ProgramName gives a program's name as any system would know it: in lower case, without its folder and .exe.
func ProgramName(program string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(strings.ToLower(program), `\`, "/")), ".exe")
}

// IsPowerShell tells whether a program is either edition of PowerShell.
func IsPowerShell(program string) bool {
	name := ProgramName(program)
	return name == "powershell" || name == "pwsh"
}

// Interpreter parts an action's shell into a program, which may stand in double quotes, and its options.
func Interpreter(shell string) (program string, options []string) {
	shell, end := strings.TrimSpace(shell), " "
	if quoted, isQuoted := strings.CutPrefix(shell, `"`); isQuoted {
		shell, end = quoted, `"`
	}
	program, rest, _ := strings.Cut(shell, end)
	return program, strings.Fields(rest)
}
