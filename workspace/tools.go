package workspace

import (
	"context"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"squadls/internal/nudge"
	"squadls/skills"
	"squadls/skills/install"
	"squadls/squads/tasks"
	"squadls/tools"
	"squadls/tools/builtin"
	"squadls/tools/custom"
	"squadls/tools/mcp"
	"squadls/tools/policy"
	"squadls/wiki/wikitools"
	"squadls/workspace/config"
)

// toolSets says who gets which tools. Each registry has the hooks and the policies.
type toolSets struct {
	// forTasks is what a specialist gets. Leads and reviewers get its read-only part.
	forTasks *tools.Registry
	// all adds the tools that manage squadls itself.
	all *tools.Registry
	// forClients is what other agents get over MCP: the wiki, skills and squads.
	forClients *tools.Registry

	config   *config.Loaded
	offers   int64 // toolbox.offers when they were assembled
	findings config.Findings
	checked  func() *config.Loaded // config, with the findings
}

// A toolbox holds what the tool sets are made from.
type toolbox struct {
	guard   *policy.Guard
	own     func() ownTools
	servers mcp.Pool
	offers  atomic.Int64  // counts the changes in what the servers offer
	news    chan struct{} // tells Watch that the sets may have changed

	assembling sync.Mutex
	latest     atomic.Pointer[toolSets]
}

// ownTools are the built-in tools that need a workspace, by who gets them.
type ownTools struct{ reading, managing, forTasks, forPeople []tools.Tool }

func (w *Workspace) newToolbox() *toolbox {
	box := &toolbox{guard: policy.NewGuard(w.options.Home, w.root), own: sync.OnceValue(w.ownTools), news: make(chan struct{}, 1)}
	box.servers = mcp.Pool{
		Version: w.options.Version, Dir: w.root, Env: w.CommandEnv,
		Logins: policy.LoginsIn(w.options.Home), Hide: box.guard.Under(policy.Settings{}).Hide,
		Changed: func() {
			box.offers.Add(1)
			nudge.Send(box.news)
		},
	}
	return box
}

func (w *Workspace) ownTools() ownTools {
	return ownTools{
		reading:  slices.Concat(skills.Tools(w.Skills), wikitools.ReadTools(w.WikiSource())),
		managing: slices.Concat(wikitools.WriteTools(w.WikiSource()), w.tasks.Squads().Tools(), w.tasks.Tools(), install.Tools(w.SkillStore)),
		forTasks: []tools.Tool{builtin.WebFetch()},
		forPeople: []tools.Tool{
			config.UpdateTool(w.ConfigPlaces()),
			builtin.GitHub(),
			builtin.CheckUpdate(w.options.Version, func() builtin.UpdateSettings { return w.Config().Update }),
		},
	}
}

// Policy returns the policy under the present config.
func (w *Workspace) Policy() policy.Policy { return w.policyUnder(w.Config()) }

func (w *Workspace) policyUnder(loaded *config.Loaded) policy.Policy {
	rules := w.toolbox.guard.Under(loaded.Policy)
	rules.Hide(loaded.Keys(os.Environ())...)
	return rules
}

// tools returns the tools under the present config. It starts the MCP servers
// that are down, and waits for them.
func (w *Workspace) tools(ctx context.Context) (toolSets, error) {
	if _, err := w.toolsAtHand(); err != nil {
		return toolSets{}, err
	}
	w.toolbox.servers.Start()
	if err := w.toolbox.servers.Wait(ctx); err != nil {
		return toolSets{}, err
	}
	return w.toolsAtHand()
}

// toolsAtHand is tools with only the MCP servers that are up. It starts none, and never waits for one.
func (w *Workspace) toolsAtHand() (toolSets, error) {
	box := w.toolbox
	box.assembling.Lock()
	defer box.assembling.Unlock()
	loaded, offers, before := w.Config(), box.offers.Load(), box.latest.Load()
	// A missing program can turn up with no change to the config.
	if before != nil && before.config == loaded && before.offers == offers && len(before.findings.Failures) == 0 {
		return *before, nil
	}
	if !w.options.Restricted {
		box.servers.Configure(loaded.MCP)
	}
	sets, err := w.assembleTools(loaded)
	if err != nil {
		return toolSets{}, err
	}
	sets.config, sets.offers = loaded, offers
	sets.checked = sync.OnceValue(func() *config.Loaded { return loaded.With(sets.findings) })
	if box.latest.Store(&sets); before != nil && !reflect.DeepEqual(before.findings, sets.findings) {
		nudge.Send(box.news)
	}
	return sets, nil
}

func (w *Workspace) assembleTools(loaded *config.Loaded) (sets toolSets, err error) {
	own, rules := w.toolbox.own(), w.policyUnder(loaded)
	if w.options.Restricted {
		sets.all, err = tools.NewRegistry(tools.Hooks{}, slices.DeleteFunc(slices.Concat(own.reading, own.managing), func(tool tools.Tool) bool {
			return strings.HasPrefix(tool.Spec().Name, "squad_") && tool.Spec().Name != "squad_skill"
		})...)
		return sets, err
	}
	for _, server := range loaded.MCP {
		rules.Hide(server.Secrets(os.Environ())...)
	}
	base := w.options.Tools.Hooked(custom.Hooks(loaded.Hooks, w.root, loaded.WithoutKeys(os.Environ()))).Hooked(rules.Hooks())
	fixed, err := base.With(slices.Concat(own.reading, own.managing, own.forTasks, own.forPeople)...)
	if err != nil {
		return sets, err
	}
	added, failures := customTools(loaded.Config, w.toolbox.servers.Offers(), fixed)
	if sets.all, err = fixed.With(added...); err != nil {
		return sets, err
	}
	withheld, shared := among(own.managing, own.forPeople), among(own.reading, own.managing)
	sets.forTasks = sets.all.Only(func(spec tools.Spec) bool { return !withheld(spec) })
	sets.forClients = sets.all.Only(shared)
	sets.findings = config.Findings{Failures: failures, Tools: slices.Clone(tasks.RoleTools)}
	for _, tool := range sets.all.List() {
		sets.findings.Tools = append(sets.findings.Tools, tool.Name)
	}
	return sets, nil
}

func among(lists ...[]tools.Tool) func(tools.Spec) bool {
	all := slices.Concat(lists...)
	return func(spec tools.Spec) bool {
		return slices.ContainsFunc(all, func(tool tools.Tool) bool { return tool.Spec().Name == spec.Name })
	}
}
