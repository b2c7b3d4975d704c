//go:build amd64 || arm64

package sandbox

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxRefusals bounds what [Refusals] lists.
const maxRefusals = 5

func (g *guard) connect(n *notification) reply {
	s, err := g.sockets.of(n)
	size := int(int32(n.args[2]))
	switch {
	case err != nil:
		return replyOf(err)
	case s == nil:
		return replyOf(unix.EISCONN)
	case size < 2 || size > unix.SizeofSockaddrAny:
		return replyOf(unix.EINVAL)
	}
	address, err := n.read(n.args[1], size, size)
	if err != nil {
		return replyOf(err)
	}
	err = s.use(func(fd int) error {
		if s.family == unix.AF_UNIX {
			return g.connectUnix(n, fd, address[2:])
		}
		if s.kind == unix.SOCK_STREAM {
			if err := g.admit(address); err != nil {
				return err
			}
		}
		return connectTo(fd, address)
	})
	if s.kind != unix.SOCK_DGRAM && (err == nil || errors.Is(err, unix.EINPROGRESS)) {
		g.sockets.release(s, false)
	}
	return replyOf(err)
}

func connectTo(fd int, address []byte) error {
	if _, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address))); errno != 0 {
		return errno
	}
	return nil
}

// admit judges a sockaddr_in or a sockaddr_in6.
func (g *guard) admit(address []byte) error {
	var ip netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_INET && len(address) >= 8:
		ip = netip.AddrFrom4([4]byte(address[4:]))
	case family == unix.AF_INET6 && len(address) >= 24:
		ip = netip.AddrFrom16([16]byte(address[8:])).Unmap()
	default:
		return unix.EAFNOSUPPORT
	}
	server := netip.AddrPortFrom(ip, binary.BigEndian.Uint16(address[2:]))
	if g.policy.Network || slices.Contains(g.policy.Servers, server) || slices.Contains(g.policy.Servers, netip.AddrPortFrom(ip, 0)) {
		return nil
	}
	if ip.IsLoopback() || ip.IsUnspecified() {
		listeners := slices.Concat(tcpListeners("tcp", server), tcpListeners("tcp6", server))
		if len(listeners) == 0 {
			return unix.ECONNREFUSED
		}
		if !slices.ContainsFunc(listeners, func(inode uint64) bool { return !g.sockets.isServer(inode) }) {
			return nil
		}
	}
	return refuse(g, &g.refusals.Servers, server)
}

func refuse[T comparable](g *guard, refusals *[]T, what T) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(*refusals) < maxRefusals && !slices.Contains(*refusals, what) {
		*refusals = append(*refusals, what)
	}
	return unix.EACCES
}

// tcpListeners returns the inodes of the sockets in a table of the kernel's that might take a connection.
func tcpListeners(table string, server netip.AddrPort) (inodes []uint64) {
	const localAt, stateAt, inodeAt, listening = 1, 3, 9, "0A"
	file, err := os.Open("/proc/net/" + table)
	if err != nil {
		return nil // There may be no IPv6.
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan(); lines.Scan(); {
		fields := strings.Fields(lines.Text())
		if len(fields) <= inodeAt || fields[stateAt] != listening {
			break // Listeners come first.
		}
		local := parseTableAddress(fields[localAt])
		if local.Port() == server.Port() && (local == server || local.Addr().IsUnspecified() || server.Addr().IsUnspecified()) {
			inode, _ := strconv.ParseUint(fields[inodeAt], 10, 64)
			inodes = append(inodes, inode)
		}
	}
	return inodes
}

// parseTableAddress reads ADDRESS:PORT in hexadecimal, where each word of the address has its low byte first.
func parseTableAddress(text string) netip.AddrPort {
	address, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(address)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	ip, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(ip.Unmap(), uint16(port))
}

func (g *guard) connectUnix(n *notification, fd int, name []byte) error {
	to := func(name []byte) error {
		return connectTo(fd, append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), name...))
	}
	if len(name) == 0 {
		return unix.EINVAL
	}
	if name[0] == 0 {
		if !g.servesAbstract(name) {
			return unix.ECONNREFUSED
		}
		return to(name)
	}
	path, _, _ := bytes.Cut(name, []byte{0})
	socket, where, err := n.find(unix.AT_FDCWD, string(path), false)
	if err != nil {
		return err
	}
	defer socket.close()
	if (holder(g.writable, where) == "" || holds(sharedMemory, where)) && holder(realPaths(g.policy.Sockets), where) == "" {
		return refuse(g, &g.refusals.Sockets, where)
	}
	return to([]byte(socket.path()))
}

func (g *guard) servesAbstract(name []byte) bool {
	table, _ := os.ReadFile("/proc/net/unix")
	const inodeAt, nameAt = 6, 7
	shown := strings.ReplaceAll(string(name), "\x00", "@")
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) == nameAt+1 && fields[nameAt] == shown {
			if inode, _ := strconv.ParseUint(fields[inodeAt], 10, 64); g.sockets.isServer(inode) {
				return true
			}
		}
	}
	return false
}
