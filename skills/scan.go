package skills

import (
	"cmp"
	"crypto/sha256"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"squadls/internal/assist"
	"squadls/internal/fileuri"
	"squadls/internal/paths"
	"squadls/internal/watch"
	"squadls/skills/internal/skillmd"
)

const (
	workspaceScope = "workspace"
	userScope      = "user"

	// ownFolder is where, in a workspace, squadls puts new skills.
	ownFolder = ".squadls/skills"
)

// Places says where to look for skills. The paths are absolute; an empty one is passed over.
type Places struct {
	Home      string // squadls' own
	Workspace string
	UserHome  string
	Dirs      []string // skills.dirs
}

// Scan finds the skills in all the places. It reads only files that may have
// changed since previous, which may be nil, and returns previous itself if no
// skill has.
func Scan(tree *watch.Tree, places Places, previous *Catalogue) *Catalogue {
	f := newFinder(tree)
	search := func(base, scope string, folders ...string) {
		for _, folder := range folders {
			if base != "" {
				f.search(filepath.Join(base, folder), scope, false)
			}
		}
	}
	search(places.Workspace, workspaceScope, ownFolder, ".agents/skills", ".claude/skills", ".github/skills", ".squad/skills")
	for _, dir := range places.Dirs {
		scope := userScope
		_, inside := paths.Within(places.Workspace, dir)
		if _, leadsIn := paths.Within(paths.Real(places.Workspace), paths.Real(dir)); places.Workspace != "" && (inside || leadsIn) {
			scope = workspaceScope
		}
		search(dir, scope, ".")
	}
	search(places.Home, userScope, "skills")
	search(places.UserHome, userScope, ".agents/skills", ".claude/skills", ".io/skills")
	markOwn(f.sites, places.Workspace, ownFolder)
	markOwn(f.sites, places.Home, "skills")

	var known readings
	if previous != nil && previous.workspace == places.Workspace {
		known = *previous.readings.Load()
	}
	entries, read := readAll(f.sites, places.Workspace, known)
	catalogue := previous
	if previous == nil || previous.workspace != places.Workspace || !slices.Equal(previous.found, entries) {
		catalogue = newCatalogue(places, entries)
	}
	catalogue.readings.Store(&read)
	return catalogue
}

// markOwn marks the sites that lie below a folder, with no link that leads out on the way.
func markOwn(sites []site, base, folder string) {
	root := paths.Real(filepath.Join(base, folder)) + string(filepath.Separator)
	for i, s := range sites {
		sites[i].own = s.own || base != "" && strings.HasPrefix(s.place, root)
	}
}

// An entry is what is kept of a skill's files. It never changes, and lasts for
// as long as their bytes do.
type entry struct {
	Skill      // with the problems that its own files show
	path       string
	key        string // the slug, folded
	hidden     bool   // from models
	paged      bool   // too long for an agent to get at once
	namesData  bool   // Its text has DataVariable.
	references []skillmd.Reference
	agents     []Agent
	digest     [sha256.Size]byte
}

// readings holds, by path, how each site looked when its entry was last found true.
type readings map[string]*reading

type reading struct {
	site   site
	entry  *entry
	failed bool // Fixing a file's permissions does not change its stamp.
}

func (r *reading) holdsFor(s site) bool {
	same := func(a, b watch.Entry) bool {
		return a.Name == b.Name && a.Real == b.Real && a.Stamp == b.Stamp && b.Err == nil
	}
	return r != nil && !r.failed && r.site.scope == s.scope && r.site.own == s.own && same(r.site.file, s.file) && slices.EqualFunc(r.site.agents, s.agents, same)
}

func readAll(sites []site, workspace string, known readings) ([]*entry, readings) {
	all := make([]*reading, len(sites))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range sites {
		if all[i] = known[s.path]; !all[i].holdsFor(s) {
			group.Go(func() error {
				all[i] = readSite(s, workspace, all[i])
				return nil
			})
		}
	}
	_ = group.Wait() // A failure is part of its reading.
	entries, read := make([]*entry, len(all)), make(readings, len(all))
	for i, r := range all {
		entries[i], read[r.site.path] = r.entry, r
	}
	return entries, read
}

func readSite(s site, workspace string, last *reading) *reading {
	files := []source{{err: s.file.Err}}
	if !s.unopened {
		files[0] = readSource(s.path, s.scope, workspace)
	}
	for _, agent := range s.agents {
		files = append(files, readSource(filepath.Join(s.dir(), agentsFolder, agent.Name), s.scope, workspace))
	}
	r := &reading{site: s, failed: slices.ContainsFunc(files, func(f source) bool { return f.err != nil })}
	if digest := digestOf(files); last != nil && last.entry.digest == digest && last.entry.Scope == s.scope && last.entry.Removable == s.own {
		r.entry = last.entry
	} else {
		r.entry = newEntry(s, files[0], files[1:])
		r.entry.digest = digest
	}
	return r
}

func newEntry(s site, file source, agents []source) *entry {
	slug := filepath.Base(s.dir())
	e := &entry{path: s.path, key: fold(slug), Skill: Skill{Slug: slug, Name: slug, URI: fileuri.Path(s.path), Scope: s.scope, Removable: s.own}}
	if file.err != nil {
		e.Error = file.err.Error()
		e.Problems = []assist.Problem{wholeFile(assist.Error, "%s", e.Error)}
		return e
	}
	document := skillmd.Parse(file.text)
	e.Name, e.Description, e.hidden = cmp.Or(document.Name(), slug), document.Description(), document.Hidden()
	e.references, e.paged = document.References(), len(file.text) > pageSize
	e.namesData = strings.Contains(file.text, DataVariable)
	problems := document.Lint(s.path)
	if i := slices.IndexFunc(problems, func(p assist.Problem) bool { return p.Severity == assist.Error }); i >= 0 {
		e.Error = problems[i].Message
	}
	if strings.ContainsRune(file.text, '\ufffd') {
		at := strings.IndexRune(file.text, '\ufffd')
		problems = append(problems, assist.Hint.At(file.text, assist.Span{Start: at, End: at + len("\ufffd")}, "a character here was not valid UTF-8; type it again, and save the file as UTF-8"))
	}
	for _, file := range agents {
		agent, found := parseAgent(slug, file)
		if problems = append(problems, found...); agent.Instructions != "" {
			e.agents = append(e.agents, agent)
		}
	}
	e.Problems = sorted(problems)
	return e
}

// checked returns the skill with the problems that depend on other files too.
func (e *entry) checked() Skill {
	skill := e.Skill
	skill.Problems = sorted(e.Problems, skillmd.CheckReferences(filepath.Dir(e.path), e.references))
	return skill
}
