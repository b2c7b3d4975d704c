// Package squads keeps the lasting teams of agents that work on projects.
package squads

import (
	"slices"
	"strings"

	"squadls/internal/fault"
)

// A Squad is a team of agents for one project.
type Squad struct {
	Slug        string  `json:"slug"`
	Name        string  `json:"name"`
	ProjectPath string  `json:"projectPath"`
	Universe    string  `json:"universe"`
	Agents      []Agent `json:"agents"`
}

// An Agent is a member of a squad.
type Agent struct {
	Name    string `json:"name"`
	Role    string `json:"role"`
	Charter string `json:"charter"`
	Tier    string `json:"tier"` // high, medium or low
	Lead    bool   `json:"lead"`
	QA      bool   `json:"qa"`
}

// HoldsVeto reports whether a change needs this agent's approval.
func (a Agent) HoldsVeto() bool { return a.Lead || a.QA }

// Agent finds a member by name, in any letter case.
func (s Squad) Agent(name string) (Agent, error) {
	var roster []string
	for _, agent := range s.Agents {
		if strings.EqualFold(agent.Name, strings.TrimSpace(name)) {
			return agent, nil
		}
		roster = append(roster, agent.Name+" ("+agent.Role+")")
	}
	return Agent{}, fault.NotFound.Errorf("squad %s has no agent named %q; it has %s", s.Slug, name, strings.Join(roster, ", "))
}

// Starter returns who takes a task that names nobody: the lead, or else the
// first agent who is not QA. The squad must not be empty.
func (s Squad) Starter() Agent {
	if i := slices.IndexFunc(s.Agents, func(a Agent) bool { return a.Lead }); i >= 0 {
		return s.Agents[i]
	}
	return s.Agents[max(0, slices.IndexFunc(s.Agents, func(a Agent) bool { return !a.QA }))]
}

// Reviewers returns who judges a change: every veto holder, even one who wrote
// part of it, and up to peers others who did not.
func (s Squad) Reviewers(authors []string, peers int) []Agent {
	var reviewers []Agent
	for _, agent := range s.Agents {
		switch {
		case agent.HoldsVeto():
			reviewers = append(reviewers, agent)
		case peers > 0 && !slices.Contains(authors, agent.Name):
			reviewers = append(reviewers, agent)
			peers--
		}
	}
	return reviewers
}
