// Package skills finds, checks and serves Agent Skills: folders with a SKILL.md,
// whose instructions an agent loads when a task calls for them.
package skills

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/internal/shorten"
	"squadls/skills/internal/skillmd"
)

// A Catalogue is the skills that one [Scan] found. It is safe for concurrent use.
type Catalogue struct {
	home      string
	workspace string
	found     []*entry          // in order of precedence
	usable    []*entry          // the workspace's first, then by slug
	bySlug    map[string]*entry // the usable ones, by folded slug
	// readings saves the next scan work, and is the only part that changes.
	readings atomic.Pointer[readings]
}

// A Skill is what a list shows of one skill.
type Skill struct {
	Slug        string           `json:"slug"` // the folder's name
	Name        string           `json:"name"`
	Description string           `json:"description"`
	URI         fileuri.Path     `json:"uri"`   // of SKILL.md
	Scope       string           `json:"scope"` // workspace or user
	Problems    []assist.Problem `json:"problems"`
	// Removable says that skill_remove takes it.
	Removable bool `json:"removable"`
	// ShadowedBy is the SKILL.md with the same slug that is used instead, if any is.
	ShadowedBy fileuri.Path `json:"shadowedBy,omitzero"`
	// Error is why the skill cannot be used, if it cannot.
	Error string `json:"error,omitzero"`
}

// A Detail is a skill with its content.
type Detail struct {
	Skill
	Body  string   `json:"body"`
	Files []string `json:"files"` // relative to the skill's folder, with slashes
}

func newCatalogue(places Places, found []*entry) *Catalogue {
	c := &Catalogue{home: places.Home, workspace: places.Workspace, found: found, bySlug: make(map[string]*entry, len(found))}
	for _, e := range found {
		if e.Error == "" && c.bySlug[e.key] == nil {
			c.bySlug[e.key] = e
			c.usable = append(c.usable, e)
		}
	}
	slices.SortFunc(c.usable, func(a, b *entry) int {
		return cmp.Or(strings.Compare(b.Scope, a.Scope), strings.Compare(a.key, b.key)) // "workspace" > "user"
	})
	return c
}

// List returns the usable skills, and then those that are shadowed or cannot be
// loaded. It looks at the disk to see whether their links hold.
func (c *Catalogue) List() []Skill {
	list := make([]Skill, 0, len(c.found))
	for _, e := range c.usable {
		list = append(list, e.checked())
	}
	for _, e := range c.found {
		winner := c.bySlug[e.key]
		if winner == e {
			continue
		}
		skill := e.checked()
		if e.Error == "" {
			skill.ShadowedBy = winner.URI
			shadowed := wholeFile(assist.Warning, "this skill is not used, because %s has the same slug and comes first; rename one of the folders", winner.path)
			skill.Problems = slices.Insert(skill.Problems, 0, shadowed)
		}
		list = append(list, skill)
	}
	return list
}

// Usable returns the skills that load and are not shadowed, without touching
// the disk, so their problems lack broken links.
func (c *Catalogue) Usable() []Skill {
	list := make([]Skill, len(c.usable))
	for i, e := range c.usable {
		list[i] = e.Skill
	}
	return list
}

// Read returns the skill with this slug, or else this name. One that cannot be
// used is returned too, with the reason in its Error.
func (c *Catalogue) Read(slug string) (Detail, error) {
	e := c.lookup(slug)
	if e == nil {
		return Detail{}, notFound(slug, c.usable, `see "squadls skill list"`)
	}
	file := readSource(e.path, e.Scope, c.workspace)
	if file.err != nil && e.Error == "" {
		return Detail{}, file.err
	}
	files, _ := resources(filepath.Dir(e.path))
	return Detail{Skill: e.checked(), Body: skillmd.Parse(file.text).Body(), Files: files}, nil
}

// Load returns a skill as an agent in a task gets it: the instructions, and the names of its files.
func (c *Catalogue) Load(slug string) (string, error) {
	e := c.lookup(slug)
	if e == nil {
		return "", notFound(slug, c.usable, `see "squadls skill list"`)
	}
	if e.Error != "" {
		return "", e.unusable()
	}
	return instructions(readSource(e.path, e.Scope, c.workspace), 1, c.dataFolder(true))
}

// Describe returns the description in a SKILL.md, or "" if that cannot be read.
func Describe(path string) string {
	text, _ := readText(path, os.Stat, os.Open)
	return skillmd.Parse(text).Description()
}

func (c *Catalogue) lookup(slug string) *entry {
	key := fold(strings.TrimPrefix(strings.TrimSpace(slug), "$"))
	if e := c.bySlug[key]; e != nil {
		return e
	}
	if i := slices.IndexFunc(c.found, func(e *entry) bool { return e.key == key }); i >= 0 {
		return c.found[i]
	}
	if i := slices.IndexFunc(c.usable, func(e *entry) bool { return fold(e.Name) == key }); i >= 0 {
		return c.usable[i]
	}
	return nil
}

// visible returns the skills that models may pick by themselves.
func (c *Catalogue) visible() []*entry {
	return slices.DeleteFunc(slices.Clone(c.usable), func(e *entry) bool { return e.hidden })
}

func (e *entry) unusable() error {
	return fault.Invalid.Errorf("the skill %s cannot be used: %s", e.Slug, e.Error)
}

func notFound(slug string, among []*entry, nextStep string) error {
	var slugs []string
	for _, e := range among {
		slugs = append(slugs, e.Slug)
	}
	slug = shorten.Line(slug, 100)
	if meant, found := assist.Nearest(slug, slugs); found {
		nextStep = fmt.Sprintf("did you mean %q?", meant)
	}
	return fault.NotFound.Errorf("there is no skill %q; %s", slug, nextStep)
}

// fold makes names equal that differ in letter case or in how accents are stored.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }
