//go:build !darwin && !(linux && (amd64 || arm64))

package sandbox

import (
	"errors"
	"os/exec"
	"runtime"
)

var errNoSandbox = errors.New("there is none for " + runtime.GOOS + " on " + runtime.GOARCH)

func start(*exec.Cmd, Policy) (Process, error) { return nil, errNoSandbox }

func executable() (string, error) { return "", errNoSandbox }

func environmentOf(int) ([]byte, error) { return nil, errNoSandbox }

func startDaemon(*exec.Cmd) error { return errNoSandbox }
