package runner

import (
	"context"
	"fmt"
	"strings"

	"squadls/internal/shorten"
	"squadls/skills"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/tools"
)

const (
	// Imported charters and routing tables run to pages.
	maxCharterBytes, maxRouteBytes = 6000, 6000
	// skillIndexTokens is what the names and descriptions of all skills may add to a prompt.
	skillIndexTokens = 3000
	// maxCustomAgents bounds those of skills that a lead is told of. It can route to any.
	maxCustomAgents = 30
)

// systemPrompt is what an agent knows before it hears of the task.
func (r Runner) systemPrompt(ctx context.Context, a Assignment, catalogue *skills.Catalogue, offered *tools.Registry) (_ string, err error) {
	roster, charter := r.Brief.Roster, a.Agent.Charter
	briefing := agent.Briefing{
		Member:      agent.Member{Name: a.Agent.Name, Role: a.Agent.Role, Charter: strings.ToValidUTF8(charter[:min(len(charter), maxCharterBytes)], "")},
		Personality: a.Agent.Personality, Check: a.Tooling.Check, Conventions: r.Folder.Opening.Conventions,
		Specialists: specialists(roster, catalogue), Routes: routes(roster),
	}
	if _, canRead := offered.Lookup(agent.SkillTool); canRead {
		briefing.Skills = catalogue.Index(skillIndexTokens)
	}
	if a.Role.memory != forgets {
		briefing.Decisions, briefing.History, err = r.Squads.Memory(ctx, roster.Slug, a.Agent.Name)
	}
	if a.Role.manages && err == nil {
		briefing.Project = r.Squads.Workspace
		briefing.Squads, err = describeSquads(ctx, r.Squads)
	}
	return briefing.Prompt(a.Role.prompt), err
}

func specialists(roster squads.Squad, catalogue *skills.Catalogue) (members []agent.Member) {
	for _, a := range roster.Agents {
		if a.IsSpecialist() {
			members = append(members, agent.Member{Name: a.Name, Role: a.Role, Charter: shorten.Sentence(a.Charter)})
		}
	}
	custom := catalogue.Agents()
	for _, a := range custom[:min(len(custom), maxCustomAgents)] {
		members = append(members, agent.Member{Name: a.Name, Role: "from the skill " + a.Skill, Charter: shorten.Sentence(a.Description)})
	}
	return members
}

func routes(roster squads.Squad) (hints []string) {
	room := maxRouteBytes
	for _, route := range roster.Routes {
		hint := shorten.Sentence(route.Work + " goes to " + route.Agent + ". " + route.Examples)
		if room -= len(hint); room >= 0 {
			hints = append(hints, hint)
		}
	}
	return hints
}

// describeSquads says whom the workspace can delegate to.
func describeSquads(ctx context.Context, registry squads.Registry) (described []string, err error) {
	all, err := registry.List(ctx)
	for _, squad := range all {
		if squad.ProjectPath != registry.Workspace {
			continue
		}
		var members []string
		for _, member := range squad.Agents {
			members = append(members, member.Name+" ("+member.Role+")")
		}
		described = append(described, fmt.Sprintf("%s: %s", squad.Slug, shorten.List(members)))
	}
	return described, err
}
