package process

import (
	"runtime"
	"slices"
	"strings"
)

// Getenv returns the last value that env gives to name, as a command would see it.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// terminalType returns the usual TERM if env has none, as under an editor that was started from the
// desktop. Tests expect the terminal that people run them in. On Windows that sets no TERM.
func terminalType(env []string) []string {
	if term := Getenv(env, "TERM"); term != "" && term != "dumb" || runtime.GOOS == "windows" {
		return nil
	}
	return []string{"TERM=xterm-256color"}
}
