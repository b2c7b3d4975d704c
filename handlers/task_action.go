package handlers

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/squads/client"
	"squadls/squads/tasks"
)

type taskArgument struct {
	ID string `json:"id"`
}

type acceptArgument struct {
	ID       string  `json:"id"`
	Override bool    `json:"override,omitzero"` // though it is vetoed or unfinished
	Force    bool    `json:"force,omitzero"`    // also onto another branch
	Markers  bool    `json:"markers,omitzero"`
	Review   uri.URI `json:"review,omitzero"` // the document that the user decided in
}

func (v view) taskActions(at cursor) []action {
	if at.file.isTaskDocument() {
		return v.documentActions(at.file)
	}
	var actions []action
	for _, task := range v.tasksNearestFirst(at) {
		if !task.touches(at.file, at.span) {
			continue
		}
		switch {
		case task.Conversation && task.State == tasks.Done:
			actions = append(actions, taskAction("Read the answer of", task.Task, reviewCommand))
		case awaitsPlanApproval(task.Task):
			actions = append(actions, taskAction("Read the plan of", task.Task, reviewCommand))
			if v.session.presentsTasks { // Only the plugin has the user's edits, so it alone can approve.
				actions = append(actions, taskAction("Cancel", task.Task, cancelCommand))
				continue
			}
		case task.State.Undecided() || task.Question != nil && task.Question.Tool != "":
			actions = append(actions, taskAction("Review", task.Task, reviewCommand))
		}
		actions = append(actions, decisions(task.Task, "")...)
	}
	return actions
}

func reviewActions(task tasks.Task, review uri.URI) []action {
	actions := decisions(task, review)
	if can(task, "revert") {
		actions = append(actions, taskAction("Revert", task, revertCommand))
	}
	for _, attempt := range task.Attempts {
		if !attempt.Chosen && attempt.Files > 0 {
			actions = append(actions, attemptAction("See", task, attempt, showAttemptCommand))
			actions = append(actions, takeActions(task, attempt)...)
		}
	}
	return actions
}

func decisions(task tasks.Task, review uri.URI) []action {
	actions := choices(task)
	if can(task, "cancel") {
		actions = append(actions, taskAction("Cancel", task, cancelCommand))
	}
	if can(task, "accept") {
		actions = append(actions, acceptActions(task, review)...)
	}
	if can(task, "discard") {
		actions = append(actions, taskAction("Discard", task, discardCommand))
	}
	return actions
}

func can(task tasks.Task, method string) bool { return slices.Contains(task.Actions, method) }

// acceptActions has the plain way to accept, and the way past what has stopped that.
// A menu cannot ask, so the title names what is overridden.
func acceptActions(task tasks.Task, review uri.URI) []action {
	plain, despite := "Accept", "Accept"
	switch {
	case task.State == tasks.Vetoed:
		plain, despite = "Override the veto and accept", "Override the veto,"
	case task.Override != nil:
		plain, despite = "Accept the unfinished work of", "Accept unfinished work"
	}
	accept := func(verb string, force, markers bool) action {
		a := taskAction(verb, task, acceptCommand)
		a.argument = acceptArgument{task.ID, task.Override != nil && !force, force, markers, review}
		return a
	}
	actions := []action{accept(plain, false, false)}
	switch elsewhere := task.Warns(tasks.ElsewhereWarning); {
	case task.Warns(tasks.ConflictWarning):
		actions = append(actions, accept(despite+" with conflict markers:", elsewhere, true))
	case elsewhere:
		actions = append(actions, accept(despite+" onto this branch:", true, false))
	}
	return actions
}

func taskAction(verb string, task tasks.Task, command string) action {
	return action{verb + " task " + task.ID + ": " + titleOf(task), command, taskArgument{task.ID}}
}

// tasksNearestFirst orders the tasks: at the cursor, in its file, elsewhere; and the newest first.
func (st state) tasksNearestFirst(at cursor) []*shownTask {
	distance := func(task *shownTask) int {
		switch _, inFile := task.spanIn(at.file); {
		case task.touches(at.file, at.span):
			return 0
		case inFile || at.file.isChangedBy(task.Task):
			return 1
		default:
			return 2
		}
	}
	return slices.SortedFunc(maps.Values(st.tasks), func(a, b *shownTask) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID))
	})
}

// onTask makes a command's handler from something to do with a task.
func onTask(do func(view, context.Context, *client.Client, string) error) func(view, context.Context, taskArgument) error {
	return func(v view, ctx context.Context, argument taskArgument) error {
		client, err := v.clientFor(argument.ID)
		if err != nil {
			return err
		}
		return do(v, ctx, client, argument.ID)
	}
}

func (v view) acceptTask(ctx context.Context, argument acceptArgument) error {
	client, err := v.clientFor(argument.ID)
	if err != nil {
		return err
	}
	if review, ok := v.files[argument.Review]; ok {
		if err := v.session.showsDiff(ctx, review, client, argument.ID); err != nil {
			return err
		}
	}
	return v.session.mergeOrRelay(ctx, client, argument.ID, merge{override: argument.Override, force: argument.Force, markers: argument.Markers})
}

func (v view) revertTask(ctx context.Context, client *client.Client, id string) error {
	return v.session.mergeOrRelay(ctx, client, id, merge{revert: true})
}

func (v view) discardTask(ctx context.Context, client *client.Client, id string) error {
	task, err := client.Discard(ctx, id)
	for _, warning := range task.Warnings {
		if warning.Kind == tasks.StaysWarning {
			v.session.show(protocol.MessageTypeInfo, "Discarded task "+task.ID+"; "+sentence(warning.Message)+".")
		}
	}
	return err
}

func (view) cancelTask(ctx context.Context, client *client.Client, id string) error {
	_, err := client.Cancel(ctx, id)
	return err
}

func (v view) clientFor(id string) (*client.Client, error) {
	root, err := v.rootOfTask(id)
	if err != nil {
		return nil, err
	}
	v.session.mu.Lock()
	defer v.session.mu.Unlock()
	return v.session.projectAt(root).workspace.Tasks(), nil
}
