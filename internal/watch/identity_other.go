//go:build !linux && !darwin

package watch

import "io/fs"

// identity is not known here without opening the file.
func identity(fs.FileInfo) int64 { return 0 }
