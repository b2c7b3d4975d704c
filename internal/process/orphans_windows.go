package process

import "os/exec"

// startTied ties nothing: on Windows, a command outlives a process that is killed.
func startTied(cmd *exec.Cmd) (untie func(), err error) { return func() {}, cmd.Start() }

// EndMarked does nothing, since Windows does not show a process's environment.
func EndMarked(string) {}
