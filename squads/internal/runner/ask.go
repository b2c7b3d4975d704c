package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
)

// An asker gets an agent's next message from its model.
type asker struct {
	conversation *conversation
	role         *Role
	tier         string
	folder       *workdir.Folder
	request      agent.Request
	pauses       *pauser
	sight        *sight
	external     *externalAgent
	encoded      llm.Cache
	window       servedWindow
	resets       int // of usage limits, waited for since the last reply
}

// A modelUse is a model, its key and the budget, as they stand for one turn.
type modelUse struct {
	model  llm.Model
	key    llm.Key
	budget settings.Tasks
}

// try gives the next message, unless the call has to wait.
func (a *asker) try(ctx context.Context, now settings.Snapshot, offered []tools.Info, mustCall bool) (llm.Message, error) {
	use, err := a.findModel(ctx, now)
	if err == nil {
		err = a.conversation.loadImages()
	}
	if err != nil {
		return llm.Message{}, err
	}
	if use.model.IsExternal() {
		return a.askExternal(ctx, now, use, offered)
	}
	a.external.close() // The config may have named one until now.

	history := a.conversation.messages
	window := history.Window(a.window.of(ctx, use))
	if history.Full(window) {
		if summary, err := a.summarise(ctx, use, window); !errors.Is(err, llm.ErrTooLong) {
			return summary, err
		}
	}
	request := llm.Request{Messages: a.sight.visible(use.model), Tools: offered, Cache: &a.encoded, MustCall: mustCall}
	request.HoldsCall = func(text string) bool { return len(history.RecoverCalls(llm.Message{Text: text}, offered).Calls) > 0 }
	reply, usage, err := a.complete(ctx, use, "thinking", request, a.role.streams)
	if a.sight.learn(use.model, err) {
		return a.try(ctx, now, offered, mustCall)
	}
	if errors.Is(err, llm.ErrTooLong) {
		smaller, stated := llm.StatedWindow(err)
		if !stated || smaller >= window {
			smaller = min(window, history.Tokens()*3/4)
		}
		summary, failure := a.summarise(ctx, use, smaller)
		if !errors.Is(failure, llm.ErrTooLong) {
			return summary, failure
		}
		err = fmt.Errorf("%w; nothing more of it can be summarised, so give the model a larger context, or the task less to start from", err)
	}
	if err != nil {
		return llm.Message{}, err
	}
	return a.addReply(markAtOnce(history.RecoverCalls(reply, offered)), a.spend(use.model, usage))
}

func (a *asker) askExternal(ctx context.Context, now settings.Snapshot, use modelUse, offered []tools.Info) (llm.Message, error) {
	if err := a.charge(use, llm.Request{}, "working"); err != nil {
		return llm.Message{}, err
	}
	reply, usage, err := a.external.reply(ctx, now, use, offered)
	if err != nil {
		return reply, a.externalFailure(use.model, usage, err)
	}
	keep, err := a.external.settleWrites()
	if err != nil {
		return reply, err
	}
	return a.addReply(reply, append(keep, a.spend(use.model, usage))...)
}

// dismissExternal ends an agent's session. One that is still in its turn, as a reviewer is, has yet to say what that cost.
func (a *asker) dismissExternal(ctx context.Context) (err error) {
	defer a.external.close()
	if session := a.external.session; session != nil && ctx.Err() == nil {
		if usage := session.Stop(ctx); usage != (llm.Usage{}) {
			_, err = a.conversation.task.Transact(a.spend(session.Model, usage))
		}
	}
	return err
}

// externalFailure stores what a failed turn has cost. If it is to be taken again after
// a usage limit, that is in a new session, and on a fleet perhaps by another worker.
func (a *asker) externalFailure(model llm.Model, usage llm.Usage, cause error) error {
	cause = model.AgentFailure(cause)
	var keep []taskstore.Edit
	var err error
	if _, limited := errors.AsType[llm.LimitError](cause); limited {
		a.external.close()
		if keep, err = a.external.settleWrites(); err != nil {
			return err
		}
	}
	_, err = a.conversation.task.Transact(append(keep, a.spend(model, usage))...)
	return errors.Join(cause, err)
}

// addReply stores a reply, and notes in it whether it claims a change while the task has none.
func (a *asker) addReply(reply llm.Message, edits ...taskstore.Edit) (llm.Message, error) {
	if a.role.works && len(reply.Calls) == 0 && agent.ClaimsChange(reply.Text, a.request) {
		hasWork, err := a.folder.HasWork(a.conversation.task.Life)
		reply.Unfounded = err == nil && !hasWork // Capturing the work reports the error.
	}
	return a.conversation.add(reply, append(edits, taskstore.Set(func(r *tasks.Record) {
		if text := strings.TrimSpace(reply.Text); text != "" {
			r.Log(tasks.MessageEvent, a.conversation.agent, text)
		}
	}))...)
}

// complete asks the model, within the budget. The caller stores the cost of a reply.
func (a *asker) complete(ctx context.Context, use modelUse, activity string, request llm.Request, stream bool) (llm.Message, llm.Usage, error) {
	if err := a.charge(use, request, activity); err != nil {
		return llm.Message{}, llm.Usage{}, err
	}
	task, name := a.conversation.task, a.conversation.agent
	words := &draft{publish: func(text string) { task.Announce(func(r *tasks.Record) { r.Log(tasks.DeltaEvent, name, text) }) }}
	defer words.flush()
	if stream {
		request.OnText = words.add
	}
	request.Key, request.OnRetry = use.key, func(notice string) {
		words.flush()
		task.Announce(func(r *tasks.Record) {
			a.conversation.show(r, notice)
			r.Log(tasks.RetryEvent, name, notice)
		})
	}
	reply, usage, err := use.model.Complete(ctx, request)
	if err != nil {
		_, spendErr := task.Transact(a.spend(use.model, usage)) // Replies that broke off were paid for too.
		err = errors.Join(fmt.Errorf("%s's model: %w", name, err), spendErr)
	}
	return reply, usage, err
}

// summarise stores a summary that makes the conversation fit a window. It fails
// with [llm.ErrTooLong] if there can be none.
func (a *asker) summarise(ctx context.Context, use modelUse, window int) (llm.Message, error) {
	const tries = 3
	c := a.conversation
	log := func(format string, args ...any) taskstore.Edit {
		return taskstore.Set(func(r *tasks.Record) { r.Log(tasks.SummaryEvent, c.agent, fmt.Sprintf(format, args...)) })
	}
	for range tries {
		messages, covers, possible := c.messages.Compaction(window)
		if !possible {
			break
		}
		reply, usage, err := a.complete(ctx, use, "summarising its work so far", llm.Request{Messages: messages}, false)
		if errors.Is(err, llm.ErrTooLong) {
			window /= 2
			continue
		}
		if err != nil {
			return reply, err
		}
		summary := llm.Message{Role: llm.Summary, Text: reply.Text, Truncated: reply.Truncated, Covers: covers}
		if window < a.window.of(ctx, use) {
			summary.Window = window
		}
		return c.add(summary, a.spend(use.model, usage), log("summarised %d messages to fit %d tokens: %s", covers-1, window, reply.Text))
	}
	if summary, possible := c.messages.WithoutPrefaces(); possible {
		return c.add(summary, log("left out the files that came with the assignment, to fit %d tokens", window))
	}
	return llm.Message{}, llm.ErrTooLong
}
