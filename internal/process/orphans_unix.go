//go:build unix

package process

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// The reaper is a shell that is told which process groups are running. Its
// input ends when this process does, however that happens, and it kills them.
var reaper struct {
	sync.Mutex
	input  io.Writer
	groups map[int]bool
}

const reaperScript = `while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`

// tieGroup makes a process group end with this process, until untie is called.
func tieGroup(leader int) (untie func()) {
	tellReaper(func() { reaper.groups[leader] = true })
	return func() { tellReaper(func() { delete(reaper.groups, leader) }) }
}

// tellReaper gives up quietly if there can be none: [EndMarked] is the second line.
func tellReaper(change func()) {
	reaper.Lock()
	defer reaper.Unlock()
	if reaper.groups == nil {
		reaper.groups, reaper.input = map[int]bool{}, io.Discard
		cmd := exec.Command("/bin/sh", "-c", reaperScript)
		cmd.Dir, cmd.Env = "/", []string{}
		Detach(cmd)
		if input, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
			reaper.input = input
		}
	}
	change()
	var line strings.Builder
	for leader := range reaper.groups {
		fmt.Fprintf(&line, "-%d ", leader)
	}
	_, _ = fmt.Fprintln(reaper.input, line.String())
}

// EndMarked kills the processes that were started with an entry, NAME=value, in
// their environment. That finds daemons that have left their group. It needs Linux's /proc.
func EndMarked(entry string) {
	processes, _ := os.ReadDir("/proc")
	for _, p := range processes {
		pid, err := strconv.Atoi(p.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		env, _ := os.ReadFile("/proc/" + p.Name() + "/environ") // Others' processes cannot be read.
		if bytes.Contains(append([]byte{0}, env...), []byte("\x00"+entry+"\x00")) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just ended.
		}
	}
}
