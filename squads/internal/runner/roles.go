package runner

import (
	"squadls/squads"
	"squadls/squads/internal/agent"
)

// A Role is the part that an agent plays in one run: what it is told, what it can do, and what ends the run.
type Role struct {
	prompt string                        // the file of its system prompt, in agent/prompts
	words  func(agent.Assignment) string // how it is given the request; nil if it gets a submission or entries instead
	access access
	memory memory
	// endsWith names a tool whose call ends its run, in place of a report in words.
	endsWith string

	works   bool // on the change: it is shown the project's files, and its report is held against the diff
	plans   bool // the change: it is shown the project's files too
	routes  bool // work to specialists
	asks    bool // the developer, and can wait
	manages bool // squadls itself, with the tools that people have
	streams bool // a person reads its words as they come
	resumes bool // its agent's conversation, from earlier runs
}

// The roles.
var (
	Lead         = &Role{prompt: "lead", words: agent.Assignment.Prompt, access: reads, memory: remembers, works: true, routes: true, asks: true, resumes: true}
	Specialist   = &Role{prompt: "specialist", words: agent.Assignment.Prompt, access: writes, memory: remembers, works: true, asks: true, resumes: true}
	Reviewer     = &Role{prompt: "reviewer", access: forks, memory: recalls, endsWith: reviewTool}
	Judge        = &Role{prompt: "judge", access: reads, endsWith: choiceTool}
	Orchestrator = &Role{prompt: "orchestrator", words: agent.Assignment.Question, access: confined, asks: true, manages: true, streams: true, resumes: true}
)

// WorkingRole returns the role in which an agent takes a change in hand.
func WorkingRole(a squads.Agent) *Role {
	if a.Lead {
		return Lead
	}
	return Specialist
}

// PlanningRole returns the role in which an agent has a plan approved. Its work goes on in the same conversation.
func PlanningRole(a squads.Agent) *Role {
	role := *WorkingRole(a)
	role.access, role.endsWith, role.plans, role.works, role.routes = reads, planTool, true, false, false
	return &role
}

// An access says what a role can do to the files of its folder.
type access int

const (
	reads    access = iota // it has only the tools that read
	forks                  // it is offered those, and a shell in a copy that is thrown away; a call of another is told why not
	confined               // it has all tools, in a folder that cannot be written
	writes
)

// A memory says what a role has of its squad's notes.
type memory int

const (
	forgets memory = iota
	recalls
	remembers
)

// OrchestratorAgent is who answers in a conversation.
var OrchestratorAgent = squads.Agent{Name: "Orchestrator", Tier: "high"}
