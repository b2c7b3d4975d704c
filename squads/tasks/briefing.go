package tasks

import (
	"squadls/skills"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/tools"
)

// briefing is what the agent knows before it hears of the task.
func (s stint) briefing(roster squads.Squad, catalogue *skills.Catalogue, offered *tools.Registry) agent.Briefing {
	describe := func(a squads.Agent) agent.Member { return agent.Member{Name: a.Name, Role: a.Role, Charter: a.Charter} }
	briefing := agent.Briefing{Member: describe(s.Agent), Duty: s.Duty, Check: s.Site.Tooling.Check, Conventions: s.Site.Conventions}
	for _, member := range roster.Agents {
		if !member.Lead {
			briefing.Specialists = append(briefing.Specialists, describe(member))
		}
	}
	briefing.Specialists = append(briefing.Specialists, guests(catalogue)...)
	if _, canRead := offered.Lookup(skillTool); canRead {
		briefing.Skills = catalogue.Index(skillIndexTokens)
	}
	return briefing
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
		if heard > 0 {
			assignment.Request, assignment.Resumed = agent.Request{Revisions: task.Request.Revisions[heard-1:]}, true
		}
	}
	assignment.Skills = mentionedSkills(catalogue, assignment.Request.Texts()...)
	return assignment.Prompt()
}

func (r *record) noteBriefed(name string) {
	if r.Briefed == nil {
		r.Briefed = map[string]int{}
	}
	r.Briefed[name] = r.Run
}
