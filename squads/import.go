package squads

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/shorten"
	"squadls/squads/internal/store"
	"squadls/squads/internal/teamfile"
)

// teamFolder is where a project keeps a team that it shares through git.
const teamFolder = ".squad"

// Imported is a squad, and what an import did to it.
type Imported struct {
	Squad   Squad `json:"squad"`
	Agents  int   `json:"agents"`  // added
	Updated int   `json:"updated"` // agents whose entry in the team had changed
	Notes   int   `json:"notes"`   // decisions and history entries added
	// Kept names the agents of whom both sides changed the same thing, which stays as it is here.
	Kept []string `json:"kept,omitzero"`
}

// Import reads the team in dir, or in its .squad folder, as a squad of the
// workspace. If the workspace has a squad of that name, the two are merged.
func (r Registry) Import(ctx context.Context, dir string) (result Imported, err error) {
	if dir, err = r.folder(dir); err != nil {
		return result, err
	}
	if _, err := os.Stat(filepath.Join(dir, teamFolder)); err == nil {
		dir = filepath.Join(dir, teamFolder)
	}
	team, err := readTeam(dir, r.Workspace)
	if err != nil {
		return result, err
	}
	err = r.write(ctx, func(q store.Queries) error {
		all, err := store.Squads[Squad](ctx, q)
		if err != nil {
			return err
		}
		s := newSquad(team.Name, r.Workspace, all)
		if i := slices.IndexFunc(all, func(other Squad) bool { return r.owns(other) && other.Name == team.Name }); i >= 0 {
			s = all[i]
		} else if i := slices.IndexFunc(all, func(other Squad) bool { return r.owns(other) && other.keepsTeamIn(dir) && other.isTeam(team) }); i >= 0 {
			s = all[i]
		}
		result, err = s.merge(ctx, q, team, s.keepsTeamIn(dir))
		return err
	})
	return result, err
}

func (s Squad) keepsTeamIn(dir string) bool {
	return paths.Real(dir) == paths.Real(filepath.Join(s.ProjectPath, teamFolder))
}

func readTeam(dir, project string) (teamfile.Team, error) {
	team, err := teamfile.Read(dir)
	if err != nil {
		return team, err
	}
	if len(team.Members) > maxAgents {
		return team, fault.TooLarge.Errorf("%s has %d members, and the limit is %d", dir, len(team.Members), maxAgents)
	}
	team.Name = cmp.Or(shorten.Line(team.Name, maxTitleRunes), filepath.Base(project))
	named := map[string]bool{}
	for _, m := range team.Members {
		if !slices.Contains([]string{"high", "medium", "low"}, m.Tier) {
			return team, fault.Invalid.Errorf("%s/team.md gives %s the tier %q; use high, medium or low", dir, m.Name, m.Tier)
		}
		if named[strings.ToLower(m.Name)] {
			return team, fault.Invalid.Errorf("%s/team.md has two members named %s; rename one", dir, m.Name)
		}
		named[strings.ToLower(m.Name)] = true
	}
	return team, nil
}

// merge takes in what has changed in a team since the squad last met it, and saves the squad.
// inProject says that the team is the one in the project's own folder.
func (s *Squad) merge(ctx context.Context, q store.Queries, team teamfile.Team, inProject bool) (result Imported, err error) {
	for _, m := range team.Members {
		base, i := s.baselineOf(m.Name), s.index(m.Name)
		switch {
		case base.is(m), i >= 0 && digestOf(m) == digestOf(s.Agents[i].member()):
		case i < 0:
			result.Agents++
			s.Agents = append(s.Agents, Agent{Name: m.Name, Personality: personalityOf(m.Name)})
			s.adopt(len(s.Agents)-1, m)
		case base.is(s.Agents[i].member()):
			result.Updated++
			s.adopt(i, m)
		default:
			both, clash := base.combine(s.Agents[i].member(), m)
			if s.adopt(i, both); clash {
				result.Kept = append(result.Kept, m.Name)
			} else {
				result.Updated++
			}
		}
		s.share(m)
	}
	var routes []string
	for _, route := range team.Routes {
		if !slices.Contains(s.Routes, Route(route)) {
			s.Routes, routes = append(s.Routes, Route(route)), append(routes, keyOf(decisionLog, route))
		}
	}
	if err := s.save(ctx, q); err != nil {
		return result, err
	}
	result.Squad = *s
	notes, err := s.learn(ctx, q, team)
	result.Notes = len(notes)
	if keys := slices.Concat(routes, notes); err == nil && inProject && len(keys) > 0 {
		_, err = q.AddNote(ctx, store.NoteRow{Squad: s.Slug, Owner: importLog}, keys, false)
	}
	return result, err
}

// importLog owns the lists of the routes and entries that came from the project's folder.
// No agent has its name, since a name in a table has no space at its edge.
const importLog = " imported"

func keyOf[T teamfile.Route | teamfile.Entry](owner string, item T) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", owner, item)))
}

// adopt makes an agent what the team says of it.
func (s *Squad) adopt(i int, m teamfile.Member) {
	for other := range s.Agents {
		s.Agents[other].Lead = s.Agents[other].Lead && !m.Lead
	}
	a := &s.Agents[i]
	a.Role, a.Charter, a.Tier, a.Lead, a.QA, a.Housekeeping = m.Role, m.Charter, m.Tier, m.Lead, m.QA, m.Housekeeping
}

func (a Agent) member() teamfile.Member {
	return teamfile.Member{Name: a.Name, Role: a.Role, Charter: a.Charter, Tier: a.Tier, Lead: a.Lead, QA: a.QA, Housekeeping: a.Housekeeping}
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

// learn adds the notes that the squad lacks, and returns their keys.
func (s Squad) learn(ctx context.Context, q store.Queries, team teamfile.Team) (added []string, err error) {
	logs := map[string][]teamfile.Entry{decisionLog: team.Decisions}
	for _, m := range team.Members {
		if i := s.index(m.Name); i >= 0 {
			logs[s.Agents[i].Name] = m.History
		}
	}
	for owner, entries := range logs {
		day := "" // An entry with no date stays behind the one that it follows.
		for _, entry := range entries {
			row := note(entry).row(s.Slug, owner)
			day = cmp.Or(row.Day, day)
			row.Day = day
			isNew, err := q.AddNote(ctx, row, note(entry), false)
			if err != nil {
				return nil, err
			}
			if isNew {
				added = append(added, keyOf(owner, entry))
			}
		}
	}
	return added, nil
}
