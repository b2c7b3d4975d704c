package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/internal/watch"
	"squadls/skills/internal/skillmd"
)

// maxFolders bounds the search below one root.
const maxFolders = 20_000

var errTooManyFolders = fmt.Errorf("the search stopped after %d folders, so skills may be missing; name a smaller folder", maxFolders)

// resourceFolders hold a skill's own files, and never another skill.
var resourceFolders = []string{"scripts", "references", "assets", PluginFolder}

// A site is where a skill is, or may be.
type site struct {
	path     string // of the SKILL.md, as it was reached
	place    string // see folder
	own      bool   // its folder is in one of squadls' own
	scope    string
	file     watch.Entry
	agents   []watch.Entry
	unopened bool // the folder could not be searched, for the reason in file.Err
}

func (s site) dir() string { return filepath.Dir(s.path) }

// A finder collects sites, shallow ones first, and each real file once.
type finder struct {
	tree  *watch.Tree
	seen  map[string]bool
	sites []site
}

type folder struct {
	watch.Entry
	path    string
	place   string // where it really is or, if it is a link, where that is; "" for a root
	last    bool   // what is below it is not searched
	inSkill bool
}

func newFinder(tree *watch.Tree) *finder {
	return &finder{tree: tree, seen: map[string]bool{}}
}

// search notes the skill in root and, unless it is wanted alone, those below.
func (f *finder) search(root, scope string, alone bool) {
	top := f.tree.Stat(root)
	if _, err := os.Lstat(root); err != nil || top.Err == nil && !top.Type.IsDir() {
		return // Most roots do not exist.
	}
	queue := []folder{{Entry: top, path: root, last: alone}}
	for i := 0; i < len(queue); i++ {
		if i == maxFolders {
			f.fail(queue[0], scope, errTooManyFolders)
			return
		}
		if dir := queue[i]; f.isNew(dir.Real) {
			queue = append(queue, f.visit(dir, scope)...)
		}
	}
}

// visit notes the skill in dir, if there is one, and returns the folders to search next.
func (f *finder) visit(dir folder, scope string) []folder {
	entries, err := f.tree.ReadDir(dir.Entry)
	if err != nil {
		if vanished := dir.Err == nil && errors.Is(err, fs.ErrNotExist); !vanished && !dir.inSkill {
			f.fail(dir, scope, unreadable(dir.path, err))
		}
		return nil
	}
	// Capitals sort first, so SKILL.md wins over skill.md.
	i := slices.IndexFunc(entries, func(e watch.Entry) bool { return IsSkillFile(e.Name) && !e.Type.IsDir() })
	isSkill := i >= 0
	if isSkill && f.isNew(entries[i].Real) {
		f.sites = append(f.sites, site{path: filepath.Join(dir.path, entries[i].Name), place: dir.place, scope: scope, file: entries[i], agents: f.agentFiles(entries)})
	}
	if dir.last {
		return nil
	}
	var plain, linked []folder // A folder is known by its own name sooner than by a link's.
	for _, e := range entries {
		if !e.Type.IsDir() && e.Err == nil || IsSkillFile(e.Name) || isJunk(e.Name) || isSkill && slices.Contains(resourceFolders, e.Name) {
			continue
		}
		child := folder{Entry: e, path: filepath.Join(dir.path, e.Name), place: filepath.Join(dir.Real, e.Name), inSkill: dir.inSkill || isSkill}
		if e.Real == child.place {
			plain = append(plain, child)
			continue
		}
		_, child.last = paths.Within(e.Real, dir.Real) // A link that leads up may be a skill, but the rest there is not ours.
		linked = append(linked, child)
	}
	return append(plain, linked...)
}

func (f *finder) agentFiles(skill []watch.Entry) []watch.Entry {
	i := slices.IndexFunc(skill, func(e watch.Entry) bool { return e.Name == agentsFolder && e.Type.IsDir() })
	if i < 0 {
		return nil
	}
	entries, err := f.tree.ReadDir(skill[i])
	if err != nil {
		return []watch.Entry{{Err: err}}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e watch.Entry) bool {
		return strings.HasPrefix(e.Name, ".") || !isAgentFile(e.Name)
	})
}

func (f *finder) fail(dir folder, scope string, err error) {
	f.sites = append(f.sites, site{path: filepath.Join(dir.path, skillmd.FileName), place: dir.place, scope: scope, file: watch.Entry{Err: err}, unopened: true})
}

func (f *finder) isNew(realPath string) bool {
	seen := f.seen[realPath]
	f.seen[realPath] = true
	return !seen
}

// isJunk reports whether a name is never part of a skill. Installs are staged under .squadls-*.
func isJunk(name string) bool {
	return name == ".git" || name == "node_modules" || name == "__pycache__" || strings.HasPrefix(name, ".squadls-")
}
