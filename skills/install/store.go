// Package install finds skills in a registry, and adds, updates and removes
// them in squadls' own two folders. Nothing that a source holds is ever run.
package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/skills"
)

// A Store is the skills folders of a home and of a workspace. Any number of
// processes may use the same ones at once.
type Store struct {
	Home, Workspace string
	RegistryURL     string
	// Catalogue returns a fresh scan of all the skills that the workspace sees.
	Catalogue func() *skills.Catalogue
}

// Options steer [Store.Add] and [Store.Update].
type Options struct {
	Project bool     // add to the workspace, not the home
	Force   bool     // replace local edits, or a skill from another source
	Skills  []string // the ones to add, by slug, name or path; if empty, the source's usual ones
	Ref     string   // the branch, tag or commit to add, which updates then follow
	Dir     string   // where a relative source starts; the workspace if empty
	Env     []string // the whole environment for git
}

// A Report says what became of each skill.
type Report struct {
	Skills []Outcome `json:"skills"`
	Notes  []string  `json:"notes,omitempty"` // about the source as a whole
	New    []Arrival `json:"new,omitempty"`
}

// An Outcome is what became of one skill.
type Outcome struct {
	Slug   string   `json:"slug"`
	Status Status   `json:"status"`
	Path   string   `json:"path"` // its folder
	Ref    string   `json:"ref,omitempty"`
	Commit string   `json:"commit,omitempty"`
	Trash  string   `json:"trash,omitempty"` // where the folder that was at Path is now
	Notes  []string `json:"notes,omitempty"`
}

// A Status is an outcome in a word or two.
type Status string

// With Edited and Failed, a skill was left as it was, though it may be out of date.
const (
	Installed Status = "installed"
	Updated   Status = "updated"
	UpToDate  Status = "up to date"
	Removed   Status = "removed"
	Edited    Status = "has local edits"
	Failed    Status = "failed"
)

// String returns the report as text for a model.
func (r Report) String() string {
	var lines []string
	for _, skill := range r.Skills {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", skill.Slug, skill.Status, skill.Path))
		if skill.Trash != "" {
			lines = append(lines, "  the old files are in "+skill.Trash)
		}
		for _, note := range skill.Notes {
			lines = append(lines, "  "+note)
		}
	}
	for _, arrival := range r.New {
		lines = append(lines, arrival.String())
	}
	return strings.Join(append(lines, r.Notes...), "\n")
}

func (s Store) homeRoot() string    { return filepath.Join(s.Home, "skills") }
func (s Store) projectRoot() string { return filepath.Join(s.Workspace, ".squadls", "skills") }

// roots returns the store's folders, the one whose skills win first. They are
// the same one when the workspace is the user's home folder.
func (s Store) roots() []string {
	if s.Workspace == "" || samePlace(s.projectRoot(), s.homeRoot()) {
		return []string{s.homeRoot()}
	}
	return []string{s.projectRoot(), s.homeRoot()}
}

func samePlace(a, b string) bool { return paths.Real(a) == paths.Real(b) }

const maxLockWait = 10 * time.Minute

// exclusively runs work with an empty scratch folder, once no other process is
// changing the store and whatever an interrupted one left has been dealt with.
func (s Store) exclusively(ctx context.Context, work func(scratch string) (Report, error)) (Report, error) {
	if err := os.MkdirAll(s.Home, 0o700); err != nil {
		return Report{}, err
	}
	waiting, cancel := context.WithTimeoutCause(ctx, maxLockWait, errors.New("another squadls is still changing skills; try again when it ends"))
	defer cancel()
	lock := flock.New(filepath.Join(s.Home, "skills.lock"))
	if _, err := lock.TryLockContext(waiting, 20*time.Millisecond); err != nil {
		if waiting.Err() != nil {
			return Report{}, context.Cause(waiting)
		}
		return Report{}, err
	}
	defer lock.Close()

	scratch := filepath.Join(s.Home, ownPrefix+"download")
	if err := errors.Join(s.finishInterrupted(), os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(scratch)
	return work(scratch)
}

// namesakes returns the folders of all skills with this slug, the one in use first.
func namesakes(all []skills.Skill, slug string) (dirs []string) {
	for _, skill := range all {
		if strings.EqualFold(skill.Slug, slug) {
			dirs = append(dirs, folderOf(skill))
		}
	}
	return dirs
}

func folderOf(skill skills.Skill) string { return filepath.Dir(string(skill.URI)) }

// checkSlug refuses what is not the name of one folder. It is looser than the
// spec, since a skill that was made by hand can have any name.
func checkSlug(slug string) error {
	if !filepath.IsLocal(slug) || slug == "." || strings.ContainsAny(slug, `/\`) || strings.HasPrefix(slug, ownPrefix) {
		return fault.Invalid.Errorf(`%q is not a skill's slug (see "squadls skill list")`, slug)
	}
	return nil
}

func unknownSkill(slug string) error {
	return fault.NotFound.Errorf(`there is no skill %q (see "squadls skill list")`, slug)
}
