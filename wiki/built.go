package wiki

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/walk"
)

var (
	submodule = lazy.Regexp(`(?m)^\s*path\s*=\s*(.*\S)`)
	// Its groups are the last two arguments.
	copyCommand = lazy.Regexp(`\b(?:cp|ln)(?: +-\w+)* +["']?([^\s"']+)["']? +["']?([\w./-]+)`)
)

// mayBeBuilt reports whether a missing file is one that git ignores, or is in a
// submodule that has not been cloned: a build would bring it.
func (l *listing) mayBeBuilt(file string) bool {
	name, inside := paths.Within(l.workspace, file)
	if !inside {
		return false
	}
	for _, match := range submodule().FindAllStringSubmatch(readSmall(filepath.Join(l.workspace, ".gitmodules")), -1) {
		if strings.HasPrefix(name, match[1]+"/") && !paths.Exists(l.workspace, match[1], ".git") {
			return true
		}
	}
	var rules []gitignore.Pattern
	segments, dir := strings.Split(name, "/"), l.workspace
	for i, segment := range segments {
		rules = append(rules, walk.ParseIgnore([]byte(readSmall(filepath.Join(dir, ".gitignore"))), segments[:i])...)
		if gitignore.NewMatcher(rules).Match(segments[:i+1], i+1 < len(segments)) {
			return true
		}
		dir = filepath.Join(dir, segment)
	}
	return false
}

// copiedByScripts returns the files that the project's scripts put in place, as some do with a README before they build a site.
func (l *listing) copiedByScripts() (files []string) {
	for _, pattern := range []string{"*.sh", "Makefile", "scripts/*.sh", ".github/workflows/*"} {
		scripts, _ := fs.Glob(os.DirFS(l.workspace), pattern) // It fails only for a bad pattern.
		for _, script := range scripts {
			for _, match := range copyCommand().FindAllStringSubmatch(readSmall(filepath.Join(l.workspace, script)), -1) {
				to := filepath.Join(l.workspace, match[2])
				files = append(files, to, filepath.Join(to, path.Base(match[1]))) // It may be a folder.
			}
		}
	}
	return files
}
