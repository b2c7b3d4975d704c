//go:build amd64 || arm64

package sandbox

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A fileCall changes a file in a way that Landlock does not judge: its mode, owner, times or, at
// early levels, its length. Its fields give the positions of its arguments, from 1.
type fileCall struct {
	folder, path, flags, value int
	noFollow                   bool
	change                     func(n *notification, file string, values []uint64) error
}

var commonFileCalls = map[uint32]fileCall{
	unix.SYS_FCHMOD:    {folder: 1, value: 2, change: setMode},
	unix.SYS_FCHMODAT:  {folder: 1, path: 2, value: 3, change: setMode},
	unix.SYS_FCHMODAT2: {folder: 1, path: 2, value: 3, flags: 4, change: setMode},
	unix.SYS_FCHOWN:    {folder: 1, value: 2, change: setOwner},
	unix.SYS_FCHOWNAT:  {folder: 1, path: 2, value: 3, flags: 5, change: setOwner},
	unix.SYS_UTIMENSAT: {folder: 1, path: 2, value: 3, flags: 4, change: setTimes(2, 1)},
	unix.SYS_TRUNCATE:  {path: 1, value: 2, change: setLength},
}

func setMode(_ *notification, file string, values []uint64) error {
	return unix.Chmod(file, uint32(values[0]))
}

func setOwner(_ *notification, file string, values []uint64) error {
	return unix.Chown(file, int(int32(values[0])), int(int32(values[1])))
}

func setLength(_ *notification, file string, values []uint64) error {
	return unix.Truncate(file, int64(values[0]))
}

// setTimes is for a pair of times. Each has its seconds and, with two words, a fraction in units of so many nanoseconds.
func setTimes(words int, unit int64) func(*notification, string, []uint64) error {
	return func(n *notification, file string, values []uint64) error {
		if values[0] == 0 {
			return unix.UtimesNanoAt(unix.AT_FDCWD, file, nil, 0)
		}
		data, err := n.read(values[0], 16*words, 16*words)
		if err != nil {
			return err
		}
		times := make([]unix.Timespec, 2)
		for i := range times {
			one := data[8*words*i:]
			if times[i].Sec = int64(binary.NativeEndian.Uint64(one)); words == 2 {
				times[i].Nsec = int64(binary.NativeEndian.Uint64(one[8:])) * unit
			}
		}
		return unix.UtimesNanoAt(unix.AT_FDCWD, file, times, 0)
	}
}

// changeFile carries out a call, if its file is one that the command can write.
func (g *guard) changeFile(n *notification, call fileCall) (err error) {
	folder, path := int32(unix.AT_FDCWD), ""
	if call.folder != 0 {
		folder = int32(n.args[call.folder-1])
	}
	var flags uint64
	if call.flags != 0 {
		flags = n.args[call.flags-1]
	}
	if call.path != 0 && n.args[call.path-1] != 0 {
		if path, err = n.readString(n.args[call.path-1]); err != nil {
			return err
		}
		if path == "" && flags&unix.AT_EMPTY_PATH == 0 {
			return unix.ENOENT
		}
	}
	file, where, err := n.find(folder, path, call.noFollow || flags&unix.AT_SYMLINK_NOFOLLOW != 0)
	if err != nil {
		return err
	}
	defer file.close()
	// Pipes, sockets and files in memory have no place.
	if filepath.IsAbs(where) && !strings.HasPrefix(where, "/memfd:") && holder(g.writable, where) == "" {
		return unix.EACCES
	}
	return call.change(n, file.path(), n.args[call.value-1:])
}

func descriptor(fd int32) string { return "fd/" + strconv.Itoa(int(fd)) }

// find returns the file that a caller means, which must be closed, and its real path. With no path, that is the descriptor's own.
func (n *notification) find(folder int32, path string, noFollow bool) (_ handle, where string, err error) {
	flags := unix.O_PATH | unix.O_CLOEXEC
	if noFollow && path != "" {
		flags |= unix.O_NOFOLLOW
	}
	start := n.proc(descriptor(folder))
	if folder == unix.AT_FDCWD {
		start = n.proc("cwd")
	}
	switch rest, ofSelf := strings.CutPrefix(path, "/proc/self/"); {
	case ofSelf:
		path = n.proc(rest)
	case path == "":
		path = start
	case !filepath.IsAbs(path):
		path = start + "/" + path
	}
	fd, err := unix.Open(path, flags, 0)
	if err != nil {
		return 0, "", err
	}
	file := handle(fd)
	if where, err = os.Readlink(file.path()); err != nil {
		file.close()
	}
	return file, where, err
}

// openTerminal opens the other end of a terminal that the command has made, as it cannot reach /dev/pts.
func openTerminal(n *notification) reply {
	info, err := os.ReadFile(n.proc(fmt.Sprint("fdinfo/", int32(n.args[0]))))
	_, index, isTerminal := strings.Cut(string(info), "\ntty-index:")
	if err != nil || !isTerminal {
		return replyOf(unix.ENOTTY)
	}
	flags := int(n.args[2])
	fd, err := unix.Open("/dev/pts/"+strings.TrimSpace(index), flags&(unix.O_ACCMODE|unix.O_NONBLOCK)|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return replyOf(err)
	}
	defer func() { _ = unix.Close(fd) }()
	return n.give(fd, flags&unix.O_CLOEXEC != 0)
}
