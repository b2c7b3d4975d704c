package sandbox

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

// openFlags holds the position of the flags, from 0, in each call that opens a file.
var openFlags = map[uint32]uint32{unix.SYS_OPENAT: 2}

var fileCalls = commonFileCalls
