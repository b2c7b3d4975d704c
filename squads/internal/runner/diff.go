package runner

import (
	"context"
	"strings"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/settings"
	"squadls/tools"
)

const diffTool = "read_diff"

type diffArgs struct {
	Path   string `json:"path,omitempty" jsonschema:"A changed file, or a folder. Leave it out to list the changed files."`
	Offset int    `json:"offset,omitempty" jsonschema:"Where the last result said that it goes on."`
}

// diffTool shows a reviewer what its submission had no room for. The files alone would not show what was removed.
func (r Runner) diffTool(a Assignment, c *conversation) tools.Tool {
	return tools.Define(tools.Spec{
		Name:        diffTool,
		Description: "Read a part of the diff that you were not shown.",
		Effect:      tools.Read,
	}, func(_ context.Context, args diffArgs) (string, error) {
		now, err := r.Folder.Settings()
		if err != nil {
			return "", err
		}
		return a.Submission.Diff.Page(args.Path, args.Offset, agent.PageRoom(window(now, a.Agent.Tier, c)), now.Policy.Redact)
	})
}

// window returns the tokens that an agent's model can hold.
func window(now settings.Snapshot, tier string, c *conversation) int {
	model, _ := now.Model(tier) // Asking it will say what is wrong.
	return c.messages.Window(model.Provider.ContextWindow)
}

// DiffOf returns a change as agents are shown it.
func DiffOf(files []change.File) agent.Diff {
	changed := make([]agent.ChangedFile, len(files))
	for i, f := range files {
		added, removed := f.Lines()
		changed[i] = agent.ChangedFile{
			Path: change.Name(f.Path), Status: f.Status(), Added: added, Removed: removed, Binary: f.Binary(),
			Patch: strings.ReplaceAll(change.Patch(files[i:i+1]), "\x00", "␀"), Content: f.Before.Data,
		}
		if f.Status() == "added" {
			changed[i].Content = f.After.Data
		}
	}
	return agent.NewDiff(changed)
}
