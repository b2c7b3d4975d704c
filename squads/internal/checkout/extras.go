package checkout

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"squadls/internal/fault"
	"squadls/internal/walk"
	"squadls/squads/internal/mirror"
)

// Extras are the ignored files that a checkout has too. They are in no snapshot.

// IncludeFile names extras in the syntax of .gitignore, as it does for other tools that copy a project.
const IncludeFile = ".worktreeinclude"

// addNeeded adds the files and folders that the build needs.
func (s *survey) addNeeded(names []string) error {
	return s.addExtras(slices.DeleteFunc(s.filesIn(names, nil), s.protected))
}

// addIncluded adds what the [IncludeFile] matches.
func (s *survey) addIncluded() error {
	const maxBytes = 1 << 20
	if stamp := s.stat(IncludeFile); !isFile(stamp) || !stamp.Mode.IsRegular() || stamp.Size > maxBytes {
		return nil
	}
	text, err := os.ReadFile(s.project.Path(IncludeFile))
	if err != nil {
		return err
	}
	rules := gitignore.NewMatcher(walk.ParseIgnore(text, nil))
	matches := func(name string, isFolder bool) bool { return rules.Match(strings.Split(name, "/"), isFolder) }
	// A pattern such as *.json does not mean those of every dependency.
	isForeign := func(name string) bool {
		return (isJunk(name) || isCargoOutput(s.project, name+"/")) && !matches(name, true)
	}
	return s.addExtras(slices.DeleteFunc(s.filesIn(s.ignored, isForeign), func(name string) bool { return !matches(name, false) || s.protected(name) }))
}

// addNamed adds the files that pattern matches in the workspace, and the contents of the folders that it matches.
// It is the user's own word, so they may be protected ones.
func (s *survey) addNamed(prefix, pattern string) error {
	pattern = path.Clean(filepath.ToSlash(pattern))
	if !filepath.IsLocal(pattern) {
		return fault.BadConfig.Errorf("it must be a relative path inside the workspace")
	}
	return doublestar.GlobWalk(os.DirFS(s.project.Path(prefix)), pattern, func(match string, entry fs.DirEntry) error {
		if match = path.Clean(prefix + match); entry.IsDir() {
			match += "/"
		}
		return s.addExtras(s.filesIn([]string{match}, nil))
	}, doublestar.WithNoFollow())
}

// filesIn replaces each folder, which ends in a slash, by its files.
func (s *survey) filesIn(names []string, skip func(name string) bool) (files []string) {
	for _, name := range names {
		switch folder, isFolder := strings.CutSuffix(name, "/"); {
		case skip != nil && skip(folder):
		case isFolder:
			files = append(files, mirror.Leaves(string(s.project), folder, skip)...)
		default:
			files = append(files, name)
		}
	}
	return files
}

func (s *survey) addExtras(names []string) error {
	for i := range names {
		names[i] = path.Clean(names[i])
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, inBase := s.find(name)
		return inBase || s.extra[name].Name != "" || !s.allows(name)
	})
	for i, stamp := range mirror.Stat(string(s.project), names) {
		if isFile(stamp) {
			s.extra[names[i]] = mirror.File{Name: names[i], Stamp: stamp}
			if err := s.count(names[i], stamp); err != nil {
				return err
			}
		}
	}
	return nil
}

// leftBehind returns the ignored files and folders that a check might miss, and that are not copied.
func (s *survey) leftBehind(needed []string) (names []string) {
	const maxNames = 300
	for _, name := range slices.Concat(s.withheld, s.ignored) {
		if s.extra[name].Name == "" && !slices.Contains(needed, name) && !isJunk(name) && len(names) < maxNames {
			names = append(names, name)
		}
	}
	return names
}
