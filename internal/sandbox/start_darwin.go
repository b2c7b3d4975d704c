package sandbox

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"squadls/internal/sandbox/seatbelt"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func executable() (string, error) { return os.Executable() }

func environmentOf(pid int) ([]byte, error) { return unix.SysctlRaw("kern.procargs2", pid) }

func start(cmd *exec.Cmd, p Policy) (Process, error) {
	netstat, err := exec.Command("/usr/sbin/netstat", "-anp", "tcp").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list this machine's servers: %w", err)
	}
	closed := slices.DeleteFunc(seatbelt.Listening(string(netstat)), func(port uint16) bool {
		return slices.ContainsFunc(p.Servers, func(s netip.AddrPort) bool { return s.Addr().IsLoopback() && (s.Port() == port || s.Port() == 0) })
	})
	program, _ := executable() // for the canary
	profile := seatbelt.Profile{
		Read: realPaths(append(slices.Clone(p.Read), program)), Write: realPaths(p.Write), Hide: realPaths(p.Hide), Unlisted: realPaths(p.Unlisted), Sockets: realPaths(p.Sockets),
		Closed: closed, LoopbackUDP: p.LoopbackUDP, Network: p.Network,
	}
	cmd.Args = slices.Concat([]string{sandboxExec}, profile.Args(), []string{"--", cmd.Path}, cmd.Args[1:])
	cmd.Path, cmd.SysProcAttr = sandboxExec, &syscall.SysProcAttr{Setsid: true}
	return session{cmd}, cmd.Start()
}

// A session is a command with its descendants, which the profile keeps from leaving it.
type session struct{ leader *exec.Cmd }

func (s session) Kill() {
	id := s.leader.Process.Pid
	_ = unix.Kill(-id, unix.SIGKILL)
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range all {
		if sid, err := unix.Getsid(int(process.Proc.P_pid)); err == nil && sid == id {
			_ = unix.Kill(-int(process.Eproc.Pgid), unix.SIGKILL)
		}
	}
}

func (s session) Wait() Result {
	_ = s.leader.Wait() // The status is in ProcessState.
	s.Kill()
	return Result{ExitCode: ExitCode(s.leader.ProcessState)}
}
