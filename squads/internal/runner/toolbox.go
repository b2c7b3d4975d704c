package runner

import (
	"context"
	"slices"

	"squadls/squads/settings"
	"squadls/tools"
	"squadls/tools/builtin"
)

// keptTools are those of a role that toolNames cannot take away.
var keptTools = []string{routeTool, planTool, choiceTool, reviewTool, diffTool, waitTool, askTool}

// WorkspaceTools returns the tools of the workspace that a role starts from.
func (r *Role) WorkspaceTools(ctx context.Context, now settings.Snapshot) (*tools.Registry, error) {
	if r.manages {
		return now.AllTools(ctx)
	}
	return now.TaskTools(ctx)
}

// ownTools are those that a run has beyond the workspace's.
type ownTools struct {
	ofRole   []tools.Tool
	ofClient func() ([]tools.Tool, error)
	jobs     builtin.Jobs
	// routeFailure is why a specialist that was routed to could not go on. It ends
	// the task, and is not for the lead to retry.
	routeFailure error
}

func (r Runner) ownTools(a Assignment, c *conversation, pauses *pauser) *ownTools {
	own := &ownTools{ofClient: func() ([]tools.Tool, error) { return r.Brief.ClientTools.define(pauses) }}
	own.ofRole = append(own.ofRole, r.attachmentTool(a, c), own.jobs.Tool())
	if a.Role.asks {
		own.ofRole = append(own.ofRole, pauses.waitTool(), pauses.askTool())
	}
	if a.Submission != nil {
		own.ofRole = append(own.ofRole, r.diffTool(a, c), verdictTool(a, c))
	}
	if a.Entries != nil {
		own.ofRole = append(own.ofRole, chooseTool(a.Entries))
	}
	if a.Role.plans {
		own.ofRole = append(own.ofRole, r.planTool(pauses))
	}
	if a.Role.routes {
		own.ofRole = append(own.ofRole, r.routeTool(a, c, &own.routeFailure))
	}
	for _, tool := range r.Squads.AgentTools(r.Brief.Roster.Slug, a.Agent.Name) {
		if a.Role.memory == remembers || a.Role.memory == recalls && tool.Spec().Effect == tools.Read {
			own.ofRole = append(own.ofRole, tool)
		}
	}
	return own
}

// A toolbox holds the tools of one agent run.
type toolbox struct {
	role  *Role
	brief Brief
	own   *ownTools

	workspace, callable *tools.Registry
	listed              []tools.Info
}

// registry returns the tools that the agent can call. It is made again only when the config changes.
func (t *toolbox) registry(ctx context.Context, now settings.Snapshot) (*tools.Registry, error) {
	workspace, err := t.role.WorkspaceTools(ctx, now)
	if err == nil && workspace != t.workspace {
		if t.callable, err = t.extend(workspace); err == nil {
			t.workspace = workspace
		}
	}
	return t.callable, err
}

func (t *toolbox) extend(registry *tools.Registry) (*tools.Registry, error) {
	ofClient, err := t.own.ofClient()
	if err != nil {
		return nil, err
	}
	if t.role.access == reads {
		registry, ofClient = registry.ReadOnly(), nil
	}
	named := func(spec tools.Spec) bool {
		return t.brief.ToolNames == nil || slices.Contains(t.brief.ToolNames, spec.Name)
	}
	ofRole := slices.DeleteFunc(slices.Clone(t.own.ofRole), func(tool tools.Tool) bool {
		if tool.Spec().Name == attachmentTool {
			return !t.brief.Request.Attached().HasText()
		}
		if tool.Spec().Name == builtin.JobTool {
			shell, has := registry.Lookup(tools.Shell)
			return !has || !named(tools.Spec{Name: shell.Name})
		}
		return !named(tool.Spec()) && !slices.Contains(keptTools, tool.Spec().Name)
	})
	// Of tools with one name, the config's gives way to the task's own, and both to the role's.
	if registry, err = replace(registry.Only(named), ofClient); err != nil {
		return nil, err
	}
	return replace(registry, ofRole)
}

// replace adds tools to a registry, in place of any that have their names.
func replace(registry *tools.Registry, added []tools.Tool) (*tools.Registry, error) {
	return registry.Only(func(spec tools.Spec) bool {
		return !slices.ContainsFunc(added, func(tool tools.Tool) bool { return tool.Spec().Name == spec.Name })
	}).With(added...)
}

// offered returns the part of the registry that the agent is told of.
func (t *toolbox) offered(ctx context.Context, now settings.Snapshot) (*tools.Registry, error) {
	registry, err := t.registry(ctx, now)
	if err != nil || t.role.access != forks {
		return registry, err
	}
	return registry.Reviewing(), nil
}

// list describes the offered tools as they were when it was first called.
// Providers can cache a prompt only while its tools stay the same.
func (t *toolbox) list(ctx context.Context, now settings.Snapshot) ([]tools.Info, error) {
	if t.listed == nil {
		offered, err := t.offered(ctx, now)
		if err != nil {
			return nil, err
		}
		t.listed = offered.List()
	}
	return t.listed, nil
}
