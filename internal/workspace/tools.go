package workspace

import (
	"context"
	"encoding/json"
	"slices"

	"squadls/internal/config"
	"squadls/internal/wiki/wikitools"
	"squadls/skills"
	"squadls/skills/install"
	"squadls/tools"
)

// toolSets says who gets which tools.
type toolSets struct {
	// forTasks is what a specialist gets. Leads and reviewers get its read-only part.
	forTasks *tools.Registry
	// all adds the tools that manage squadls itself.
	all *tools.Registry
}

func (w *Workspace) assembleTools() (sets toolSets, err error) {
	if sets.forTasks, err = w.options.Tools.With(slices.Concat(skills.Tools(w.Skills), wikitools.ReadTools(w.WikiSource()))...); err != nil {
		return sets, err
	}
	sets.all, err = sets.forTasks.With(slices.Concat(
		wikitools.WriteTools(w.WikiSource()),
		w.tasks.Squads().Tools(),
		w.tasks.Tools(),
		install.Tools(w.SkillStore),
		[]tools.Tool{config.UpdateTool(w.ConfigPlaces())},
	)...)
	return sets, err
}

// Tools lists the tools that a person can call.
func (w *Workspace) Tools() ([]tools.Info, error) {
	sets, err := w.tools()
	if err != nil {
		return nil, err
	}
	return sets.all.List(), nil
}

// CallTool calls a tool for a person.
func (w *Workspace) CallTool(ctx context.Context, name string, arguments json.RawMessage) tools.Result {
	sets, err := w.tools()
	if err != nil {
		return tools.Result{Text: err.Error()}
	}
	// Without the config, there is no knowing which variables hold keys.
	if info, _ := sets.all.Lookup(name); info.Effect == tools.Execute && w.Config().Err != nil {
		return tools.Result{Text: w.Config().Err.Error()}
	}
	return sets.all.Call(ctx, tools.Caller{Dir: w.root, Env: w.CommandEnv()}, name, arguments)
}
