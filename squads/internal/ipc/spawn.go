package ipc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"squadls/internal/process"
	"squadls/squads/internal/store"
)

const (
	startTimeout = 30 * time.Second
	maxLogBytes  = 4 << 20
)

// workspaceFlag gives "squadls worker" the workspace that it is started for. An
// older worker passes it when it makes way for a newer build, so it never changes.
const workspaceFlag = "summoned-for"

// EnsureWorker sends a hello to a workspace's worker, and starts one with the environment env if none is running.
func (f Folder) EnsureWorker(ctx context.Context, workspace string, hello Hello, env []string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if conn, err := f.Hello(ctx, hello); !errors.Is(err, ErrNoWorker) {
		return conn, err
	}
	unlock, err := f.Lock(ctx, spawnLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var exited <-chan error
	for {
		if conn, err := f.Hello(ctx, hello); !errors.Is(err, ErrNoWorker) {
			return conn, err
		}
		if exited == nil {
			if exited, err = f.spawn(hello.Build.Path, workspace, env); err != nil {
				return nil, fmt.Errorf("cannot start the worker: %w", err)
			}
		}
		select {
		case <-time.After(2 * time.Millisecond):
		case err := <-exited:
			if err != nil {
				return nil, fmt.Errorf("the worker did not start (%w): %s; its log is %s", err, f.LastLogLine(), f.LogPath())
			}
			exited = nil
		case <-ctx.Done():
			return nil, fmt.Errorf("the worker did not answer (%w); its log is %s", ctx.Err(), f.LogPath())
		}
	}
}

// spawn starts a worker that outlives this process.
func (f Folder) spawn(binary, workspace string, env []string) (exited <-chan error, err error) {
	if info, err := os.Stat(f.LogPath()); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(f.LogPath(), f.LogPath()+".1") // Or else it grows a little more.
	}
	log, err := os.OpenFile(f.LogPath(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// On a full disk this fails, where the worker could not even say why it had.
	if _, err := fmt.Fprintln(log, time.Now().Format(time.DateTime), "starting", binary); err != nil {
		return nil, store.Explain(err)
	}
	cmd := exec.Command(binary, "worker", "--"+workspaceFlag, workspace)
	cmd.Dir, cmd.Stdout, cmd.Stderr = f.home, log, log
	cmd.Env = append(slices.Clone(env), "SQUADLS_HOME="+f.home)
	process.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	result := make(chan error, 1)
	go func() { result <- cmd.Wait() }() // Ends with the worker, and keeps it from lingering as a zombie.
	return result, nil
}

// LogPath returns the worker's log.
func (f Folder) LogPath() string { return f.Path("worker.log") }

// LastLogLine returns what the worker said last.
func (f Folder) LastLogLine() string {
	log, _ := os.ReadFile(f.LogPath()) // Without a log there is nothing to add.
	text := strings.TrimSpace(string(log))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
