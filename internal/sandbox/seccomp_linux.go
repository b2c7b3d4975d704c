//go:build amd64 || arm64

package sandbox

import (
	"os"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// A rule gives the action for a system call, if all its conditions hold.
type rule struct {
	call   uint32
	action uint32
	when   []condition
}

// A condition holds if the masked bits of an argument have a value.
type condition struct{ arg, mask, value uint32 }

func is(arg, value uint32) condition  { return condition{arg, ^uint32(0), value} }
func has(arg, bits uint32) condition  { return condition{arg, bits, bits} }
func fails(errno unix.Errno) uint32   { return unix.SECCOMP_RET_ERRNO | uint32(errno) }
func on(all ...condition) []condition { return all }

const (
	allows   = unix.SECCOMP_RET_ALLOW
	notifies = unix.SECCOMP_RET_USER_NOTIF

	// firstUnknownCall and later calls seem not to exist, so that a new kernel opens no way out. That covers x32.
	firstUnknownCall = unix.SYS_SETXATTRAT
	socketKindMask   = 0xf
	fsSetAttributes  = 0x401c5820 // FS_IOC_FSSETXATTR
)

// rules returns them in order. The first that matches decides, and other calls are allowed.
func rules(level int) []rule {
	all := []rule{
		{unix.SYS_SOCKET, notifies, nil},
		{unix.SYS_BIND, notifies, nil},
		{unix.SYS_LISTEN, notifies, nil},
		{unix.SYS_CONNECT, notifies, nil},
		// A pair of datagram sockets can send to any other, and TCP Fast Open connects as it sends.
		{unix.SYS_SOCKETPAIR, allows, on(is(0, unix.AF_UNIX), condition{1, socketKindMask, unix.SOCK_STREAM})},
		{unix.SYS_SOCKETPAIR, allows, on(is(0, unix.AF_UNIX), condition{1, socketKindMask, unix.SOCK_SEQPACKET})},
		{unix.SYS_SOCKETPAIR, fails(unix.EACCES), nil},
		{unix.SYS_SENDTO, fails(unix.EOPNOTSUPP), on(has(3, unix.MSG_FASTOPEN))},
		{unix.SYS_SENDMSG, fails(unix.EOPNOTSUPP), on(has(2, unix.MSG_FASTOPEN))},
		{unix.SYS_SENDMMSG, fails(unix.EOPNOTSUPP), on(has(3, unix.MSG_FASTOPEN))},
		{unix.SYS_IO_URING_SETUP, fails(unix.ENOSYS), nil}, // No filter sees what a ring does.

		{unix.SYS_IOCTL, notifies, on(is(1, unix.TIOCGPTPEER))},
		{unix.SYS_IOCTL, fails(unix.EPERM), on(is(1, unix.TIOCSTI))},
		{unix.SYS_IOCTL, fails(unix.EOPNOTSUPP), on(is(1, unix.FS_IOC_SETFLAGS))},
		{unix.SYS_IOCTL, fails(unix.EOPNOTSUPP), on(is(1, fsSetAttributes))},
		{unix.SYS_PRLIMIT64, allows, on(is(0, 0))},
		{unix.SYS_PRLIMIT64, notifies, nil},
	}
	add := func(action uint32, calls ...uint32) {
		for _, call := range calls {
			all = append(all, rule{call, action, nil})
		}
	}
	add(fails(unix.ENOSYS), unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN)
	add(fails(unix.EOPNOTSUPP), unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR)
	for call := range fileCalls {
		add(notifies, call)
	}
	if level < levelScope {
		// Our own runtime signals from the thread that installs the filter, at times when no goroutine could answer.
		all = append(all, rule{unix.SYS_TGKILL, allows, on(is(0, uint32(os.Getpid())), is(2, uint32(unix.SIGURG)))})
		add(notifies, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO)
		add(fails(unix.ENOSYS), unix.SYS_PIDFD_SEND_SIGNAL)
	}
	if level < levelTruncate { // Landlock then lets a file that is opened for reading be truncated.
		add(fails(unix.ENOSYS), unix.SYS_OPENAT2)
		for call, flags := range openFlags {
			for _, mode := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
				all = append(all, rule{call, fails(unix.EACCES), on(condition{flags, unix.O_ACCMODE | unix.O_TRUNC, mode | unix.O_TRUNC})})
			}
		}
	}
	return all
}

// judge answers the calls that the rules notify of.
func (g *guard) judge(n *notification) reply {
	switch n.call {
	case unix.SYS_SOCKET:
		return g.socket(n)
	case unix.SYS_BIND:
		return g.bind(n)
	case unix.SYS_LISTEN:
		return g.listen(n)
	case unix.SYS_CONNECT:
		return g.connect(n)
	case unix.SYS_IOCTL:
		return openTerminal(n)
	}
	if call, changesFile := fileCalls[n.call]; changesFile {
		return replyOf(g.changeFile(n, call))
	}
	return g.judgeTarget(n)
}

func assemble(all []rule) ([]bpf.RawInstruction, error) {
	// These are offsets in seccomp_data. Each argument has 8 bytes, and the low half comes first.
	const callAt, architectureAt, argsAt = 0, 4, 16
	load := func(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }
	unknown := bpf.RetConstant{Val: fails(unix.ENOSYS)}
	program := []bpf.Instruction{
		load(architectureAt), bpf.JumpIf{Cond: bpf.JumpEqual, Val: architecture, SkipTrue: 1}, unknown,
		load(callAt), bpf.JumpIf{Cond: bpf.JumpLessThan, Val: firstUnknownCall, SkipTrue: 1}, unknown,
	}
	for _, r := range all {
		body := []bpf.Instruction{bpf.RetConstant{Val: r.action}}
		for _, c := range r.when {
			body = slices.Insert(body, 0, load(argsAt+8*c.arg), bpf.Instruction(bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.mask}),
				bpf.Instruction(bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: c.value, SkipTrue: uint8(len(body))}))
		}
		program = append(program, load(callAt), bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: r.call, SkipTrue: uint8(len(body))})
		program = append(program, body...)
	}
	return bpf.Assemble(append(program, bpf.RetConstant{Val: allows}))
}

// installFilter restricts this thread.
func installFilter(level int) (listener, error) {
	code, err := assemble(rules(level))
	if err != nil {
		return 0, err
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	// Without the second flag, a signal would start a call again that the supervisor has carried out.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return listener(fd), nil
}
