package sandbox

import (
	"maps"

	"golang.org/x/sys/unix"
)

const architecture = unix.AUDIT_ARCH_X86_64

// openFlags holds the position of the flags, from 0, in each call that opens a file.
var openFlags = map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2}

var fileCalls = func() map[uint32]fileCall {
	all := map[uint32]fileCall{
		unix.SYS_CHMOD:     {path: 1, value: 2, change: setMode},
		unix.SYS_CHOWN:     {path: 1, value: 2, change: setOwner},
		unix.SYS_LCHOWN:    {path: 1, value: 2, noFollow: true, change: setOwner},
		unix.SYS_UTIME:     {path: 1, value: 2, change: setTimes(1, 0)},
		unix.SYS_UTIMES:    {path: 1, value: 2, change: setTimes(2, 1000)},
		unix.SYS_FUTIMESAT: {folder: 1, path: 2, value: 3, change: setTimes(2, 1000)},
	}
	maps.Copy(all, commonFileCalls)
	return all
}()
