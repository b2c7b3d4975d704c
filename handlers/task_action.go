package handlers

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"squadls/squads/tasks"
)

type taskArgument struct {
	ID    string `json:"id"`
	Force bool   `json:"force,omitzero"` // accept despite a veto
}

func (v view) taskActions(at cursor) []action {
	if task, ok := at.file.reviewed(); ok {
		if shown, ok := v.tasks[task.ID]; ok {
			task = shown.Task
		}
		return decisions(task)
	}
	var actions []action
	for _, task := range v.tasksNearestFirst(at) {
		if !task.touches(at.file, at.span) {
			continue
		}
		if task.State.Undecided() {
			actions = append(actions, taskAction("Review", task.Task, reviewCommand))
		}
		actions = append(actions, decisions(task.Task)...)
	}
	return actions
}

func decisions(task tasks.Task) []action {
	discard := taskAction("Discard", task, discardCommand)
	switch {
	case task.State.Active():
		return []action{taskAction("Cancel", task, cancelCommand)}
	case task.State == tasks.Ready:
		return []action{taskAction("Accept", task, acceptCommand), discard}
	case task.State == tasks.Vetoed:
		override := taskAction("Override the veto and accept", task, acceptCommand)
		override.argument = taskArgument{ID: task.ID, Force: true}
		return []action{override, discard}
	case task.State.Undecided():
		return []action{discard}
	default:
		return nil
	}
}

func taskAction(verb string, task tasks.Task, command string) action {
	title := verb + " task " + task.ID
	if task.Instruction != "" {
		title += ": " + brief(task.Instruction)
	}
	return action{title, command, taskArgument{ID: task.ID}}
}

// tasksNearestFirst orders the tasks: at the cursor, in its file, elsewhere; and the newest first.
func (st state) tasksNearestFirst(at cursor) []*shownTask {
	distance := func(task *shownTask) int {
		switch _, inFile := task.spanIn(at.file); {
		case task.touches(at.file, at.span):
			return 0
		case inFile || task.changed(at.file):
			return 1
		default:
			return 2
		}
	}
	return slices.SortedFunc(maps.Values(st.tasks), func(a, b *shownTask) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID))
	})
}

// onTask makes a command from something to do with a task.
func onTask(do func(view, context.Context, *tasks.Client, taskArgument) error) command {
	return takes(func(v view, ctx context.Context, argument taskArgument) error {
		client, err := v.clientFor(argument.ID)
		if err != nil {
			return err
		}
		return do(v, ctx, client, argument)
	})
}

func (v view) acceptTask(ctx context.Context, client *tasks.Client, argument taskArgument) error {
	if _, shown := v.tasks[argument.ID]; !shown {
		if taken, err := v.session.relayAccept(ctx, client, argument); taken || err != nil {
			return err
		}
	}
	_, err := v.session.accept(ctx, client, argument.ID, tasks.Acceptance{Force: argument.Force})
	return err
}

func (view) discardTask(ctx context.Context, client *tasks.Client, argument taskArgument) error {
	_, err := client.Discard(ctx, argument.ID)
	return err
}

func (view) cancelTask(ctx context.Context, client *tasks.Client, argument taskArgument) error {
	_, err := client.Cancel(ctx, argument.ID)
	return err
}

func (v view) clientFor(id string) (*tasks.Client, error) {
	root, err := v.rootOfTask(id)
	if err != nil {
		return nil, err
	}
	v.session.mu.Lock()
	defer v.session.mu.Unlock()
	return v.session.projectAt(root).workspace.Tasks(), nil
}
