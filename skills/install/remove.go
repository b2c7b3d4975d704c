package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/skills"
)

// Remove moves skills to the home's trash, or none if it refuses one. Each is named by the
// absolute path of its folder or SKILL.md, or by a slug, which means the skill in use.
// A skill that is a symlink is only unlinked.
func (s Store) Remove(ctx context.Context, names ...string) (Report, error) {
	return s.exclusively(ctx, func(string) (Report, error) {
		dirs, err := s.toRemove(names)
		if err != nil {
			return Report{}, err
		}
		var report Report
		for _, dir := range dirs {
			if exists(dir) { // It may have been named twice, or lain within another.
				report.Skills = append(report.Skills, s.remove(dir))
			}
		}
		usable := s.Catalogue().Usable()
		for i, skill := range report.Skills {
			if others := namesakes(usable, skill.Slug); len(others) > 0 && skill.Status == Removed {
				report.Skills[i].Notes = append(report.Skills[i].Notes, "agents still get the skill of that name in "+others[0])
			}
		}
		return report, nil
	})
}

func (s Store) toRemove(names []string) (dirs []string, _ error) {
	listed := s.Catalogue().List()
	for _, name := range names {
		dir, err := s.find(listed, name)
		if err != nil {
			return nil, fmt.Errorf("nothing was removed: %w", err)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

// find returns the folder of a skill that may be removed.
func (s Store) find(listed []skills.Skill, name string) (string, error) {
	isPath := filepath.IsAbs(name)
	if isPath && skills.IsSkillFile(name) {
		name = filepath.Dir(name)
	} else if err := checkSlug(name); !isPath && err != nil {
		return "", err
	}
	place := placeOf(name)
	i := slices.IndexFunc(listed, func(skill skills.Skill) bool {
		return skill.Slug == filepath.Base(name) && (!isPath || placeOf(folderOf(skill)) == place)
	})
	if i < 0 && !isPath {
		i = slices.IndexFunc(listed, func(skill skills.Skill) bool { return strings.EqualFold(skill.Slug, name) })
	}
	if i >= 0 && listed[i].Removable {
		return folderOf(listed[i]), nil
	}
	if i >= 0 {
		own := ""
		if j := slices.IndexFunc(listed, func(skill skills.Skill) bool { return skill.Slug == name && skill.Removable }); j >= 0 {
			own = "; to remove the other of that name, give its path, " + folderOf(listed[j])
		}
		return "", fault.Invalid.Errorf("%s is outside squadls' own folders, and other programs may use it; to be rid of it, delete %s%s", listed[i].Slug, folderOf(listed[i]), own)
	}
	// The list lacks a second link to a skill, and one that leads nowhere.
	for _, root := range s.roots() {
		dir := filepath.Join(root, filepath.Base(name))
		if isLink(dir) && (skillFileIn(dir) != "" || !isFolder(dir)) && (!isPath || placeOf(dir) == place) {
			return dir, nil
		}
	}
	return "", unknownSkill(name)
}

// placeOf resolves the links on the way to a folder, but not the folder if it is one itself.
func placeOf(dir string) string {
	dir = filepath.Clean(dir)
	return filepath.Join(paths.Real(filepath.Dir(dir)), filepath.Base(dir))
}

// rootOf returns the store's folder that holds dir.
func (s Store) rootOf(dir string) string {
	if _, inside := paths.Within(paths.Real(s.roots()[0]), placeOf(dir)); inside {
		return s.roots()[0]
	}
	return s.homeRoot()
}

func (s Store) remove(dir string) Outcome {
	outcome := Outcome{Slug: filepath.Base(dir), Status: Removed, Path: dir}
	target, err := os.Readlink(dir)
	if err == nil {
		outcome.Notes = []string{"it was a link to " + target + ", which is untouched"}
		err = os.Remove(dir)
	} else {
		outcome.Trash, err = s.discard(s.rootOf(dir), dir)
	}
	if err != nil {
		outcome.Status, outcome.Notes = Failed, []string{err.Error()}
	}
	return outcome
}
