package runner

import (
	"strings"

	"squadls/internal/fault"
	"squadls/skills"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/store"
)

// A Brief is what the agents of a task go by. Only the developer's messages change it.
type Brief struct {
	// Roster is the squad as it stood at delegation, which fixes who holds a veto.
	Roster  squads.Squad  `json:"roster"`
	Starter squads.Agent  `json:"starter"`
	Request agent.Request `json:"request"`
	// Plans is set if the developer is to approve a plan first.
	Plans bool `json:"plans,omitzero"`
	// Taken is set if the developer has just chosen another candidate, whose work needs only to be checked and reviewed.
	Taken bool `json:"taken,omitzero"`
	// ByModel is set if a model wrote the instruction, and not the user.
	ByModel bool `json:"byModel,omitzero"`
	// ToolNames, if not nil, narrows the tools that agents get.
	ToolNames   []string    `json:"toolNames,omitzero"`
	ClientTools ClientTools `json:"clientTools,omitzero"`
}

// usersWords returns the parts of the request that the user wrote.
func (b Brief) usersWords() []string {
	if b.ByModel {
		return b.Request.Texts()[1:]
	}
	return b.Request.Texts()
}

// BriefField holds a task's brief.
const BriefField store.Field[Brief] = "brief"

// Member finds an agent of the squad or, failing that, a custom agent of a skill.
func (b Brief) Member(catalogue func() *skills.Catalogue, name string) (squads.Agent, error) {
	found, err := b.Roster.Agent(name)
	if found.Housekeeping {
		return found, fault.Invalid.Errorf("%s has a housekeeping role, and takes no tasks; choose another agent", found.Name)
	}
	if err == nil {
		return found, nil
	}
	for _, custom := range catalogue().Agents() {
		if strings.EqualFold(custom.Name, strings.TrimSpace(name)) {
			charter := custom.Instructions + "\n\nYou come with the skill " + custom.Skill + "."
			return squads.Agent{Name: custom.Name, Role: "guest specialist", Charter: charter, Tier: "medium"}, nil
		}
	}
	return found, err
}
