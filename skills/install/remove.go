package install

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"squadls/internal/fault"
)

// Remove moves a skill to the home's trash, from the workspace's folder if it is
// there and else from the home's. A skill that is a symlink is only unlinked.
func (s Store) Remove(ctx context.Context, slug string) (Report, error) {
	if err := checkSlug(slug); err != nil {
		return Report{}, err
	}
	return s.exclusively(ctx, func(string) (Report, error) {
		for _, root := range s.roots() {
			if dir, ok := ownSkill(root, slug); ok {
				return s.remove(root, dir)
			}
		}
		if others := namesakes(s.Catalogue().List(), slug); len(others) > 0 {
			return Report{}, fault.Invalid.Errorf("%s was not removed: it is outside squadls' own folders, and other programs may use it; to be rid of it, delete %s", slug, others[0])
		}
		return Report{}, unknownSkill(slug)
	})
}

func (s Store) remove(root, dir string) (_ Report, err error) {
	outcome := Outcome{Slug: filepath.Base(dir), Status: Removed, Path: dir}
	if target, notLink := os.Readlink(dir); notLink == nil {
		outcome.Notes = []string{"it was a link to " + target + ", which is untouched"}
		err = os.Remove(dir)
	} else {
		outcome.Trash, err = s.discard(root, dir)
	}
	if err != nil {
		return Report{}, fmt.Errorf("cannot remove %s: %w", outcome.Slug, err)
	}
	if others := namesakes(s.Catalogue().Usable(), outcome.Slug); len(others) > 0 {
		outcome.Notes = append(outcome.Notes, "agents still get the skill of that name in "+others[0])
	}
	return Report{Skills: []Outcome{outcome}}, nil
}

// ownSkill finds a skill in root, or nested below it, without passing through a symlink.
func ownSkill(root, slug string) (dir string, found bool) {
	if dir = filepath.Join(root, slug); skillFileIn(dir) != "" || isLink(dir) && !isFolder(dir) {
		return dir, true
	}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, _ error) error {
		dir = filepath.Join(root, name)
		switch {
		case name == ".":
			return nil
		case entry.Name() == slug && skillFileIn(dir) != "":
			found = true
			return fs.SkipAll
		case entry.IsDir() && ignored(entry.Name()):
			return fs.SkipDir
		}
		return nil // What cannot be read holds no skill.
	})
	return dir, found
}
