//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// awaitLeader returns a command's exit code, and reaps the orphans that end before it.
func awaitLeader(leader int) int {
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, unix.WALL, nil); {
		case err != nil && !errors.Is(err, unix.EINTR):
			return -1
		case pid != leader:
		case status.Signaled():
			return 128 + int(status.Signal())
		default:
			return status.ExitStatus()
		}
	}
}

// endDescendants kills and reaps until this process has no child left.
func endDescendants(leader int) {
	_ = unix.Kill(-leader, unix.SIGKILL)
	for {
		switch pid, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil); {
		case errors.Is(err, unix.ECHILD):
			return
		case pid == 0:
			for _, pid := range descendants() {
				// A signal to a group also reaches what is being forked. Ours is in another session.
				if group, err := unix.Getpgid(pid); err == nil && group > 1 {
					_ = unix.Kill(-group, unix.SIGKILL)
				}
				_ = unix.Kill(pid, unix.SIGKILL)
			}
			time.Sleep(time.Millisecond)
		}
	}
}

// descendants lists the processes below this one.
func descendants() []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := parentOf(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i]) // An id that was used again during the scan could make a loop.
	}
	return found
}

// parentOf returns zero for a process that has gone.
func parentOf(pid int) (parent int) {
	stat, _ := os.ReadFile(procPath(pid, "stat"))
	// The name, in brackets, may hold anything.
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
		parent, _ = strconv.Atoi(string(fields[1]))
	}
	return parent
}

func isDescendant(pid int) bool {
	for pid > 1 {
		if pid = parentOf(pid); pid == os.Getpid() {
			return true
		}
	}
	return false
}

func procPath(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }

// judgeTarget lets a call through whose first argument is one of the command's own processes, or groups of them.
func (g *guard) judgeTarget(n *notification) reply {
	target := int(int32(n.args[0]))
	if target == 0 || isDescendant(target) {
		return proceed
	}
	if target < -1 {
		for _, pid := range descendants() {
			if group, _ := unix.Getpgid(pid); group == -target {
				return proceed
			}
		}
	}
	if errors.Is(unix.Kill(target, 0), unix.ESRCH) {
		return replyOf(unix.ESRCH)
	}
	return replyOf(unix.EPERM)
}
