package tasks

import (
	"context"
	"strings"

	"squadls/skills"
	"squadls/squads/internal/agent"
	"squadls/tools"
)

// briefing is what the agent knows before it hears of the task.
func (c *conversation) briefing(ctx context.Context, catalogue *skills.Catalogue, offered *tools.Registry) (string, error) {
	// Imported charters and routing tables run to pages.
	const maxCharterBytes, maxRouteBytes = 6000, 6000
	briefing := agent.Briefing{
		Member: agent.Member{Name: c.Agent.Name, Role: c.Agent.Role, Charter: strings.ToValidUTF8(c.Agent.Charter[:min(len(c.Agent.Charter), maxCharterBytes)], "")},
		Duty:   c.Duty, Personality: c.Agent.Personality, Check: c.Site.Tooling.Check, Conventions: c.Site.Conventions,
	}
	for _, a := range c.terms.Roster.Agents {
		if a.IsSpecialist() {
			briefing.Specialists = append(briefing.Specialists, agent.Member{Name: a.Name, Role: a.Role, Charter: brief(a.Charter)})
		}
	}
	room := maxRouteBytes
	for _, route := range c.terms.Roster.Routes {
		hint := brief(route.Work + " goes to " + route.Agent + ". " + route.Examples)
		if room -= len(hint); room >= 0 {
			briefing.Routes = append(briefing.Routes, hint)
		}
	}
	briefing.Specialists = append(briefing.Specialists, guests(catalogue)...)
	if _, canRead := offered.Lookup(agent.SkillTool); canRead {
		briefing.Skills = catalogue.Index(skillIndexTokens)
	}
	var err error
	if c.Duty == agent.Orchestrator {
		briefing.Project = c.options.Workspace
		briefing.Squads, err = c.describeSquads(ctx)
		return briefing.Prompt(), err
	}
	briefing.Decisions, briefing.History, err = c.squads().Memory(ctx, c.terms.Roster.Slug, c.Agent.Name)
	return briefing.Prompt(), err
}

// assignment tells the agent what to do, and whatever it has not yet heard of
// the developer's wishes.
func (s stint) assignment(task record, catalogue *skills.Catalogue) string {
	if s.Submission != nil {
		submission := *s.Submission
		submission.Skills = mentionedSkills(catalogue, task.Request.Texts()...)
		return submission.Prompt()
	}
	assignment := agent.Assignment{Route: s.Route, Objections: s.Objections, Leads: s.Duty == agent.Lead}
	if heard := task.Briefed[s.Agent.Name]; heard < s.Run.Number {
		assignment.Request, assignment.Lost, assignment.SetupFailure = task.Request, s.Site.Lost, s.Site.Tooling.SetupFailure
		if assignment.Excess = task.Excess; heard > 0 {
			assignment.Request, assignment.Resumed = agent.Request{Revisions: task.Request.Revisions[heard-1:]}, true
		}
	}
	assignment.Skills = mentionedSkills(catalogue, assignment.Request.Texts()...)
	if s.Duty == agent.Orchestrator {
		return assignment.Question()
	}
	return assignment.Prompt()
}

func (r *record) noteBriefed(name string) {
	if r.Briefed == nil {
		r.Briefed = map[string]int{}
	}
	r.Briefed[name] = r.Run
}
