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

// A reaper is a shell that is told which process groups are running. Its
// input ends when this process does, however that happens, and it kills them.
type reaper struct {
	mu     sync.Mutex
	input  io.Writer
	groups map[int]bool
}

const reaperScript = `while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`

// theReaper gives up quietly if there can be none: [EndMarked] is the second line.
var theReaper = sync.OnceValue(func() *reaper {
	r := &reaper{input: io.Discard, groups: map[int]bool{}}
	cmd := exec.Command("/bin/sh", "-c", reaperScript)
	cmd.Dir, cmd.Env = "/", []string{}
	Detach(cmd)
	if input, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		r.input = input
	}
	return r
})

// startTied starts a process group that ends with this process, until untie is called.
func startTied(cmd *exec.Cmd) (untie func(), err error) {
	r := theReaper() // It comes first, or the command would run unwatched while it starts.
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	leader := cmd.Process.Pid
	r.tell(func() { r.groups[leader] = true })
	return func() { r.tell(func() { delete(r.groups, leader) }) }, nil
}

func (r *reaper) tell(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	var line strings.Builder
	for leader := range r.groups {
		fmt.Fprintf(&line, "-%d ", leader)
	}
	_, _ = fmt.Fprintln(r.input, line.String())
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
