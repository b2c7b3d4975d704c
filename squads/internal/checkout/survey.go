package checkout

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"squadls/internal/fault"
	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// Past these limits a folder is more likely a whole disk than a project.
const (
	maxProjectFiles = 500_000
	maxProjectBytes = 10 << 30
	maxSurveyTime   = time.Minute
)

// A survey lists the user's files, by their paths from the project's top.
type survey struct {
	project change.Folder
	base    map[string]source
	extra   map[string]source // ignored files that were asked for
	bytes   int64

	protected func(name string) bool
	skip      []string        // folders to leave out, each ending in a slash
	blocked   map[string]bool // whether a folder lies beyond a symlink
}

// A source is a file to copy.
type source struct {
	mode     fs.FileMode
	modified time.Time
	unsaved  []byte // if not nil, this replaces what is on disk
}

func errTooLarge(reason string) error {
	return fault.TooLarge.Errorf("%s; open the project's own folder, or name what it does not need in .gitignore", reason)
}

func (c Checkout) survey(ctx context.Context, p project, src Source) (*survey, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxSurveyTime, errTooLarge("listing its files took over a minute"))
	defer cancel()
	s := &survey{project: change.Folder(p.top), base: map[string]source{}, extra: map[string]source{}, blocked: map[string]bool{}}
	s.protected = func(name string) bool { return c.protects(src.Protected, name) }
	for _, dir := range []string{filepath.Dir(c.Top), paths.Real(src.Skip)} {
		_, holdsWorkspace := paths.Within(dir, p.workspace)
		if name, inside := paths.Within(p.top, dir); inside && !holdsWorkspace {
			s.skip = append(s.skip, name+"/")
		}
	}
	if err := s.addRepository(ctx, c, "", p.objects != ""); err != nil {
		return nil, err
	}
	for _, name := range src.Include {
		if err := s.include(c.prefix() + name); err != nil {
			return nil, err
		}
	}
	for name, data := range src.Buffers {
		s.addBuffer(filepath.Join(p.workspace, name), data)
	}
	for _, pattern := range src.Copy {
		if err := s.addExtra(c.prefix(), pattern); err != nil {
			return nil, fmt.Errorf("tasks.copy %q: %w", pattern, err)
		}
	}
	return s, nil
}

// addRepository adds the files under prefix that git tracks or would offer to,
// and those of the repositories nested there.
func (s *survey) addRepository(ctx context.Context, c Checkout, prefix string, inGit bool) error {
	dir := s.project.Path(prefix)
	lister := git.In(dir).Env("GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+dir)
	if !inGit {
		// The checkout's repository has no index yet, so every file is new to it.
		lister = lister.Env("GIT_DIR=" + c.GitDir())
	}
	args := []string{"ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"}
	for _, pattern := range junk {
		args = append(args, "--exclude="+pattern)
	}
	records, err := lister.Records(ctx, args...)
	switch {
	case err != nil && inGit && prefix != "":
		return s.addRepository(ctx, c, prefix, false)
	case err != nil:
		return err
	}
	for _, record := range records {
		name, untracked := prefix+strings.TrimSuffix(record[2:], "/"), record[0] == '?'
		if !s.allows(name) || untracked && (isCargoOutput(s.project, name) || s.protected(name)) {
			continue
		}
		info, err := os.Lstat(s.project.Path(name))
		if err != nil {
			continue // It is tracked, but deleted.
		}
		if !info.IsDir() {
			err = s.add(s.base, name, info)
		} else if _, missing := os.Lstat(s.project.Path(name + "/.git")); missing == nil {
			err = s.addRepository(ctx, c, name+"/", true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// include adds a file whatever git says of it, if it is there.
func (s *survey) include(name string) error {
	if info, err := os.Lstat(s.project.Path(name)); err == nil && s.allows(name) && !s.protected(name) {
		return s.add(s.base, name, info)
	}
	return nil
}

// addBuffer lays unsaved data over the file that saving would write.
func (s *survey) addBuffer(file string, data []byte) {
	name, inside := paths.Within(string(s.project), paths.Real(file))
	if _, tracked := s.base[name]; !inside || !s.allows(name) || !tracked && s.protected(name) {
		return
	}
	mode := fs.FileMode(0o666)
	if info, err := os.Lstat(s.project.Path(name)); err == nil {
		mode = info.Mode()
	}
	if mode.IsRegular() {
		s.base[name] = source{mode: mode, unsaved: append([]byte{}, data...)}
	}
}

// addExtra adds the files that pattern matches in the workspace, and the
// contents of the folders that it matches.
func (s *survey) addExtra(prefix, pattern string) error {
	pattern = path.Clean(filepath.ToSlash(pattern))
	if !filepath.IsLocal(pattern) {
		return fault.BadConfig.Errorf("it must be a relative path inside the workspace")
	}
	visit := func(file string, entry fs.DirEntry, err error) error {
		name, _ := paths.Within(string(s.project), file)
		if _, inBase := s.base[name]; err != nil || inBase || entry.IsDir() || !s.allows(name) {
			return nil //nolint:nilerr // What cannot be read is left out, as it is elsewhere.
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return s.add(s.extra, name, info)
	}
	return doublestar.GlobWalk(os.DirFS(s.project.Path(prefix)), pattern, func(match string, _ fs.DirEntry) error {
		return filepath.WalkDir(s.project.Path(prefix+match), visit)
	}, doublestar.WithNoFollow())
}

func (s *survey) add(files map[string]source, name string, info fs.FileInfo) error {
	if _, known := files[name]; known || info.Mode().Type()&^fs.ModeSymlink != 0 {
		return nil
	}
	files[name] = source{mode: info.Mode(), modified: info.ModTime()}
	if s.bytes += info.Size(); s.bytes > maxProjectBytes {
		return errTooLarge(fmt.Sprintf("with %s it holds over %d GiB", name, maxProjectBytes>>30))
	}
	if len(s.base)+len(s.extra) > maxProjectFiles {
		return errTooLarge(fmt.Sprintf("it holds over %d files", maxProjectFiles))
	}
	return nil
}

// allows reports whether name may be copied.
func (s *survey) allows(name string) bool {
	skipped := func(dir string) bool { return strings.HasPrefix(name+"/", dir) }
	if change.CheckPath(name) != nil || slices.ContainsFunc(s.skip, skipped) {
		return false
	}
	blocked, known := s.blocked[path.Dir(name)]
	if !known {
		blocked = s.project.Obstacle(name) != ""
		s.blocked[path.Dir(name)] = blocked
	}
	return !blocked
}
