package toolchain

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"squadls/internal/paths"
	"squadls/internal/textfile"
)

// A survey is a project with an index of its files.
type survey struct {
	Project
	dir   folder              // the workspace
	named map[string][]string // the paths of manifests and lockfiles, by their last element
}

func newSurvey(p Project) *survey {
	s := &survey{Project: p, named: map[string][]string{}}
	name, _ := paths.Within(p.Top, p.Dir)
	s.dir = s.at(name)
	isLockfile := map[string]bool{}
	for _, stack := range stacks {
		for _, name := range stack.layout().manifests {
			s.named[name] = nil
		}
		for _, name := range stack.layout().lockfiles {
			s.named[name], isLockfile[name] = nil, true
		}
	}
	for _, name := range p.Files {
		base := name[strings.LastIndexByte(name, '/')+1:]
		if found, wanted := s.named[base]; wanted {
			s.named[base] = append(found, name)
		}
	}
	for _, name := range p.Ignored {
		if base := path.Base(name); isLockfile[base] {
			s.named[base] = append(s.named[base], name)
		}
	}
	return s
}

// A folder is one of a project's. Its methods take names relative to it, with slashes.
type folder struct {
	*survey
	name string // from Top
}

func (s *survey) at(name string) folder { return folder{s, path.Clean(name)} }

// join returns a path from Top.
func (f folder) join(name string) string { return path.Join(f.name, name) }

// abs returns a path in the user's own folder.
func (f folder) abs(name string) string { return filepath.Join(f.Top, f.name, name) }

func (f folder) read(name string) string { return read(f.abs(name)) }

// has reports whether a file is one that git does not ignore.
func (f folder) has(name string) bool {
	_, found := slices.BinarySearch(f.Files, f.join(name))
	return found
}

// first returns the first of the names that the folder has.
func (f folder) first(names ...string) string {
	if i := slices.IndexFunc(names, f.has); i >= 0 {
		return names[i]
	}
	return ""
}

// ignored returns the entry of Ignored that is or holds a name, if any.
func (f folder) ignored(name string) string {
	for name = f.join(name); name != "." && name != "/"; name = path.Dir(name) {
		for _, entry := range []string{name, name + "/"} {
			if _, found := slices.BinarySearch(f.Ignored, entry); found {
				return entry
			}
		}
	}
	return ""
}

// hasLockfile counts an ignored one too, since the copy gets it.
func (f folder) hasLockfile(name string) bool { return f.has(name) || f.ignored(name) == f.join(name) }

// files returns the paths from Top of all that git does not ignore in the folder.
func (f folder) files() []string { return f.within(f.Files) }

func (f folder) within(sorted []string) []string {
	if f.name == "." {
		return sorted
	}
	start, _ := slices.BinarySearch(sorted, f.name+"/")
	end, _ := slices.BinarySearch(sorted, f.name+"0") // the character after the slash
	return sorted[start:end]
}

func (f folder) holds(other folder) bool {
	return f.name == "." || f == other || strings.HasPrefix(other.name, f.name+"/")
}

// to returns the way to a path from Top.
func (f folder) to(name string) string {
	way, _ := filepath.Rel(f.name, name)
	return filepath.ToSlash(way)
}

func (f folder) depthIn(parent folder) int {
	if f == parent {
		return 0
	}
	return 1 + strings.Count(parent.to(f.name), "/")
}

// upward yields the folder and its parents, up to Top.
func (f folder) upward() iter.Seq[folder] {
	return func(yield func(folder) bool) {
		for level := f; yield(level) && level.name != "."; {
			level = f.at(path.Dir(level.name))
		}
	}
}

// nearest returns the first folder upward that has a manifest or lockfile.
func (f folder) nearest(name string) (folder, bool) {
	for level := range f.upward() {
		if slices.Contains(f.named[name], level.join(name)) {
			return level, true
		}
	}
	return folder{}, false
}

// all returns the folders at or below f that have one of the manifests, parents first.
func (f folder) all(manifests ...string) (found []folder) {
	for _, manifest := range manifests {
		for _, name := range f.named[manifest] {
			if other := f.at(path.Dir(name)); f.holds(other) {
				found = append(found, other)
			}
		}
	}
	slices.SortFunc(found, func(a, b folder) int { return strings.Compare(a.abs(""), b.abs("")) })
	return slices.Compact(found)
}

// projects is like all, without examples and other people's code.
func (f folder) projects(manifests ...string) []folder {
	return slices.DeleteFunc(f.all(manifests...), folder.isForeign)
}

var foreignFolders = strings.Fields(`
	example examples sample samples demo demos playground template templates doc docs website bench benches benchmark benchmarks
	test tests e2e fuzz testdata fixture fixtures vendor vendored third_party third-party thirdparty 3rdparty external extern deps
	node_modules site-packages`)

// isForeign reports whether a folder is, or lies in, one that holds no project of the user's. None on the way to the workspace does.
func (f folder) isForeign() bool {
	for level := range f.upward() {
		if level.holds(f.dir) {
			break
		}
		if name := strings.ToLower(path.Base(level.name)); name[0] == '.' || name[0] == '_' || slices.Contains(foreignFolders, name) {
			return true
		}
	}
	return false
}

// run turns a command for another folder into one for this.
func (f folder) run(other folder, command string) string {
	if command == "" || f == other {
		return command
	}
	// Without the dot, cd would search CDPATH, and take a dash for an option.
	way := f.to(other.name)
	if !strings.HasPrefix(way+"/", "../") {
		way = "./" + way
	}
	return "(cd " + quote(way) + " && " + command + ")"
}

// read returns a file's text with plain line breaks, or nothing if it is no small, regular file.
func read(path ...string) string {
	const maxBytes = 4 << 20
	if info, err := os.Stat(filepath.Join(path...)); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(path...))
	text, _ := textfile.Decode(data)
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func quote(word string) string { return shellquote.Join(word) }
