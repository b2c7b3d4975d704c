//go:build !darwin

package mirror

// clone leaves it to [io.Copy], which on Linux has the kernel clone files where it can.
func clone(_, _ string) bool { return false }
