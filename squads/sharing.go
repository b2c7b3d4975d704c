package squads

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/fault"
	"squadls/squads/internal/store"
	"squadls/squads/internal/teamfile"
)

// teamFolder is where a project keeps a team that it shares through git.
const teamFolder = ".squad"

// Imported is a squad, and how much an import added to it.
type Imported struct {
	Squad  Squad `json:"squad"`
	Agents int   `json:"agents"`
	Notes  int   `json:"notes"` // decisions and history entries
}

// Import reads the team in dir, or in its .squad folder, as a squad of the
// workspace. If the workspace has a squad of that name, it gains what it lacks
// and keeps all that it has.
func (r Registry) Import(ctx context.Context, dir string) (result Imported, err error) {
	if dir, err = r.folder(dir); err != nil {
		return result, err
	}
	if _, err := os.Stat(filepath.Join(dir, teamFolder)); err == nil {
		dir = filepath.Join(dir, teamFolder)
	}
	team, err := teamfile.Read(dir)
	if err != nil {
		return result, err
	}
	if len(team.Members) > maxAgents {
		return result, fault.TooLarge.Errorf("%s has %d members, and the limit is %d", dir, len(team.Members), maxAgents)
	}
	name := cmp.Or(oneLine(team.Name, maxTitleRunes), filepath.Base(r.Workspace))
	err = r.write(ctx, func(q store.Queries) error {
		all, err := store.Squads[Squad](ctx, q)
		if err != nil {
			return err
		}
		s := newSquad(name, r.Workspace, all)
		if i := slices.IndexFunc(all, func(other Squad) bool { return r.owns(other) && other.Name == name }); i >= 0 {
			s = all[i]
		}
		result.Agents = s.enrol(team)
		if err := s.save(ctx, q); err != nil {
			return err
		}
		result.Squad = s
		result.Notes, err = s.learn(ctx, q, team)
		return err
	})
	return result, err
}

// enrol adds the members and routes that the squad lacks, and counts the members.
func (s *Squad) enrol(team teamfile.Team) (added int) {
	hasLead := slices.ContainsFunc(s.Agents, func(a Agent) bool { return a.Lead })
	for _, m := range team.Members {
		if s.index(m.Name) < 0 {
			added++
			s.Agents = append(s.Agents, Agent{
				Name: m.Name, Role: m.Role, Charter: m.Charter, Tier: cmp.Or(m.Tier, "medium"),
				Lead: m.Lead && !hasLead, QA: m.QA, Housekeeping: m.Housekeeping, Personality: personalityOf(m.Name),
			})
		}
	}
	for _, route := range team.Routes {
		if !slices.Contains(s.Routes, Route(route)) {
			s.Routes = append(s.Routes, Route(route))
		}
	}
	return added
}

// personalityOf gives a character of ours its voice back when a teammate imports it.
func personalityOf(name string) string {
	for _, u := range universes {
		if i := slices.IndexFunc(u.characters, func(c character) bool { return c.name == name }); i >= 0 {
			return u.characters[i].personality
		}
	}
	return ""
}

// learn adds the notes that the squad lacks, and counts them.
func (s Squad) learn(ctx context.Context, q store.Queries, team teamfile.Team) (added int, err error) {
	logs := map[string][]teamfile.Entry{decisionLog: team.Decisions}
	for _, m := range team.Members {
		logs[s.Agents[s.index(m.Name)].Name] = m.History
	}
	for owner, entries := range logs {
		for _, entry := range entries {
			isNew, err := note(entry).add(ctx, q, s.Slug, owner)
			if err != nil {
				return 0, err
			}
			if isNew {
				added++
			}
		}
	}
	return added, nil
}

// Exported says where a squad was written, and where the files that it replaced are.
type Exported struct {
	Folder   string   `json:"folder"`
	Replaced []string `json:"replaced"`
	Backup   string   `json:"backup,omitzero"`
}

// Export writes a squad to its project's .squad folder.
func (r Registry) Export(ctx context.Context, slug string) (Exported, error) {
	s, q, err := r.read(ctx, slug)
	if err != nil {
		return Exported{}, err
	}
	result, backup := Exported{Folder: filepath.Join(s.ProjectPath, teamFolder)}, r.trash(s.Slug+"-replaced")
	replaced, err := s.export(ctx, q, result.Folder, backup)
	if result.Replaced = append([]string{}, replaced...); len(replaced) > 0 {
		result.Backup = backup
	}
	return result, err
}

func (s Squad) export(ctx context.Context, q store.Queries, dir, backup string) (replaced []string, err error) {
	entriesOf := func(owner string) (entries []teamfile.Entry) {
		notes, readErr := store.Notes[note](ctx, q, s.Slug, owner, math.MaxInt32)
		err = errors.Join(err, readErr)
		for _, n := range slices.Backward(notes) {
			entries = append(entries, teamfile.Entry(n))
		}
		return entries
	}
	team := teamfile.Team{Name: s.Name, Decisions: entriesOf(decisionLog)}
	for _, a := range s.Agents {
		team.Members = append(team.Members, teamfile.Member{
			Name: a.Name, Role: a.Role, Charter: a.Charter, Tier: a.Tier,
			Lead: a.Lead, QA: a.QA, Housekeeping: a.Housekeeping, History: entriesOf(a.Name),
		})
	}
	for _, route := range s.Routes {
		team.Routes = append(team.Routes, teamfile.Route(route))
	}
	if err != nil {
		return nil, err
	}
	return teamfile.Write(dir, backup, team)
}
