package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc"

	"squadls/internal/fault"
	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
	"squadls/squads/internal/toolchain"
)

// Past these limits a folder is more likely a whole disk than a project.
const (
	maxProjectFiles = 500_000
	maxProjectBytes = 10 << 30
	maxSurveyTime   = time.Minute
)

// A survey lists the files of one of the user's folders, by their paths from its top.
type survey struct {
	project  change.Folder
	base     []mirror.File          // sorted
	extra    map[string]mirror.File // ignored files that are to be copied
	ignored  []string               // as in [toolchain.Project]
	withheld []string               // protected files that git does not ignore
	bytes    int64

	emptyRepository string // the git directory with which to list a folder that is not in git
	protected       func(name string) bool
	skip            []string        // folders to leave out, each ending in a slash
	blocked         map[string]bool // whether a folder cannot be copied, as it lies beyond a symlink
}

func errTooLarge(reason string) error {
	return fault.TooLarge.Errorf("%s; open the project's own folder, or name what it does not need in .gitignore", reason)
}

func (c Checkout) newSurvey(top string, src Source, protected func(name string) bool) *survey {
	s := &survey{project: change.Folder(top), extra: map[string]mirror.File{}, emptyRepository: c.GitDir(), protected: protected, blocked: map[string]bool{}}
	for _, dir := range []string{c.root(), paths.Real(src.Skip)} {
		_, holdsWorkspace := paths.Within(dir, paths.Real(src.Workspace))
		if name, inside := paths.Within(top, dir); inside && !holdsWorkspace {
			s.skip = append(s.skip, name+"/")
		}
	}
	return s
}

// survey lists the project, and works out its plan.
func (c *Checkout) survey(ctx context.Context, p project, src Source) (*survey, error) {
	s := c.newSurvey(p.top, src, func(name string) bool { return c.protects(src.Protected, name) })
	if err := s.list(ctx, p.objects != ""); err != nil {
		return nil, err
	}
	c.Saved = fingerprint(s.base)
	for _, name := range src.Include {
		if err := s.include(c.prefix() + name); err != nil {
			return nil, err
		}
	}
	for name, data := range src.Buffers {
		s.addBuffer(filepath.Join(p.workspace, name), data)
	}
	if err := s.addIncluded(); err != nil {
		return nil, err
	}
	for _, pattern := range src.Copy {
		if err := s.addNamed(c.prefix(), pattern); err != nil {
			return nil, fmt.Errorf("tasks.copy %q: %w", pattern, err)
		}
	}
	project := s.describe(p.workspace, src.Env)
	if c.Plan = toolchain.Detect(project); src.Check != nil {
		c.Plan.Guard(project, *src.Check)
	}
	return s, s.addNeeded(c.Plan.Needs.Ignored)
}

func (s *survey) describe(dir string, env []string) toolchain.Project {
	return toolchain.Project{Top: string(s.project), Dir: dir, Files: namesOf(s.base), Ignored: s.ignored, Included: slices.Sorted(maps.Keys(s.extra)), Env: env}
}

func namesOf(files []mirror.File) []string {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	return names
}

// list finds the base, and what is ignored.
func (s *survey) list(ctx context.Context, inGit bool) error {
	ctx, cancel := context.WithTimeoutCause(ctx, maxSurveyTime, errTooLarge("listing its files took over a minute"))
	defer cancel()
	err := s.addRepository(ctx, "", inGit)
	slices.SortFunc(s.base, func(a, b mirror.File) int { return strings.Compare(a.Name, b.Name) })
	slices.Sort(s.ignored)
	return err
}

