//go:build unix

package store

import "golang.org/x/sys/unix"

// diskHas reports whether so many more bytes can be written in a folder.
func diskHas(dir string, bytes int64) bool {
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) == nil && disk.Bavail*uint64(disk.Bsize) >= uint64(bytes)
}
