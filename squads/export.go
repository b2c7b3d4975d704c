package squads

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/internal/store"
	"squadls/squads/internal/teamfile"
)

// Exported says where a squad was written, and where the files that it replaced are.
type Exported struct {
	Folder   string   `json:"folder"`
	Replaced []string `json:"replaced"`
	Backup   string   `json:"backup,omitzero"`
}

// Export writes a squad to its project's .squad folder. If that holds the same
// team, what teammates have put there is taken in first.
func (r Registry) Export(ctx context.Context, slug string) (result Exported, err error) {
	_, err = r.change(ctx, slug, func(q store.Queries, s *Squad) error {
		if err := s.checkProject(); err != nil {
			return err
		}
		result.Folder = filepath.Join(s.ProjectPath, teamFolder)
		if _, inside := paths.Within(s.ProjectPath, paths.Real(result.Folder)); !inside {
			return fault.Invalid.Errorf("%s is a link that leads out of the project, so nothing was written; make it a folder", result.Folder)
		}
		// A team that cannot be read is replaced, and so goes to the backup.
		if team, err := readTeam(result.Folder, s.ProjectPath); err == nil && team.Name == s.Name {
			if _, err := s.merge(ctx, q, team); err != nil {
				return err
			}
		}
		backup := r.trash(s.Slug + "-replaced")
		replaced, err := s.export(ctx, q, result.Folder, backup)
		if result.Replaced = append([]string{}, replaced...); len(replaced) > 0 {
			result.Backup = backup
		}
		for _, a := range s.Agents {
			s.share(a.member())
		}
		return err
	})
	return result, err
}

func (s Squad) export(ctx context.Context, q store.Queries, dir, backup string) (replaced []string, err error) {
	entriesOf := func(owner string) (entries []teamfile.Entry) {
		notes, readErr := store.Notes[note](ctx, q, s.Slug, owner, "", math.MaxInt32)
		err = errors.Join(err, readErr)
		for _, n := range slices.Backward(notes) {
			entries = append(entries, teamfile.Entry(n))
		}
		return entries
	}
	team := teamfile.Team{Name: s.Name, Decisions: entriesOf(decisionLog)}
	for _, a := range s.Agents {
		m := a.member()
		m.History = entriesOf(a.Name)
		team.Members = append(team.Members, m)
	}
	for _, route := range s.Routes {
		team.Routes = append(team.Routes, teamfile.Route(route))
	}
	if err != nil {
		return nil, err
	}
	return teamfile.Write(dir, backup, team)
}
