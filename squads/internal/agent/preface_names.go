package agent

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// maxMentions bounds the words that are looked up, since a request can hold a whole log.
const maxMentions = 500

// A namedFile is a file of the project that a request or a route speaks of.
type namedFile struct {
	path string
	line int // zero if none is named
}

var (
	barePath   = lazy.Regexp(`([\pL\pN_.@+~/\\-]*[\pL\pN_])(?:(?::|#L)(\d+))?`)
	quotedPath = lazy.Regexp("[`\"']([^`\"'\n]+\\.\\w+)()[`\"']")
	// Plain words such as "build" are not taken for files, but Makefile is.
	pathLike = lazy.Regexp(`[./\\]|^[A-Z]`)
)

// namedFiles returns the first few files that are selected or named, the latest word first.
func (p Preface) namedFiles(listed []string) (named []namedFile) {
	root, err := os.OpenRoot(p.Caller.Dir)
	if err != nil {
		return nil // The agent's first call will say why.
	}
	defer root.Close()
	for _, file := range p.mentions() {
		if name, inside := paths.Within(p.Workspace, file.path); filepath.IsAbs(file.path) && inside {
			file.path = name
		}
		file.path = path.Clean(strings.ReplaceAll(file.path, `\`, "/"))
		if _, err := root.Lstat(file.path); err != nil {
			file.path = soleEnding(listed, "/"+file.path)
		}
		info, err := root.Stat(file.path)
		known := slices.ContainsFunc(named, func(other namedFile) bool { return other.path == file.path })
		if err != nil || known || !info.Mode().IsRegular() || slices.Contains(strings.Split(file.path, "/"), ".git") {
			continue
		}
		if named = append(named, file); len(named) == maxShownFiles {
			break
		}
	}
	return named
}

// mentions returns all that may be a path.
func (p Preface) mentions() (found []namedFile) {
	scan := func(text string, excerpt *Excerpt) {
		if excerpt != nil {
			found = append(found, namedFile{excerpt.Path, excerpt.Line})
		}
		for _, match := range slices.Concat(quotedPath().FindAllStringSubmatch(text, -1), barePath().FindAllStringSubmatch(text, -1)) {
			if len(found) < maxMentions && pathLike().MatchString(match[1]) {
				line, _ := strconv.Atoi(match[2]) // With none, it is zero.
				found = append(found, namedFile{match[1], line})
			}
		}
	}
	for _, revision := range slices.Backward(p.Request.Revisions) {
		scan(revision.Text, revision.Excerpt)
	}
	scan(p.Request.Instruction, p.Request.Excerpt)
	if p.Route != nil {
		scan(p.Route.Task+"\n"+p.Route.Context, nil)
	}
	return found
}

// soleEnding returns the path that has this ending, or "" if there are none or several.
func soleEnding(listed []string, ending string) (found string) {
	for _, name := range listed {
		if strings.HasSuffix(name, ending) {
			if found != "" {
				return ""
			}
			found = name
		}
	}
	return found
}
