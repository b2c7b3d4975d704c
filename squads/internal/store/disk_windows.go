package store

import "golang.org/x/sys/windows"

// diskHas reports whether so many more bytes can be written in a folder.
func diskHas(dir string, bytes int64) bool {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	return err == nil && windows.GetDiskFreeSpaceEx(name, &free, nil, nil) == nil && free >= uint64(bytes)
}
