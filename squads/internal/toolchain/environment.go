package toolchain

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/internal/process"
)

// An environment is a list of NAME=value.
type environment []string

func (e environment) get(name string) string { return process.Getenv(e, name) }

func (e environment) home() string { return cmp.Or(e.get("HOME"), e.get("USERPROFILE")) }

func (e *environment) set(name, value string) {
	e.unset(name)
	*e = append(*e, name+"="+value)
}

func (e *environment) unset(names ...string) {
	*e = slices.DeleteFunc(*e, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name) || runtime.GOOS == "windows" && slices.Contains(names, strings.ToUpper(name))
	})
}

// searchFirst puts folders at the start of PATH.
func (e *environment) searchFirst(folders ...string) {
	e.set("PATH", strings.Join(append(folders, filepath.SplitList(e.get("PATH"))...), string(os.PathListSeparator)))
}

// program returns where PATH has a program, if it does.
func (e environment) program(name string) string {
	for _, dir := range filepath.SplitList(e.get("PATH")) {
		for _, suffix := range []string{"", ".exe"} {
			path := filepath.Join(dir, name+suffix)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.IsAbs(dir) {
				return path
			}
		}
	}
	return ""
}

// leadTo makes the variables that name the user's folders name their copies.
func (e environment) leadTo(c Copy) {
	moves := c.moves()
	for i, entry := range e {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "GIT_") { // The copy borrows the project's objects.
			continue
		}
		if value = moves.apply(value); strings.HasSuffix(name, "PATH") {
			list := filepath.SplitList(value)
			for i, dir := range list {
				// The user may know the project by a link to it.
				if resolved := paths.Real(dir); filepath.IsAbs(dir) && !c.holds(dir) && moves.apply(resolved) != resolved {
					list[i] = moves.apply(resolved)
				}
			}
			value = strings.Join(list, string(os.PathListSeparator))
		}
		e[i] = name + "=" + value
	}
}

// keepInside unsets the variables that name a place outside the copy.
func (e *environment) keepInside(c Copy, names ...string) {
	for _, name := range names {
		if !c.holds(paths.From(c.Dir, e.get(name))) {
			e.unset(name)
		}
	}
}

func (c Copy) holds(path string) bool {
	_, inside := paths.Within(c.Top, path)
	return inside
}

// upward yields Dir and its parents, up to Top.
func (c Copy) upward() iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := c.Dir; c.holds(dir) && yield(dir) && dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
		}
	}
}

// findAbove returns the path of a file in the nearest folder above dir that has it, if any does.
func findAbove(dir, name string) string {
	for dir != filepath.Dir(dir) {
		if dir = filepath.Dir(dir); paths.Exists(dir, name) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}
