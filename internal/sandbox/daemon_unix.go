//go:build darwin || (linux && (amd64 || arm64))

package sandbox

import (
	"os/exec"
	"syscall"
)

func startDaemon(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}
