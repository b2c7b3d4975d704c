//go:build amd64 || arm64

package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/sourcegraph/conc"
	"golang.org/x/sys/unix"
)

// A supervisor is this program again, under this name. It runs one command at a time, so all its
// descendants are that command's. It adopts their orphans, and outlives a worker that is killed.
const supervisorName = "squadls-sandbox"

func init() {
	if len(os.Args) == 1 && os.Args[0] == supervisorName {
		if serveJobs(unix.Stdin) != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func serveJobs(control int) error {
	// A command shares its restrictions with the thread that starts it, and could otherwise write to our memory.
	if err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)); err != nil {
		return err
	}
	for {
		rights := make([]byte, unix.CmsgSpace(4*4))
		n, rightsLength, _, _, err := unix.Recvmsg(control, make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC)
		if err != nil || n == 0 {
			return err
		}
		messages, err := unix.ParseSocketControlMessage(rights[:rightsLength])
		if err != nil || len(messages) == 0 {
			return errors.Join(err, io.ErrUnexpectedEOF)
		}
		fds, err := unix.ParseUnixRights(&messages[0])
		if err == nil {
			err = serveJob(os.NewFile(uintptr(fds[0]), "job"), fds[1:])
		}
		if err != nil {
			return err
		}
	}
}

func serveJob(conn *os.File, streams []int) error {
	defer conn.Close()
	var j job
	if err := gob.NewDecoder(conn).Decode(&j); err != nil {
		return err
	}
	replies := gob.NewEncoder(conn)
	leader, notifications, err := j.start(streams)
	if err != nil {
		return errors.Join(err, replies.Encode(err.Error()))
	}
	for _, fd := range streams {
		_ = unix.Close(fd)
	}
	_ = replies.Encode("") // If the other side has gone, the next read says so.
	hungUp := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		close(hungUp)
	}()
	return replies.Encode(j.supervise(leader, notifications, hungUp))
}

// A guard judges the system calls of one command.
type guard struct {
	policy   Policy
	writable []string // real paths
	sockets  heldSockets

	mu       sync.Mutex
	refusals Refusals
}

func (j job) supervise(leader int, notifications listener, stop <-chan struct{}) Result {
	g := &guard{policy: j.Policy, writable: append(realPaths(j.Policy.Write), sharedMemory)}
	go func() {
		notifications.serve(g.judge) // It returns once the last process has been reaped.
		g.sockets.closeAll()
	}()
	ended := make(chan struct{})
	var watching conc.WaitGroup
	var exceeded Limit
	watching.Go(func() {
		if exceeded = watchLimits(j.Policy.Limits, j.Dir, stop, ended); !isClosed(ended) {
			_ = unix.Kill(-leader, unix.SIGKILL) // A session's leader cannot leave its group.
		}
	})
	exitCode := awaitLeader(leader)
	close(ended)
	watching.Wait()
	endDescendants(leader)

	g.mu.Lock()
	defer g.mu.Unlock()
	g.refusals.Exceeded = exceeded
	return Result{exitCode, g.refusals}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// start restricts one thread, whose child inherits the restrictions.
func (j job) start(streams []int) (pid int, notifications listener, err error) {
	ruleset, err := newRuleset(j.Policy, j.Level)
	if err != nil {
		return 0, 0, fmt.Errorf("cannot set up the sandbox: %w", err)
	}
	defer func() { _ = unix.Close(ruleset) }()
	err = onDisposableThread(func() error {
		if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropCapabilities(), landlock.LandlockRestrictSelf(ruleset, 0)); err != nil {
			return fmt.Errorf("cannot enter the sandbox: %w", err)
		}
		if notifications, err = installFilter(j.Level); err != nil {
			return fmt.Errorf("this kernel or container does not let seccomp notify a supervisor: %w", err)
		}
		pid, err = syscall.ForkExec(j.Path, j.Args, &syscall.ProcAttr{
			Dir: j.Dir, Env: j.Env, Files: []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])}, Sys: &syscall.SysProcAttr{Setsid: true},
		})
		if err != nil {
			return &os.PathError{Op: "exec", Path: j.Path, Err: err}
		}
		return nil
	})
	return pid, notifications, err
}

// dropCapabilities leaves root, as in a container, only what it needs to work with files of any owner.
func dropCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets = [2]unix.CapUserData{{Effective: sets[0].Effective & kept, Permitted: sets[0].Permitted & kept}}
	return unix.Capset(&header, &sets[0])
}

// onDisposableThread runs f on a thread that then ends. The runtime never
// clones a locked thread, so what f does to its own spreads to no other.
func onDisposableThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // It is not the main thread, which init holds.
		done <- f()
	}()
	return <-done
}
