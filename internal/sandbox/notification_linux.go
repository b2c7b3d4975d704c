//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"errors"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A listener is the descriptor on which seccomp tells of calls that wait for a decision.
type listener int

// A notification is such a call: the kernel's seccomp_notif, and where it came from.
//
// Another thread can change what the arguments point to, or which file a descriptor is. So a call is
// let through only if its numbers alone decide. Otherwise the supervisor carries it out, on its own copy.
type notification struct {
	id           uint64
	thread       uint32
	_            uint32
	call         uint32
	architecture uint32
	_            uint64
	args         [6]uint64

	from listener
}

// A reply is the kernel's seccomp_notif_resp.
type reply struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

var (
	proceed = reply{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	// answered is for a call that needs no more reply.
	answered = reply{value: -1}
)

func replyOf(err error) reply {
	if err == nil {
		return reply{}
	}
	errno, isErrno := errors.AsType[unix.Errno](err)
	if !isErrno {
		errno = unix.EPERM
	}
	return reply{errno: -int32(errno)}
}

func (l listener) ioctl(request uintptr, argument unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(argument)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

// serve answers calls until no process is left to make one, and then closes the listener.
func (l listener) serve(judge func(*notification) reply) {
	defer func() { _ = unix.Close(int(l)) }()
	// From Linux 6.6, this has the caller and us take turns on one core.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	var connecting sync.WaitGroup
	defer connecting.Wait()
	for {
		ready := []unix.PollFd{{Fd: int32(l), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		}
		if ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		n := &notification{from: l}
		answer := func() {
			if r := judge(n); r != answered {
				r.id = n.id
				_ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // The caller may have been killed.
			}
		}
		switch {
		case ready[0].Revents&unix.POLLIN == 0 || l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(n)) != nil:
		case n.call == unix.SYS_CONNECT: // It may block.
			connecting.Go(answer)
		default:
			answer()
		}
	}
}

// give ends the call with a copy of one of our descriptors as its result.
func (n *notification) give(fd int, closeOnExec bool) reply {
	request := struct {
		id                          uint64
		flags, source, _, fileFlags uint32
	}{id: n.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd)}
	if closeOnExec {
		request.fileFlags = unix.O_CLOEXEC
	}
	if err := n.from.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request)); err != nil {
		return replyOf(err)
	}
	return answered
}

func (n *notification) proc(name string) string { return procPath(int(n.thread), name) }

// read copies up to size bytes of the caller's memory, and fails if it gets fewer than least.
func (n *notification) read(address uint64, least, size int) ([]byte, error) {
	memory, err := unix.Open(n.proc("mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(memory) }()
	data := make([]byte, size)
	got, err := unix.Pread(memory, data, int64(address))
	if err != nil || got < least {
		return nil, unix.EFAULT
	}
	return data[:got], nil
}

func (n *notification) readString(address uint64) (string, error) {
	data, err := n.read(address, 1, unix.PathMax)
	text, _, ends := bytes.Cut(data, []byte{0})
	if err == nil && !ends {
		err = unix.ENAMETOOLONG
	}
	return string(text), err
}

// A handle is a file that we have found for a caller, and hold without having opened it.
type handle int

// path leads to this very file, whatever has been renamed since.
func (h handle) path() string { return "/proc/self/" + descriptor(int32(h)) }

func (h handle) close() { _ = unix.Close(int(h)) }
