package mcp

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/process"
)

// grace is how long a server has to exit once its input is closed, and again once it is told to.
const grace = 500 * time.Millisecond

// launch starts a server in a process group of its own. Calling stop ends the
// group, and returns the end of what the server has printed, other than messages.
func launch(command []string, dir string, env []string) (transport sdk.Transport, stop func() string, err error) {
	if err := process.Diagnose(command[0]); err != nil {
		return nil, nil, err
	}
	// With a pipe of our own, Wait does not close what has yet to be read.
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childOutput.Close()
	var printed tail
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, env, childOutput, &printed, grace
	process.Detach(cmd)
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = output.Close()
		return nil, nil, err
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // The status is in cmd.ProcessState.
		process.KillGroup(cmd.Process)
	}()
	stop = func() string {
		_ = input.Close()
		for _, insist := range []func(*os.Process){process.TerminateGroup, process.KillGroup} {
			select {
			case <-exited:
			case <-time.After(grace):
				insist(cmd.Process)
			}
		}
		<-exited
		_ = output.Close()
		return strings.TrimRight(" ("+cmd.ProcessState.String()+")\n"+printed.String(), " \r\n")
	}
	return &sdk.IOTransport{Reader: newSieve(output, &printed), Writer: input, MaxLineLength: maxMessage}, stop, nil
}

// A tail is a writer that remembers the end of what it is given.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 600
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(0, len(p)-keep):]...)
	t.kept = append(t.kept[:0], t.kept[max(0, len(t.kept)-keep):]...)
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(process.Plain(t.kept)), "")
}
