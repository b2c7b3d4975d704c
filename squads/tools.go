package squads

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"squadls/squads/internal/analysis"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
	"squadls/tools"
)

type slugArgs struct {
	Slug string `json:"slug" jsonschema:"The squad."`
}

type agentArgs struct {
	Slug string `json:"slug" jsonschema:"The squad."`
	Name string `json:"character_name" jsonschema:"The agent, in any letter case."`
}

type createArgs struct {
	Slug        string `json:"slug" jsonschema:"Lower-case letters, digits and hyphens."`
	Name        string `json:"name" jsonschema:"What people call it."`
	ProjectPath string `json:"project_path" jsonschema:"The folder that it works on."`
	Universe    string `json:"universe,omitempty" jsonschema:"Where its agents' names come from: a-team, transformers, thundercats, gi-joe, aliens or ghostbusters."`
}

type analyzeArgs struct {
	ProjectPath string `json:"project_path" jsonschema:"The project's folder."`
}

type addAgentArgs struct {
	Slug    string `json:"slug" jsonschema:"The squad."`
	Role    string `json:"role_title" jsonschema:"Such as Backend Engineer."`
	Charter string `json:"charter" jsonschema:"What the agent owns, and how it should work."`
	Tier    string `json:"model_tier,omitempty" enum:"high,medium,low" jsonschema:"Picks its model from [models]. The default is medium."`
}

type setQAArgs struct {
	agentArgs
	IsQA bool `json:"is_qa"`
}

type logDecisionArgs struct {
	Slug     string `json:"slug" jsonschema:"The squad."`
	Decision string `json:"decision"`
	Context  string `json:"context,omitempty" jsonschema:"Why it was made."`
}

type recallArgs struct {
	Slug  string `json:"slug" jsonschema:"The squad."`
	Query string `json:"query,omitempty" jsonschema:"Words to find in all its decisions, however old."`
}

// Tools returns the tools with which a person shapes squads.
func (r Registry) Tools() []tools.Tool {
	reads := func(name, description string) tools.Spec {
		return tools.Spec{Name: name, Description: description, Effect: tools.Read}
	}
	writes := func(name, description string) tools.Spec {
		return tools.Spec{Name: name, Description: description, Effect: tools.Write}
	}
	return []tools.Tool{
		tools.Define(writes("squad_create", "Create an empty squad for a project."), func(ctx context.Context, a createArgs) (Squad, error) {
			return r.Create(ctx, a.Slug, a.Name, a.ProjectPath, a.Universe)
		}),
		tools.Define(writes("squad_delete", "Delete a squad. A copy goes to the trash."), func(ctx context.Context, a slugArgs) (string, error) {
			kept, err := r.delete(ctx, a.Slug)
			return fmt.Sprintf("Deleted squad %s. To bring it back, import %s", a.Slug, kept), err
		}),
		tools.Define(reads("squad_status", "List all squads, with their agents and warnings."), r.statusTool),
		tools.Define(reads("squad_agents", "List a squad's agents and warnings."), func(ctx context.Context, a slugArgs) (Squad, error) {
			return r.Get(ctx, a.Slug)
		}),
		tools.Define(reads("squad_analyze", "Report a project's languages, frameworks, test tools and CI, and suggest a roster and a check."), r.analyzeTool),
		tools.Define(writes("squad_add_agent", "Add an agent, who gets the next free name of the squad's universe."), func(ctx context.Context, a addAgentArgs) (Agent, error) {
			return r.addAgent(ctx, a.Slug, a.Role, a.Charter, a.Tier)
		}),
		tools.Define(writes("squad_remove_agent", "Remove an agent who is not working."), func(ctx context.Context, a agentArgs) (Squad, error) {
			return r.removeAgent(ctx, a.Slug, a.Name)
		}),
		tools.Define(writes("squad_reset_agent", "Clear an agent's error, and the conversation that ended in it."), r.resetTool),
		tools.Define(writes("squad_set_lead", "Make an agent the squad's one lead, who routes tasks and holds a veto."), r.setLeadTool),
		tools.Define(writes("squad_set_qa", "Give an agent QA's veto, or take it away."), r.setQATool),
		tools.Define(writes("squad_log_decision", "Record a decision that the squad's agents should follow from now on."), func(ctx context.Context, a logDecisionArgs) (string, error) {
			return "Recorded.", r.addNote(ctx, a.Slug, decisionLog, newNote("", "", a.Decision+"\n\n"+a.Context))
		}),
		tools.Define(reads("squad_recall", "Give a squad's project, roster, latest decisions and tasks."), func(ctx context.Context, a recallArgs) (recollection, error) {
			return r.recall(ctx, a.Slug, "", a.Query)
		}),
	}
}

func (r Registry) statusTool(ctx context.Context, _ struct{}) (tools.Result, error) {
	all, err := r.List(ctx)
	parts := make([]string, len(all))
	for i, s := range all {
		parts[i] = s.String()
	}
	text := cmp.Or(strings.Join(parts, "\n\n"), "There are no squads yet. Delegating makes one, and so does squad_create.")
	return tools.Result{Success: true, Text: text, Data: map[string][]Squad{"squads": all}}, err
}

func (r Registry) resetTool(ctx context.Context, a agentArgs) (string, error) {
	wasFailed, err := r.resetAgent(ctx, a.Slug, a.Name)
	if !wasFailed {
		return a.Name + " is not in error, so nothing was changed.", err
	}
	return a.Name + " is reset. Its charter and history are as they were.", err
}

func (r Registry) setLeadTool(ctx context.Context, a agentArgs) (Squad, error) {
	return r.changeAgent(ctx, a.Slug, a.Name, func(_ store.Queries, s *Squad, lead int) error {
		for i := range s.Agents {
			s.Agents[i].Lead = i == lead
		}
		s.Agents[lead].Housekeeping = false
		return nil
	})
}

func (r Registry) setQATool(ctx context.Context, a setQAArgs) (Squad, error) {
	return r.changeAgent(ctx, a.Slug, a.Name, func(_ store.Queries, s *Squad, i int) error {
		s.Agents[i].QA = a.IsQA
		return nil
	})
}

// advice is a report on a project, with the roster that would suit it.
type advice struct {
	analysis.Report
	Roster []suggestion `json:"roster"`
}

type suggestion struct {
	Role    string `json:"role"`
	Charter string `json:"charter"`
	Tier    string `json:"tier"`
	Lead    bool   `json:"lead"`
	QA      bool   `json:"qa"`
}

func (r Registry) analyzeTool(ctx context.Context, a analyzeArgs) (tools.Result, error) {
	dir, err := r.folder(a.ProjectPath)
	if err != nil {
		return tools.Result{}, err
	}
	found := advice{Report: analysis.Analyze(ctx, dir)}
	lines := []string{found.String(), "Suggested roster:"}
	for _, agent := range suggestRoster(found.Report) {
		found.Roster = append(found.Roster, suggestion{agent.Role, agent.Charter, agent.Tier, agent.Lead, agent.QA})
		lines = append(lines, "- "+strings.TrimSpace(agent.Role+" "+tasks.Mark(agent.Lead, agent.QA))+": "+agent.Charter)
	}
	return tools.Result{Success: true, Text: strings.Join(lines, "\n"), Data: found}, ctx.Err()
}
