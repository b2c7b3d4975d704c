//go:build unix

package change

import (
	"io/fs"
	"syscall"
)

// umask can be read only by setting it, so that is done before any file is made.
var umask = func() fs.FileMode {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return fs.FileMode(mask)
}()

func ownerOf(info fs.FileInfo) *Owner {
	stat := info.Sys().(*syscall.Stat_t)
	return &Owner{int(stat.Uid), int(stat.Gid)}
}
