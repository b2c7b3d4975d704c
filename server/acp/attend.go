package acp

import (
	"context"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/markdown"
	"squadls/squads/tasks"
)

// attend shows a task's progress after some events, puts its questions and offers its
// diff. It returns when that is decided, or the task needs words from the user.
func (s *session) attend(ctx context.Context, id string, seen int) error {
	p := progress{peer: s.peer, seen: seen}
	for {
		task, err := s.followUntil(ctx, id, func(update tasks.Update) bool {
			p.show(ctx, update)
			return update.Task.Question != nil
		})
		if err != nil {
			return err
		}
		if task.Question == nil {
			return s.present(ctx, task)
		}
		if isAnswered, err := s.ask(ctx, task); !isAnswered || err != nil {
			return err
		}
	}
}

// followUntil returns a task once it has stopped, or an update is the one to wait for.
func (s *session) followUntil(ctx context.Context, id string, isIt func(tasks.Update) bool) (task tasks.Task, err error) {
	following, stop := context.WithCancel(ctx)
	defer stop()
	_, err = s.tasks.Follow(following, id, func(update tasks.Update) {
		if following.Err() != nil {
			return
		}
		if task = update.Task; isIt(update) {
			stop()
		}
	})
	if following.Err() != nil {
		err = ctx.Err()
	}
	return task, err
}

// ask offers a question's choices. It reports false if the next prompt has to be the answer.
func (s *session) ask(ctx context.Context, task tasks.Task) (isAnswered bool, err error) {
	q := task.Question
	if len(q.Choices) == 0 {
		s.say(ctx, prose(q.Agent+" asks: "+q.Text))
		return false, nil
	}

	// It may be answered in another window meanwhile.
	asking, withdraw := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		defer withdraw()
		_, _ = s.followUntil(asking, task.ID, func(u tasks.Update) bool { return u.Task.Question == nil || u.Task.Question.ID != q.ID }) // The next look has any error.
	})
	c := newCard(markdown.Text(q.Agent)+" asks", sdk.ToolKindOther, text(markdown.Fence("text", q.Text)))
	choice, err := s.offer(asking, c, optionsOf(q)...)
	wasWithdrawn := asking.Err() != nil
	withdraw()
	watching.Wait()

	isChosen := choice >= 0 && choice < len(q.Choices)
	switch s.finish(ctx, c, isChosen || wasWithdrawn); {
	case wasWithdrawn:
		return true, ctx.Err()
	case err != nil:
		return false, err
	case !isChosen:
		s.say(ctx, "The task waits. Your next message is the answer.")
		return false, nil
	}
	_, err = s.tasks.Answer(ctx, task.ID, tasks.Answer{Text: q.Choices[choice], Question: q.ID})
	return true, err
}

// optionsOf returns an option for each choice and, unless those are all the answers, one for answering in words.
func optionsOf(q *tasks.Question) (options []option) {
	for _, choice := range q.Choices {
		o := option{choice, sdk.PermissionOptionKindAllowOnce}
		switch {
		case q.Tool != "" && choice == tasks.Deny, q.Cost != nil && choice == tasks.Stop:
			o.kind = sdk.PermissionOptionKindRejectOnce
		case q.Tool != "" && choice == tasks.AllowAlways:
			o = option{choice + " " + q.Always, sdk.PermissionOptionKindAllowAlways}
		}
		options = append(options, o)
	}
	if !slices.ContainsFunc(options, func(o option) bool { return o.kind == sdk.PermissionOptionKindRejectOnce }) {
		options = append(options, option{"say something else", sdk.PermissionOptionKindRejectOnce})
	}
	return options
}
