package skills

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/shorten"
	"squadls/skills/internal/skillmd"
)

const (
	agentsFolder = "agents"
	agentSuffix  = ".agent.md"
)

// An Agent is a specialist that a skill brings, in agents/NAME.agent.md.
type Agent struct {
	Name         string
	Description  string
	Instructions string
	Skill        string // the slug
}

// Agents returns the agents of the skills that models may use. Names are unique
// in any letter case: one that is taken gets its skill's slug in front.
func (c *Catalogue) Agents() []Agent {
	var agents []Agent
	taken := map[string]bool{}
	for _, e := range c.visible() {
		for _, agent := range e.agents {
			agent.Instructions = withFolders(agent.Instructions, filepath.Dir(e.path), c.dataFolder(true))
			qualified := e.Slug + "-" + agent.Name
			if taken[fold(agent.Name)] {
				agent.Name = qualified
			}
			for n := 2; taken[fold(agent.Name)]; n++ {
				agent.Name = fmt.Sprintf("%s-%d", qualified, n)
			}
			taken[fold(agent.Name)] = true
			agents = append(agents, agent)
		}
	}
	return agents
}

// parseAgent returns an agent, which has no instructions if it cannot be used,
// and problems to show on its skill.
func parseAgent(slug string, file source) (Agent, []assist.Problem) {
	if file.err != nil {
		return Agent{}, []assist.Problem{wholeFile(assist.Warning, "an agent is not loaded: %v", file.err)}
	}
	name := filepath.Base(file.path)
	document := skillmd.Parse(file.text)
	agent := Agent{
		Name:         skillmd.OneLine(cmp.Or(document.Value("name"), name[:len(name)-len(agentSuffix)])),
		Description:  shorten.Line(document.Description(), skillmd.MaxDescription),
		Instructions: strings.TrimSpace(document.Body()),
		Skill:        slug,
	}
	var problems []assist.Problem
	for _, problem := range document.LintSyntax() {
		problems = append(problems, wholeFile(assist.Warning, "%s/%s:%d: %s", agentsFolder, name, problem.Line, problem.Message))
	}
	if agent.Instructions == "" {
		problems = append(problems, wholeFile(assist.Warning, "%s/%s is not loaded: it has no instructions; write them below its frontmatter", agentsFolder, name))
	}
	return agent, problems
}

func isAgentFile(path string) bool { return strings.HasSuffix(strings.ToLower(path), agentSuffix) }
