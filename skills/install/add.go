package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/paths"
)

// Add installs the skills of a source: a git URL, owner/repo, owner/repo@skill,
// owner/repo/path, the URL of a tree or blob, or a local path. It installs all
// of them or none.
func (s Store) Add(ctx context.Context, source string, options Options) (Report, error) {
	wanted, err := s.request(source, options)
	if err != nil {
		return Report{}, err
	}
	root := s.homeRoot()
	if options.Project {
		root = s.projectRoot()
	}
	return s.exclusively(ctx, func(scratch string) (Report, error) {
		report, copies, err := s.plan(ctx, wanted, root, scratch, options)
		if err != nil {
			return Report{}, fmt.Errorf("nothing was installed from %s: %w", wanted, err)
		}
		trashed, err := s.replace(root, copies)
		if err != nil {
			return Report{}, err
		}
		usable := s.Catalogue().Usable()
		for i := range report.Skills {
			skill := &report.Skills[i]
			skill.Trash = trashed[skill.Slug]
			if inUse := namesakes(usable, skill.Slug); len(inUse) > 0 && !samePlace(inUse[0], skill.Path) {
				skill.Notes = append(skill.Notes, "shadowed here: agents get "+inUse[0]+" instead")
			}
		}
		return report, nil
	})
}

func (s Store) request(source string, options Options) (request, error) {
	wanted, err := parseSource(source, cmp.Or(options.Dir, s.Workspace))
	wanted.skills = append(wanted.skills, options.Skills...)
	if err != nil || options.Ref == "" {
		return wanted, err
	}
	wanted.origin, err = wanted.at(options.Ref)
	return wanted, err
}

// plan fetches and checks a source without touching root. It returns the
// folders in scratch that are to move there.
func (s Store) plan(ctx context.Context, wanted request, root, scratch string, options Options) (report Report, copies []string, err error) {
	from, err := fetch(ctx, wanted, scratch, options.Env)
	if err != nil {
		return report, nil, err
	}
	found, notes, err := from.choose(ctx, wanted.skills)
	if err != nil {
		return report, nil, err
	}
	report.Notes = notes
	copier := copier{from: &from, destination: paths.Real(root)}
	var refusals []error
	for _, skill := range found {
		target := filepath.Join(root, skill.slug)
		if samePlace(skill.dir, target) {
			report.Skills = append(report.Skills, Outcome{
				Slug: skill.slug, Status: UpToDate, Path: target, Notes: []string{"the source is the installed folder itself"},
			})
			continue
		}
		fresh, err := copier.prepare(ctx, skill, scratch, s.recordBase(root))
		if err != nil {
			return report, nil, err
		}
		outcome, err := fresh.against(target, options.Force)
		if outcome.Status == Edited {
			err = fault.Conflict.Errorf("%s has local edits: %s", target, outcome.Notes[0])
		}
		if err != nil {
			refusals = append(refusals, err)
		} else if outcome.Status != UpToDate {
			copies = append(copies, fresh.dir)
		}
		report.Skills = append(report.Skills, outcome)
	}
	return report, copies, errors.Join(append(refusals, ctx.Err())...)
}

// against decides what putting the copy at target would mean.
func (c prepared) against(target string, force bool) (Outcome, error) {
	const remedy = "--force replaces it, and keeps the old files in the trash"
	outcome := Outcome{Slug: filepath.Base(target), Status: Installed, Path: target, Ref: c.record.Ref, Commit: c.record.Commit, Notes: c.notes}
	if !exists(target) {
		return outcome, nil
	}
	old, err := readRecord(target)
	if err != nil || isLink(target) || !old.sameSkill(c.record.origin) {
		switch {
		case force:
			return outcome, nil
		case err != nil || isLink(target):
			return outcome, fault.Conflict.Errorf("%s exists, and squadls has no record of installing it (%s)", target, remedy)
		}
		return outcome, fault.Conflict.Errorf("%s is already installed from %s (%s)", outcome.Slug, old.origin, remedy)
	}
	edits, err := old.edits(target)
	if err != nil {
		return outcome, err
	}
	switch {
	case force && len(edits) > 0:
		outcome.Status = Updated
	case old.sameVersion(c.record):
		outcome.Status, outcome.Commit, outcome.Notes = UpToDate, old.Commit, nil
		if len(edits) > 0 {
			outcome.Notes = []string{"your local edits to " + some(edits) + " are kept"}
		}
	case len(edits) > 0:
		outcome.Status, outcome.Ref, outcome.Commit = Edited, old.Ref, old.Commit
		outcome.Notes = slices.Insert(outcome.Notes, 0, fmt.Sprintf("a new version would overwrite %s (%s)", some(edits), remedy))
	default:
		outcome.Status = Updated
	}
	if outcome.Status == Updated && old.Ref != "" && c.record.Ref == "" {
		outcome.Notes = append(outcome.Notes, "it is no longer pinned to "+old.Ref)
	}
	return outcome, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
