package watch

import (
	"io/fs"
	"syscall"
)

// identity mixes the inode with the time of its last change, which no program can set.
func identity(info fs.FileInfo) int64 {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano() ^ int64(stat.Ino<<32)
}
