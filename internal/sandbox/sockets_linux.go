//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// heldSockets are those that the supervisor has made for a command, by inode. It keeps each open until
// it has connected it or set it listening, since a container does not let it take one back from a process.
type heldSockets struct {
	mu      sync.Mutex
	open    map[uint64]*heldSocket
	servers map[uint64]bool
	sweepAt int
}

type heldSocket struct {
	file         *os.File // which counts its users, so that closing it cannot pull it from under a connect
	inode        uint64
	family, kind int
	bound        bool
}

func (s *heldSocket) use(f func(fd int) error) (err error) {
	raw, err := s.file.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { err = f(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

// socket makes a socket for the caller, if it is of a kind that can be kept in bounds.
func (g *guard) socket(n *notification) reply {
	family, flags, protocol := int(int32(n.args[0])), int(int32(n.args[1])), int(int32(n.args[2]))
	kind, isIP := flags&socketKindMask, family == unix.AF_INET || family == unix.AF_INET6
	isUDP := isIP && kind == unix.SOCK_DGRAM && (protocol == 0 || protocol == unix.IPPROTO_UDP)
	switch {
	case family == unix.AF_NETLINK && protocol == unix.NETLINK_ROUTE: // for the list of interfaces
		return proceed
	case family == unix.AF_UNIX && (kind == unix.SOCK_STREAM || kind == unix.SOCK_SEQPACKET):
	case isUDP, isIP && kind == unix.SOCK_STREAM && (protocol == 0 || protocol == unix.IPPROTO_TCP):
	case isIP:
		return replyOf(unix.EPROTONOSUPPORT)
	default:
		return replyOf(unix.EAFNOSUPPORT)
	}
	fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, protocol)
	if err != nil {
		return replyOf(err)
	}
	// It is made to block at first, so that our runtime does not poll it.
	s := &heldSocket{file: os.NewFile(uintptr(fd), "socket"), family: family, kind: kind}
	var stat unix.Stat_t
	if err = errors.Join(unix.Fstat(fd, &stat), unix.SetNonblock(fd, flags&unix.SOCK_NONBLOCK != 0)); err == nil && isUDP {
		err = g.confineUDP(fd)
	}
	if err != nil {
		return replyOf(errors.Join(err, s.file.Close()))
	}
	s.inode = stat.Ino
	g.sockets.add(s)
	return n.give(fd, flags&unix.SOCK_CLOEXEC != 0)
}

// confineUDP leaves a socket that cannot send. Refusing it would break programs that
// only ask it about interfaces, as Java does, or only bind it, as Gradle does.
func (g *guard) confineUDP(fd int) error {
	if !g.policy.Network && !g.policy.LoopbackUDP {
		g.mu.Lock()
		g.refusals.UDP = true
		g.mu.Unlock()
		_ = unix.Shutdown(fd, unix.SHUT_WR) // It fails for want of a peer, and takes effect all the same.
	}
	return g.keepToLoopback(fd)
}

// keepToLoopback takes CAP_NET_RAW to undo.
func (g *guard) keepToLoopback(fd int) error {
	if g.policy.Network {
		return nil
	}
	return unix.BindToDevice(fd, "lo")
}

// bind is harmless by itself. But a port that was bound and closed must be free again, though we hold its socket.
func (g *guard) bind(n *notification) reply {
	s, _ := g.sockets.of(n)
	g.sockets.mu.Lock()
	defer g.sockets.mu.Unlock()
	for _, other := range g.sockets.open {
		if other.bound {
			g.sockets.sweep()
			break
		}
	}
	if s != nil {
		s.bound = true
	}
	return proceed
}

func (g *guard) listen(n *notification) reply {
	s, err := g.sockets.of(n)
	if s == nil {
		return replyOf(err) // With no error, it listens already.
	}
	err = s.use(func(fd int) error {
		if s.family != unix.AF_UNIX {
			if device, _ := unix.GetsockoptString(fd, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
				if err := g.keepToLoopback(fd); err != nil {
					return err
				}
			}
		}
		return unix.Listen(fd, int(int32(n.args[1])))
	})
	if err == nil {
		g.sockets.release(s, true)
	}
	return replyOf(err)
}

// of returns the socket that a call's first argument names. It is nil if that has been released.
func (h *heldSockets) of(n *notification) (*heldSocket, error) {
	var stat unix.Stat_t
	if unix.Stat(n.proc(descriptor(int32(n.args[0]))), &stat) != nil {
		return nil, unix.EBADF
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
		return nil, unix.ENOTSOCK
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.open[stat.Ino], nil
}

func (h *heldSockets) add(s *heldSocket) {
	const fewSockets = 256
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open == nil {
		h.open, h.servers = map[uint64]*heldSocket{}, map[uint64]bool{}
	}
	if len(h.open) > h.sweepAt+fewSockets {
		h.sweep()
	}
	h.open[s.inode] = s
}

func (h *heldSockets) release(s *heldSocket, listens bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.open, s.inode); listens {
		h.servers[s.inode] = true
	}
	_ = s.file.Close()
}

func (h *heldSockets) isServer(inode uint64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.servers[inode]
}

// sweep closes the sockets that the command has closed. It needs the mutex.
func (h *heldSockets) sweep() {
	used := map[uint64]bool{}
	for _, pid := range descendants() {
		entries, _ := os.ReadDir(procPath(pid, "fd"))
		for _, entry := range entries {
			var stat unix.Stat_t
			if unix.Stat(filepath.Join(procPath(pid, "fd"), entry.Name()), &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFSOCK {
				used[stat.Ino] = true
			}
		}
	}
	for inode, s := range h.open {
		if !used[inode] {
			delete(h.open, inode)
			_ = s.file.Close()
		}
	}
	h.sweepAt = len(h.open)
}

func (h *heldSockets) closeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.open {
		_ = s.file.Close()
	}
}
