// Package squads keeps the lasting teams of agents that work on projects.
package squads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/tasks"
)

// A Squad is a team of agents for one project.
type Squad struct {
	Slug        string  `json:"slug"`
	Name        string  `json:"name"`
	ProjectPath string  `json:"projectPath"`
	Universe    string  `json:"universe"`
	Agents      []Agent `json:"agents"`
	Routes      []Route `json:"routes,omitzero"`
	// Shared holds a digest of each member as last imported or exported, by name.
	Shared   map[string]string `json:"shared,omitzero"`
	Warnings []tasks.Warning   `json:"warnings"`
}

// A Route hints to the lead who takes a kind of work.
type Route struct {
	Work     string `json:"work"`
	Agent    string `json:"agent"`
	Examples string `json:"examples,omitzero"`
}

// An Agent is a member of a squad.
type Agent struct {
	Name        string `json:"name"`
	Role        string `json:"role"`
	Charter     string `json:"charter"`
	Tier        string `json:"tier"` // high, medium or low
	Lead        bool   `json:"lead"`
	QA          bool   `json:"qa"`
	Status      string `json:"status"` // idle, working or error
	Personality string `json:"personality,omitzero"`
	// Housekeeping is set for a member of an imported team who takes no tasks.
	Housekeeping bool     `json:"housekeeping,omitzero"`
	Failure      *Failure `json:"failure,omitzero"`
}

// A Failure is how an agent's last conversation ended, if it ended badly.
type Failure struct {
	Task    string `json:"task"`
	Message string `json:"message"`
}

// IsSpecialist reports whether work can be routed to this agent.
func (a Agent) IsSpecialist() bool { return !a.Lead && !a.Housekeeping }

func (a Agent) String() string {
	text := fmt.Sprintf("%s, %s, %s tier, %s", strings.TrimSpace(a.Name+" "+tasks.Mark(a.Lead, a.QA)), a.Role, a.Tier, a.Status)
	if a.Status == "error" {
		text += fmt.Sprintf(" (in task %s: %s)", a.Failure.Task, shorten.Line(a.Failure.Message, 200))
	}
	return text
}

func (s Squad) String() string {
	lines := []string{fmt.Sprintf("Squad %s (%s, %s) works on %s", s.Slug, s.Name, s.Universe, s.ProjectPath)}
	for _, a := range s.Agents {
		lines = append(lines, "- "+a.String())
	}
	for _, warning := range s.Warnings {
		lines = append(lines, "⚠️ "+warning.Message)
	}
	return strings.Join(lines, "\n")
}

// HoldsVeto reports whether a change needs this agent's approval.
func (a Agent) HoldsVeto() bool { return a.Lead || a.QA }

// Agent finds a member by name, in any letter case.
func (s Squad) Agent(name string) (Agent, error) {
	if i := s.index(name); i >= 0 {
		return s.Agents[i], nil
	}
	var roster []string
	for _, agent := range s.Agents {
		roster = append(roster, agent.Name+" ("+agent.Role+")")
	}
	return Agent{}, fault.NotFound.Errorf("squad %s has no agent named %q; it has %s", s.Slug, name, cmp.Or(strings.Join(roster, ", "), "none yet"))
}

func (s Squad) index(name string) int {
	return slices.IndexFunc(s.Agents, func(a Agent) bool { return strings.EqualFold(a.Name, strings.TrimSpace(name)) })
}

// Starter returns who takes a task that names nobody: the lead, or else the
// first agent who is not QA. The squad must have a specialist.
func (s Squad) Starter() Agent {
	if i := slices.IndexFunc(s.Agents, func(a Agent) bool { return a.Lead }); i >= 0 {
		return s.Agents[i]
	}
	if i := slices.IndexFunc(s.Agents, func(a Agent) bool { return a.IsSpecialist() && !a.QA }); i >= 0 {
		return s.Agents[i]
	}
	return s.Agents[slices.IndexFunc(s.Agents, Agent.IsSpecialist)]
}

// Reviewers returns who judges a change: every veto holder, even one who wrote
// part of it, and up to peers others who did not.
func (s Squad) Reviewers(authors []string, peers int) []Agent {
	var reviewers []Agent
	for _, agent := range s.Agents {
		switch {
		case agent.HoldsVeto():
			reviewers = append(reviewers, agent)
		case peers > 0 && agent.IsSpecialist() && !slices.Contains(authors, agent.Name):
			reviewers = append(reviewers, agent)
			peers--
		}
	}
	return reviewers
}