// addRepository adds the files under prefix that git tracks or would offer to,
// and those of the repositories nested there.
func (s *survey) addRepository(ctx context.Context, prefix string, inGit bool) error {
	dir := s.project.Path(prefix)
	lister := git.In(dir)
	switch {
	case !inGit:
		lister = lister.Env("GIT_DIR="+s.emptyRepository, "GIT_WORK_TREE="+dir)
	case holds(s.project, prefix+".", ".git"):
		lister = lister.Env("GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+dir)
	}
	names, ignored, err := s.listRepository(ctx, lister, prefix)
	switch {
	case err != nil && inGit && prefix != "":
		return s.addRepository(ctx, prefix, false)
	case err != nil:
		return err
	}
	s.ignored, s.base = append(s.ignored, ignored...), slices.Grow(s.base, len(names))
	for i, stamp := range mirror.Stat(string(s.project), names) {
		switch name := names[i]; {
		case isFile(stamp):
			s.base = append(s.base, mirror.File{Name: name, Stamp: stamp})
			err = s.count(name, stamp)
		case stamp.Mode.IsDir() && holds(s.project, name, ".git"):
			err = s.addRepository(ctx, name+"/", true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) listRepository(ctx context.Context, lister git.Runner, prefix string) (names, ignored []string, err error) {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	for _, pattern := range junk {
		args = append(args, "--exclude="+pattern)
	}
	var ignoredErr error
	var listing conc.WaitGroup
	listing.Go(func() {
		ignored, ignoredErr = lister.Records(ctx, append(slices.Clip(args), "--ignored", "--directory")...)
	})
	records, err := lister.Records(ctx, append(slices.Clip(args), "-t", "--cached")...)
	names = make([]string, 0, len(records))
	for _, record := range records {
		name, untracked := prefix+strings.TrimSuffix(record[2:], "/"), record[0] == '?'
		switch {
		case !s.allows(name) || untracked && isCargoOutput(s.project, name):
		case untracked && s.protected(name):
			s.withheld = append(s.withheld, name)
		default:
			names = append(names, name)
		}
	}
	listing.Wait()
	for i := range ignored {
		ignored[i] = prefix + ignored[i]
	}
	ignored = slices.DeleteFunc(ignored, func(name string) bool { return !s.allows(strings.TrimSuffix(name, "/")) })
	return slices.Compact(names), ignored, errors.Join(err, ignoredErr) // A file with a conflict is listed once for each side.
}

// isFile is true of a link too.
func isFile(stamp mirror.Stamp) bool {
	return stamp != mirror.Stamp{} && stamp.Mode.Type()&^fs.ModeSymlink == 0
}

func (s *survey) stat(name string) mirror.Stamp {
	return mirror.Stat(string(s.project), []string{name})[0]
}

// find returns the place of a file in the base, or where it would go.
func (s *survey) find(name string) (int, bool) {
	return slices.BinarySearchFunc(s.base, name, func(f mirror.File, name string) int { return strings.Compare(f.Name, name) })
}

// include adds a file whatever git says of it, if it is there.
func (s *survey) include(name string) error {
	i, known := s.find(name)
	if stamp := s.stat(name); !known && isFile(stamp) && s.allows(name) && !s.protected(name) {
		s.base = slices.Insert(s.base, i, mirror.File{Name: name, Stamp: stamp})
		return s.count(name, stamp)
	}
	return nil
}

// addBuffer lays unsaved data over the file that saving would write.
func (s *survey) addBuffer(file string, data []byte) {
	name, inside := paths.Within(string(s.project), paths.Real(file))
	i, tracked := s.find(name)
	if !inside || !s.allows(name) || !tracked && s.protected(name) {
		return
	}
	unsaved := mirror.File{Name: name, Stamp: mirror.Stamp{Mode: 0o666}, Unsaved: append([]byte{}, data...)}
	if info, err := os.Lstat(s.project.Path(name)); err == nil {
		unsaved.Stamp.Mode = info.Mode()
	}
	switch {
	case !unsaved.Stamp.Mode.IsRegular():
	case tracked:
		s.base[i] = unsaved
	default:
		s.base = slices.Insert(s.base, i, unsaved)
	}
}

// count holds the files to the limits.
func (s *survey) count(name string, stamp mirror.Stamp) error {
	if s.bytes += stamp.Size; s.bytes > maxProjectBytes {
		return errTooLarge(fmt.Sprintf("with %s it holds over %d GiB", name, maxProjectBytes>>30))
	}
	if len(s.base)+len(s.extra) > maxProjectFiles {
		return errTooLarge(fmt.Sprintf("it holds over %d files", maxProjectFiles))
	}
	return nil
}

// allows reports whether name may be copied.
func (s *survey) allows(name string) bool {
	dir, base := path.Split(name)
	blocked, known := s.blocked[dir]
	if !known {
		skipped := func(folder string) bool { return strings.HasPrefix(dir, folder) }
		blocked = change.CheckPath(dir+"file") != nil || slices.ContainsFunc(s.skip, skipped) || s.project.Obstacle(name) != ""
		s.blocked[dir] = blocked
	}
	return !blocked && change.CheckPath(base) == nil && (len(s.skip) == 0 || !slices.Contains(s.skip, name+"/"))
}
