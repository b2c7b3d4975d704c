package confine

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"squadls/internal/digest"
	"squadls/internal/paths"
)

// cacheFolders are the parts of a home that the tasks of one project share.
var cacheFolders = strings.Fields(`
	.cache Library/Caches go .npm .yarn/berry .bun/install/cache .local/share/pnpm .cargo/registry .cargo/git
	.m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .nuget/packages`)

const pnpmFolder = ".local/share/pnpm"

// caches are a project's own, so that what one repository puts there reaches neither another nor the user.
type caches struct {
	*os.Root
	inUse *flock.Flock
}

// cachesFolder holds a folder for each project: its caches in "home", and beside that what commands must not change.
func cachesFolder(home string) string { return filepath.Join(home, "task-caches") }

func (b Box) projectFolder() string {
	home, workspace := b.Policy.Places()
	return filepath.Join(cachesFolder(home), digest.Of(workspace)[:16])
}

func (b Box) openCaches() (*caches, error) {
	dir := b.projectFolder()
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	c := &caches{inUse: flock.New(dir + ".lock")}
	err := c.inUse.RLock()
	if err == nil {
		c.Root, err = openRoot(filepath.Join(dir, "home"))
	}
	if err != nil {
		return nil, errors.Join(err, c.inUse.Close())
	}
	_ = os.Chtimes(c.inUse.Path(), time.Now(), time.Now()) // It only orders the trimming.
	for _, e := range ecosystems {
		if e.usedIn(b.Dir) && paths.IsDue(filepath.Join(dir, "warmed-"+e.name), time.Hour) {
			for _, cache := range e.caches {
				c.warm(cache, cache.path(b))
			}
		}
	}
	return c, nil
}

func (c *caches) close() { _, _ = c.Close(), c.inUse.Close() }

// userCaches returns those that links in the project's caches lead to.
func (b Box) userCaches() (folders []string) {
	for _, e := range ecosystems {
		for _, cache := range e.caches {
			folders = append(folders, cache.path(b))
		}
	}
	return append(folders, gradleModules.path(b))
}

// gradleModules needs no links, since Gradle can read a second cache beneath its own.
var gradleModules = userCache{name: ".gradle/caches/modules-2", variable: "GRADLE_USER_HOME", rest: "caches/modules-2"}

// cacheLayers returns the variables that let tools read the user's caches where they are.
func (b Box) cacheLayers() []string {
	modules := gradleModules.path(b)
	if !paths.Exists(modules) || !b.Sandboxed() || b.homeFolder() == b.userHome() || !keepsDefault(b.Policy.Readable) {
		return nil
	}
	return []string{"GRADLE_RO_DEP_CACHE=" + filepath.Dir(modules)}
}

// warm gives the project's cache what it lacks of the user's: a link to each file that never
// changes, and a copy of the other small ones. Whatever is left out is downloaded again.
func (c *caches) warm(cache userCache, from string) {
	const maxCopyBytes, patience = 1 << 20, 20 * time.Second
	if !paths.Exists(from) || c.MkdirAll(cache.name, 0o700) != nil {
		return
	}
	deadline := time.Now().Add(patience)
	var fill func(parent *os.Root, name, from string)
	fill = func(parent *os.Root, name, from string) {
		dir, err := parent.OpenRoot(name)
		if err != nil || time.Now().After(deadline) {
			return
		}
		defer dir.Close()
		ours, _ := fs.ReadDir(dir.FS(), ".")
		had := map[string]bool{}
		for _, entry := range ours {
			if had[entry.Name()] = true; entry.Type()&fs.ModeSymlink != 0 && !paths.Exists(dir.Name(), entry.Name()) {
				_ = dir.Remove(entry.Name()) // The user has cleaned their cache.
			}
		}
		entries, _ := os.ReadDir(from)
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(from, entry.Name())
			switch {
			case entry.IsDir():
				_ = dir.Mkdir(name, 0o700)
				fill(dir, name, path)
			case had[name] || !entry.Type().IsRegular():
			case cache.fixed().MatchString(name) && !strings.Contains(name, "SNAPSHOT"):
				_ = dir.Symlink(path, name)
			default:
				if info, err := entry.Info(); err == nil && info.Size() <= maxCopyBytes {
					if content, err := os.ReadFile(path); err == nil {
						_ = create(dir, name, content)
					}
				}
			}
		}
	}
	fill(c.Root, cache.name, from)
}

// TrimCaches removes whole projects' caches, the longest unused first, until the rest fit in
// maxBytes. It leaves those that a command is using, and looks at most once an hour.
func TrimCaches(home string, maxBytes int64, remove func(dir string)) {
	type project struct {
		dir  string
		used time.Time
	}
	if !paths.Exists(cachesFolder(home)) || !paths.IsDue(filepath.Join(cachesFolder(home), "trimmed"), time.Hour) {
		return
	}
	var projects []project
	entries, _ := os.ReadDir(cachesFolder(home))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".lock") {
			projects = append(projects, project{filepath.Join(cachesFolder(home), strings.TrimSuffix(entry.Name(), ".lock")), info.ModTime()})
		}
	}
	slices.SortFunc(projects, func(a, b project) int { return cmp.Or(b.used.Compare(a.used), cmp.Compare(a.dir, b.dir)) })
	var kept int64
	for _, p := range projects {
		size, inUse := paths.Size(p.dir), flock.New(p.dir+".lock")
		if kept+size <= maxBytes {
			kept += size
		} else if free, _ := inUse.TryLock(); free {
			remove(p.dir)
			_ = inUse.Close()
		}
	}
}
