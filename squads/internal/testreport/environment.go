package testreport

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// An environment has entries of the form NAME=value, of which the last counts.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if sets(entry, name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// with returns a copy in which a variable has a value.
func (e environment) with(name, value string) environment {
	others := slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return sets(entry, name) })
	return append(others, name+"="+value)
}

// withFirst returns a copy in which a list of folders, such as PATH, starts with dir.
func (e environment) withFirst(name, dir string) environment {
	const separator = string(os.PathListSeparator)
	if strings.Contains(dir, separator) {
		return e // A list cannot hold it.
	}
	if rest := e.get(name); rest != "" {
		dir += separator + rest
	}
	return e.with(name, dir)
}

func sets(entry, name string) bool {
	key, _, ok := strings.Cut(entry, "=")
	return ok && (key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name))
}
