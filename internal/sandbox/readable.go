package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// System holds what programs need of the operating system.
var System = []string{
	"/bin", "/sbin", "/usr", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/proc", "/sys", "/snap", "/nix/store", "/gnu/store", "/run/current-system",
	"/home/linuxbrew/.linuxbrew", "/var/lib/dpkg", "/var/cache/fontconfig",
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java",
	"/Applications/Xcode.app", "/private/var/db/timezone", "/private/var/select",
}

// CanWrite reports whether the policy lets commands write at a real path.
func (p Policy) CanWrite(path string) bool { return holder(realPaths(p.Write), path) != "" }

// CanRead reports whether the policy lets commands read at a real path.
func (p Policy) CanRead(path string) bool {
	return p.CanWrite(path) || len(holder(realPaths(p.Read), path)) > len(holder(realPaths(p.Hide), path))
}

// holder returns the innermost of the folders that holds path, if any does.
func holder(folders []string, path string) (found string) {
	for _, folder := range folders {
		if len(folder) > len(found) && holds(folder, path) {
			found = folder
		}
	}
	return found
}

func holds(folder, path string) bool {
	rest := path[min(len(folder), len(path)):]
	return path[:len(path)-len(rest)] == folder && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1]))
}

// realPaths resolves the paths that exist, and drops the others.
func realPaths(all []string) (resolved []string) {
	for _, path := range all {
		if path, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			resolved = append(resolved, path)
		}
	}
	return resolved
}

// around returns what can be read of path when nothing can be taken out of a folder: the
// files and folders that hold nothing hidden, and the folders that can only be listed.
func around(path string, hidden []string) (whole, listed []string) {
	hidden = slices.DeleteFunc(slices.Clone(hidden), func(other string) bool { return !holds(path, other) })
	switch {
	case len(hidden) == 0:
		return []string{path}, nil
	case slices.Contains(hidden, path):
		return nil, nil
	}
	// The right to list a folder reaches all those in it.
	if !slices.ContainsFunc(hidden, isFolder) {
		listed = []string{path}
	}
	entries, _ := os.ReadDir(path) // What we cannot list, a command cannot.
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 { // A link is judged by where it leads.
			w, l := around(filepath.Join(path, entry.Name()), hidden)
			whole, listed = append(whole, w...), append(listed, l...)
		}
	}
	return whole, listed
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
