package runner

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"squadls/internal/testing/scripted"
	"squadls/internal/watch"
	"squadls/skills"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
	"squadls/tools/builtin"
	"squadls/tools/policy"
)

var hicks = squads.Agent{Name: "Hicks", Tier: "medium"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newRunner returns one for a new task, with a real database and work folder, in which the scripted model plays Hicks.
func newRunner(t *testing.T, script string) (Runner, *scripted.Server) {
	model := must(scripted.Start(map[string]string{hicks.Name: script}))
	t.Cleanup(model.Close)
	model.FollowConversations(0)

	home, project := t.TempDir(), must(filepath.EvalSymlinks(t.TempDir()))
	registry := must(tools.NewRegistry(tools.Hooks{}, builtin.Tools()...))
	catalogue := watch.New(func(tree *watch.Tree, previous *skills.Catalogue) *skills.Catalogue {
		return skills.Scan(tree, skills.Places{Home: home, Workspace: project}, previous)
	}).Current()
	now := settings.Snapshot{
		Tasks:     settings.DefaultTasks(),
		Models:    settings.Models{Model: "scripted/test", Providers: map[string]llm.Provider{"scripted": {BaseURL: model.URL()}}},
		Policy:    policy.NewGuard(home, project).Under(policy.DefaultSettings()),
		TaskTools: func(context.Context) (*tools.Registry, error) { return registry, nil },
		Skills:    func() *skills.Catalogue { return catalogue },
	}
	source := settings.Source{Home: home, Workspace: project, Current: func(string) (settings.Snapshot, error) { return now, nil }}
	stored := must(taskstore.Open(t.Context(), source, ""))
	t.Cleanup(func() { _ = stored.DB.Close() })
	record := must(stored.Create(t.Context(), tasks.Record{Workspace: project, Created: time.Now()}, taskstore.Set((*tasks.Record).Begin)))

	task := &taskstore.Claim{Attempt: record.AttemptID(), Store: stored, Life: t.Context(), InFlight: new(taskstore.InFlight)}
	return Runner{
		Task: task, Brief: Brief{Request: agent.Request{Instruction: "Write."}}, Slot: slots.NewPool(t.Context()).Slot(nil),
		Folder: must(workdir.NewPool(source).Acquire(t.Context(), task, nil, func() []string { return []string{"HOME=" + home} })),
		Squads: squads.Registry{Home: home, Workspace: project, Open: func(context.Context) (*store.Store, error) { return stored.DB, nil }},
	}, model
}

func part(r Runner, name string) Assignment {
	return Assignment{ID: r.Task.Attempt.Run(name), Agent: hicks, Role: Specialist, Route: &agent.Route{Task: "Do part " + name}}
}

func TestOneAgentHasTwoRunsAtOnce(t *testing.T) {
	r, model := newRunner(t, `!if LEFT !hold left
!if RIGHT !hold right
!if LEFT file_ops {"operation":"write","path":"left","content":"L"}
!if RIGHT file_ops {"operation":"write","path":"right","content":"R"}`)
	var runs sync.WaitGroup
	runs.Go(func() { must(r.runInBranch(t.Context(), part(r, "LEFT"))) })
	must(0, model.AwaitHeld(t.Context(), "left"))
	runs.Go(func() { must(r.runInBranch(t.Context(), part(r, "RIGHT"))) })
	must(0, model.AwaitHeld(t.Context(), "right"))
	if active := must(r.Task.Read().ActiveAgents(t.Context(), r.Task.Task())); !slices.Equal(active, []string{"Hicks", "Hicks"}) {
		t.Errorf("the active runs are those of %q", active)
	}
	model.Release("left")
	model.Release("right")
	runs.Wait()

	for _, request := range model.Requests() {
		if strings.Contains(request.Body, "LEFT") == strings.Contains(request.Body, "RIGHT") {
			t.Errorf("a conversation is not of one part:\n%s", request.Body)
		}
	}
	if files := must(r.Task.Get()).Result.Files; len(files) != 2 || files[0].Path != "left" || files[1].Path != "right" {
		t.Errorf("the task's diff is %+v", files)
	}
	if again := must(r.runInBranch(t.Context(), part(r, "LEFT"))); again.Text != "Done." || len(model.Requests()) != 4 {
		t.Errorf("a run that was merged gives %q, after %d requests", again.Text, len(model.Requests()))
	}
}

func TestALaterRunResumesTheConversation(t *testing.T) {
	r, model := newRunner(t, "say First.\nsay Second.")
	must(r.Run(t.Context(), part(r, "ONE")))
	report := must(r.Run(t.Context(), part(r, "TWO")))
	if body := model.Requests()[1].Body; report.Text != "Second." || !strings.Contains(body, "ONE") || strings.Count(body, "Write.") != 1 {
		t.Errorf("got %q for:\n%s", report.Text, body)
	}
}

func TestARunThatHasEndedCostsNothingToRepeat(t *testing.T) {
	r, model := newRunner(t, `file_ops {"operation":"write","path":"a","content":"A"}`)
	first := must(r.Run(t.Context(), part(r, "ONE")))
	if again := must(r.Run(t.Context(), part(r, "ONE"))); again.Text != first.Text || again.Tree != first.Tree || len(model.Requests()) != 2 {
		t.Errorf("got %+v and then %+v, after %d requests", first, again, len(model.Requests()))
	}
}

func TestRoleToolsAreAllNamed(t *testing.T) {
	var names []string
	for _, role := range []*Role{Lead, Specialist, Reviewer, Judge, Orchestrator, PlanningRole(squads.Agent{})} {
		for _, tool := range (Runner{}).ownTools(Assignment{Role: role, Submission: &agent.Submission{}, Entries: []agent.Entry{}}, nil, nil).ofRole {
			names = append(names, tool.Spec().Name)
		}
	}
	if got, want := slices.Compact(slices.Sorted(slices.Values(names))), slices.Sorted(slices.Values(tasks.RoleTools)); !slices.Equal(got, want) {
		t.Errorf("the roles have %q, and tasks.RoleTools names %q", got, want)
	}
}
