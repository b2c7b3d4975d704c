// Package sandbox starts programs that can touch only what a [Policy] names.
//
// On Linux, Landlock judges files, and a supervisor judges the system calls that Landlock cannot.
// That takes neither root nor user namespaces. On macOS, Seatbelt judges all.
package sandbox

import (
	"net/netip"
	"os"
	"os/exec"
	"syscall"
)

// A Policy is all that a command and its descendants may use, besides harmless devices and the
// servers that they start themselves. Paths that do not exist are skipped.
type Policy struct {
	// Read and Write hold files and folders. What can be written can be read.
	Read, Write []string
	// Hide takes files and folders out of those in Read that hold them.
	Hide []string
	// Unlisted holds folders whose files can be read by whoever knows their names.
	Unlisted []string
	// Sockets holds the paths of Unix sockets.
	Sockets []string
	// Servers can be connected to over TCP. A port of zero stands for all.
	Servers []netip.AddrPort
	// LoopbackUDP opens UDP within this machine, and Network opens TCP and UDP to everywhere.
	LoopbackUDP, Network bool
	Limits               Limits
}

// Limits bound a command together with its descendants, on Linux. Zero is no limit.
// Under any other, it is stopped before it has taken all the memory or disk that there is.
type Limits struct {
	Memory, Disk int64 // bytes
	Processes    int
}

// A Limit names one of the [Limits].
type Limit string

// The limits.
const (
	Memory    Limit = "memory"
	Disk      Limit = "disk"
	Processes Limit = "processes"
)

// A Result is how a command ended.
type Result struct {
	ExitCode int // 128 plus the signal's number if one killed it
	Refusals Refusals
}

// Refusals are those that a sandbox knows it has made. It is not told of files.
type Refusals struct {
	Exceeded Limit
	UDP      bool // it has made a socket that could not send
	// Servers and Sockets hold the first few.
	Servers []netip.AddrPort
	Sockets []string
}

// A Process is a command that has been started.
type Process interface {
	// Wait returns once the command has ended, and all that it started has been ended too.
	Wait() Result
	// Kill can be called at any time.
	Kill()
}

// ExitCode returns how a process ended, as a shell would.
func ExitCode(state *os.ProcessState) int {
	if state == nil {
		return -1
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Start starts the program that cmd describes. Its streams must be files, or nil. Only
// [Prove] tells whether the policy holds on this machine.
func Start(cmd *exec.Cmd, policy Policy) (Process, error) { return start(cmd, policy) }
