package squads

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"squadls/internal/fault"
	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/shorten"
	"squadls/internal/trash"
	"squadls/squads/internal/store"
	"squadls/squads/internal/teamfile"
)

// A Registry is the squads of a home, seen from one workspace. Any number of
// processes may use it at once.
type Registry struct {
	Home, Workspace string
	// Task, if set, is the task in which notes are written and read.
	Task string
	// Open returns the home's database.
	Open func(context.Context) (*store.Store, error)
}

// ChangeFile returns a file that is written whenever a squad, or the status of an agent, changes.
func (r Registry) ChangeFile() string { return filepath.Join(r.Home, "run", "squads") }

// Notify tells all processes that a squad has changed.
func (r Registry) Notify() {
	err := os.MkdirAll(filepath.Dir(r.ChangeFile()), 0o700)
	if err := errors.Join(err, os.WriteFile(r.ChangeFile(), []byte(strconv.FormatInt(time.Now().UnixNano(), 10)), 0o600)); err != nil {
		slog.Warn("cannot announce a change to a squad", "error", err)
	}
}

// List returns the squads of all projects, oldest first.
func (r Registry) List(ctx context.Context) ([]Squad, error) {
	db, err := r.Open(ctx)
	if err != nil {
		return nil, err
	}
	all, err := store.Squads[Squad](ctx, db.Read())
	for i := range all {
		err = errors.Join(err, all[i].observe(ctx, db.Read()))
	}
	return all, err
}

// Get returns a squad by its slug, in any letter case.
func (r Registry) Get(ctx context.Context, slug string) (Squad, error) {
	s, _, err := r.read(ctx, slug)
	return s, err
}

func (r Registry) read(ctx context.Context, slug string) (Squad, store.Queries, error) {
	db, err := r.Open(ctx)
	if err != nil {
		return Squad{}, store.Queries{}, err
	}
	s, err := find(ctx, db.Read(), slug)
	return s, db.Read(), err
}

func find(ctx context.Context, q store.Queries, slug string) (Squad, error) {
	all, err := store.Squads[Squad](ctx, q)
	if err != nil {
		return Squad{}, err
	}
	var slugs []string
	for _, s := range all {
		if strings.EqualFold(s.Slug, strings.TrimSpace(slug)) {
			err := s.observe(ctx, q)
			return s, err
		}
		slugs = append(slugs, s.Slug)
	}
	return Squad{}, fault.NotFound.Errorf("there is no squad %q; the squads are: %s", slug, cmp.Or(strings.Join(slugs, ", "), "none yet"))
}

// write runs a transaction, and announces it.
func (r Registry) write(ctx context.Context, fn func(store.Queries) error) error {
	db, err := r.Open(ctx)
	if err == nil {
		err = db.Write(ctx, fn)
	}
	if err == nil {
		r.Notify()
	}
	return err
}

// change edits one squad, all or nothing.
func (r Registry) change(ctx context.Context, slug string, edit func(store.Queries, *Squad) error) (s Squad, err error) {
	err = r.write(ctx, func(q store.Queries) error {
		if s, err = find(ctx, q, slug); err != nil {
			return err
		}
		if err := edit(q, &s); err != nil {
			return err
		}
		return s.save(ctx, q)
	})
	return s, err
}

// save stores the squad, and brings what is derived from it up to date.
func (s *Squad) save(ctx context.Context, q store.Queries) error {
	return errors.Join(s.observe(ctx, q), q.PutSquad(ctx, s.Slug, s))
}

var validSlug = lazy.Regexp(`^[a-z0-9]+(-[a-z0-9]+)*$`)

const maxSlugBytes = 64

// Create makes an empty squad. The name defaults to the slug, the project to the
// workspace, and the universe to the least used.
func (r Registry) Create(ctx context.Context, slug, name, project, universe string) (s Squad, err error) {
	if !validSlug().MatchString(slug) || len(slug) > maxSlugBytes {
		return s, fault.Invalid.Errorf("%q cannot be a slug: use up to %d lower-case letters, digits and inner hyphens, such as %q", slug, maxSlugBytes, freeSlug(slug, nil))
	}
	if project, err = r.folder(project); err != nil {
		return s, err
	}
	err = r.write(ctx, func(q store.Queries) error {
		all, err := store.Squads[Squad](ctx, q)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(all, func(other Squad) bool { return other.Slug == slug }); i >= 0 {
			return fault.Conflict.Errorf("squad %s exists already, for %s; choose another slug", slug, all[i].ProjectPath)
		}
		u, err := chooseUniverse(universe, all)
		if err != nil {
			return err
		}
		s = Squad{Slug: slug, Name: cmp.Or(shorten.Line(name, maxTitleRunes), slug), ProjectPath: project, Universe: u.name}
		// An import finds its squad by name.
		if i := slices.IndexFunc(all, func(other Squad) bool { return other.ProjectPath == project && other.Name == s.Name }); i >= 0 {
			return fault.Conflict.Errorf("this project's squad %s is named %q already; choose another name", all[i].Slug, s.Name)
		}
		return s.save(ctx, q)
	})
	return s, err
}

// folder returns the real path of a folder that exists, given from the workspace.
func (r Registry) folder(path string) (string, error) {
	path = paths.From(r.Workspace, paths.Expand(path))
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fault.NotFound.Errorf("there is no folder %s", path)
	}
	return paths.Real(path), nil
}

// checkProject refuses a squad whose project has been moved or deleted.
func (s Squad) checkProject() error {
	if _, err := os.Stat(s.ProjectPath); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fault.NotFound.Errorf("the project of squad %s, %s, is gone. If it has moved, call squad_delete, which keeps a copy, "+
		`and run "squadls squad import" on that copy in the new place`, s.Slug, s.ProjectPath)
}

// delete removes a squad, and returns the folder that it can be imported from again.
func (r Registry) delete(ctx context.Context, slug string) (kept string, err error) {
	err = r.write(ctx, func(q store.Queries) error {
		s, err := find(ctx, q, slug)
		if err != nil {
			return err
		}
		unfinished, err := s.activeTasks(ctx, q)
		if err != nil {
			return err
		}
		if len(unfinished) > 0 {
			return fault.WrongState.Errorf("squad %s has unfinished tasks (%s); wait for them or cancel them first", s.Slug, idsOf(unfinished))
		}
		kept = r.trash(s.Slug)
		team, err := s.team(ctx, q)
		if err != nil {
			return err
		}
		if _, err := teamfile.Write(kept, r.trash(s.Slug+"-replaced"), team); err != nil {
			return err
		}
		return q.DeleteSquad(ctx, s.Slug)
	})
	return kept, err
}

func (r Registry) trash(name string) string {
	return trash.Place(r.Home, filepath.Join("squads", name))
}
