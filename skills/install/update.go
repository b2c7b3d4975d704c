package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/paths"
)

// Update brings some installed skills, or all if it gets no slug, level with their sources.
// A slug that it refuses stops them all; a skill that is [Edited] or has [Failed] does not.
func (s Store) Update(ctx context.Context, slugs []string, options Options) (Report, error) {
	return s.exclusively(ctx, func(scratch string) (Report, error) {
		dirs := s.installed(slugs)
		for _, slug := range slugs {
			if !slices.ContainsFunc(dirs, func(dir string) bool { return filepath.Base(dir) == slug }) {
				return Report{}, fmt.Errorf("nothing was updated: %w", s.whyNotInstalled(slug))
			}
		}
		updater := updater{Store: s, options: options, scratch: scratch, fetched: map[origin]*fetched{}, gained: map[origin][]string{}}
		report := Report{Skills: []Outcome{}}
		for _, dir := range dirs {
			outcome, err := updater.update(ctx, dir)
			if err != nil {
				outcome = Outcome{Slug: filepath.Base(dir), Status: Failed, Path: dir, Notes: []string{err.Error()}}
			}
			report.Skills = append(report.Skills, outcome)
		}
		report.New = updater.arrivals()
		return report, nil
	})
}

func (s Store) whyNotInstalled(slug string) error {
	if err := checkSlug(slug); err != nil {
		return err
	}
	if others := namesakes(s.Catalogue().List(), slug); len(others) > 0 {
		return fault.Invalid.Errorf(`%s has no source to update from: it was not put there by "squadls skill add"`, others[0])
	}
	return unknownSkill(slug)
}

// installed returns the folders that hold a record, and have one of the slugs if any is given.
func (s Store) installed(slugs []string) (dirs []string) {
	for _, root := range s.roots() {
		for _, entry := range entriesOf(root) {
			dir := filepath.Join(root, entry.Name())
			if entry.IsDir() && (len(slugs) == 0 || slices.Contains(slugs, entry.Name())) && exists(filepath.Join(dir, recordFile)) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// An updater fetches each repository once, however many skills came from it.
type updater struct {
	Store
	options Options
	scratch string
	fetched map[origin]*fetched
	gained  map[origin][]string // slugs
}

type fetched struct {
	snapshot
	err error
}

func (u *updater) update(ctx context.Context, dir string) (Outcome, error) {
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	root, slug := filepath.Dir(dir), filepath.Base(dir)
	old, err := readRecord(dir)
	if err != nil {
		return Outcome{}, err
	}
	from, err := u.fetchOnce(ctx, old.resolved(u.recordBase(root)))
	if err != nil {
		return Outcome{}, err
	}
	skill, ok := from.skillAt(old.Subpath)
	if !ok {
		return Outcome{}, fault.NotFound.Errorf("%s no longer holds a SKILL.md; if the skill has moved, add it again with --force", old.origin)
	}
	skill.slug = slug
	scratch, err := os.MkdirTemp(u.scratch, "")
	if err != nil {
		return Outcome{}, err
	}
	copier := copier{from: from, destination: paths.Real(root)}
	fresh, err := copier.prepare(ctx, skill, scratch, u.recordBase(root))
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := fresh.against(dir, u.options.Force)
	if err == nil && outcome.Status != UpToDate && outcome.Status != Edited {
		var trashed map[string]string
		trashed, err = u.replace(root, []string{fresh.dir})
		outcome.Trash = trashed[slug]
	}
	if err != nil {
		return outcome, err
	}
	return outcome, u.hear(dir, from.origin, old.Offered, fresh.record.Offered)
}

func (u *updater) fetchOnce(ctx context.Context, source origin) (*snapshot, error) {
	source.Subpath = ""
	result, ok := u.fetched[source]
	if !ok {
		result = &fetched{}
		result.snapshot, result.err = fetch(ctx, request{origin: source}, u.scratch, u.options.Env)
		u.fetched[source] = result
	}
	return &result.snapshot, result.err
}
