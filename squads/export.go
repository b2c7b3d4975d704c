package squads

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/internal/store"
	"squadls/squads/internal/teamfile"
)

// Exported says where a squad was written, and where the files that it changed are kept as they were.
type Exported struct {
	Folder   string   `json:"folder"`
	Replaced []string `json:"replaced"`
	Backup   string   `json:"backup,omitzero"`
}

// Export edits a squad into its project's .squad folder.
// What teammates have put there is taken in first.
func (r Registry) Export(ctx context.Context, slug string) (result Exported, err error) {
	_, err = r.change(ctx, slug, func(q store.Queries, s *Squad) error {
		if err := s.checkProject(); err != nil {
			return err
		}
		result.Folder = filepath.Join(s.ProjectPath, teamFolder)
		if _, inside := paths.Within(s.ProjectPath, paths.Real(result.Folder)); !inside {
			return fault.Invalid.Errorf("%s is a link that leads out of the project, so nothing was written; make it a folder", result.Folder)
		}
		written, err := readTeam(result.Folder, s.ProjectPath)
		if err != nil && fault.KindOf(err) != fault.NotFound && !errors.Is(err, teamfile.ErrNoMembers) {
			return fmt.Errorf("nothing was written: %w", err)
		}
		isWritten := err == nil
		if isWritten {
			if err := s.takeIn(ctx, q, written); err != nil {
				return err
			}
		}
		team, err := s.team(ctx, q)
		if err == nil && isWritten {
			err = s.leaveOutImported(ctx, q, &team)
		}
		if err != nil {
			return err
		}
		backup := r.trash(s.Slug + "-replaced")
		replaced, err := teamfile.Write(result.Folder, backup, team)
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

// isTeam knows the squad's own team by its title or, since people reword that, by a member whom they have shared.
func (s Squad) isTeam(written teamfile.Team) bool {
	return written.Name == s.Name || slices.ContainsFunc(written.Members, func(m teamfile.Member) bool { return s.baselineOf(m.Name).is(m) })
}

// takeIn merges the project's team, unless an export would then undo what others wrote.
func (s *Squad) takeIn(ctx context.Context, q store.Queries, written teamfile.Team) error {
	if !s.isTeam(written) {
		return fault.Conflict.Errorf(`nothing was written: %s holds another team, %q; use it with "squadls squad import", or move that folder away`, teamFolder, written.Name)
	}
	merged, err := s.merge(ctx, q, written, true)
	if err == nil && len(merged.Kept) > 0 {
		return fault.Conflict.Errorf(`nothing was written: %s changed both here and in %s; to replace what is there, run "squadls squad import", which keeps yours, and export again`,
			strings.Join(merged.Kept, ", "), teamFolder)
	}
	return err
}

func (s Squad) team(ctx context.Context, q store.Queries) (team teamfile.Team, err error) {
	entriesOf := func(owner string) (entries []teamfile.Entry) {
		notes, readErr := store.Notes[note](ctx, q, s.Slug, owner, "", math.MaxInt32)
		err = errors.Join(err, readErr)
		seen := map[note]bool{} // Several tasks may have made the same note.
		for _, n := range slices.Backward(notes) {
			if !seen[n] {
				seen[n], entries = true, append(entries, teamfile.Entry(n))
			}
		}
		return entries
	}
	team = teamfile.Team{Name: s.Name, Decisions: entriesOf(decisionLog)}
	for _, a := range s.Agents {
		m := a.member()
		m.History = entriesOf(a.Name)
		team.Members = append(team.Members, m)
	}
	for _, route := range s.Routes {
		team.Routes = append(team.Routes, teamfile.Route(route))
	}
	return team, err
}

// leaveOutImported drops what came from the project's folder. Either it is still
// there, or someone has reworded, archived or deleted it, and it must not come back.
func (s Squad) leaveOutImported(ctx context.Context, q store.Queries, team *teamfile.Team) error {
	lists, err := store.Notes[[]string](ctx, q, s.Slug, importLog, "", math.MaxInt32)
	imported := map[string]bool{}
	for _, key := range slices.Concat(lists...) {
		imported[key] = true
	}
	ownEntries := func(owner string, entries []teamfile.Entry) []teamfile.Entry {
		return slices.DeleteFunc(entries, func(e teamfile.Entry) bool { return imported[keyOf(owner, e)] })
	}
	team.Name, team.Decisions = "", ownEntries(decisionLog, team.Decisions)
	team.Routes = slices.DeleteFunc(team.Routes, func(r teamfile.Route) bool { return imported[keyOf(decisionLog, r)] })
	for i, m := range team.Members {
		team.Members[i].History = ownEntries(m.Name, m.History)
	}
	return err
}
