package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/external"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
	"squadls/tools/builtin"
)

// An externalAgent is the process that plays an agent over ACP, if its model is one. That
// lasts for the run; a new one, after a restart, is told the story so far.
type externalAgent struct {
	conversation *conversation
	role         *Role
	tier         string
	folder       *workdir.Folder
	version      string

	session *external.Session
	started bool // there has been a session in this run
}

func (e *externalAgent) reply(ctx context.Context, now settings.Snapshot, use modelUse, offered []tools.Info) (reply llm.Message, usage llm.Usage, err error) {
	history := e.conversation.messages
	news := e.news(ctx, history)
	if e.session == nil || !e.session.Alive() || e.session.Model.Ref != use.model.Ref {
		e.close()
		if err = e.start(ctx, now, use, offered); err == nil {
			news = llm.Message{Role: llm.User, Text: history.Retold() + e.session.Orientation(), Images: history.AttachedImages()}
		}
	}
	if err == nil {
		reply, usage, err = e.session.Reply(ctx, news)
	}
	if err != nil { // It quotes the agent, which may quote its key.
		return reply, usage, fmt.Errorf("%s's agent: %s", e.conversation.agent, now.Policy.Redact(err.Error()))
	}
	reply.Text = now.Policy.Redact(reply.Text) // It reads files as they are, and the next agent may not.
	return reply, usage, nil
}

// news returns what the session has not been told: the result of its call, or the messages since.
func (e *externalAgent) news(ctx context.Context, history agent.History) llm.Message {
	last := len(history) - 1
	news := history[last]
	for ; news.Role == llm.User && history[last-1].Role == llm.User; last-- {
		news.Text = history[last-1].Text + "\n\n" + news.Text
		news.Images = slices.Concat(history[last-1].Images, news.Images)
	}
	if result := history[last-1]; news.Role == llm.User && result.Role == llm.Tool && e.session != nil {
		news.Text = e.session.Interrupt(ctx, result) + news.Text
	}
	return news
}

func (e *externalAgent) start(ctx context.Context, now settings.Snapshot, use modelUse, offered []tools.Info) error {
	if err := errors.Join(e.folder.AwaitBuild(ctx), e.folder.Separate(ctx)); err != nil {
		return err
	}
	caller, err := e.folder.Caller(now)
	if err != nil {
		return err
	}
	box := e.folder.Box(now, e.conversation.agent)
	if !e.folder.Private() && !box.Sandboxed() {
		return fmt.Errorf("without a sandbox, %s could write in your project; set models.high to a model that is not an external agent", use.model.Ref)
	}
	box.ReadOnly = e.role.access != writes && e.role.access != forks
	name := e.conversation.agent
	config := external.Config{
		Model: use.model, Key: use.key.Value, Box: box, Version: e.version, Tools: offered,
		Read: func(path string) (string, error) {
			text, err := builtin.ReadWhole(caller, path, maxWholeFileBytes)
			return now.Policy.Redact(text), err
		},
		OnProgress: func(title string, done bool) (overBudget error) {
			title = shorten.Sentence(now.Policy.Redact(title))
			e.conversation.task.Announce(func(r *tasks.Record) {
				if e.conversation.show(r, title); done {
					r.Log(tasks.ToolEvent, name, title)
					r.Spent().Turns++ // Or else a loop of calls that need no permission would never end.
					overBudget = r.Spent().Within(use.budget.MaxTurns, use.budget.MaxTokens)
				}
			})
			return overBudget
		},
	}
	e.started = true
	e.session, err = external.Start(ctx, config)
	return err
}

func (e *externalAgent) close() {
	if e.session != nil {
		e.session.Close()
		e.session = nil
	}
}

// settleWrites deals with what the agent has written by itself: an author's work gets a checkpoint, and anyone else's is undone.
func (e *externalAgent) settleWrites() ([]taskstore.Edit, error) {
	if e.role.access == writes {
		checkpoint, err := e.folder.Checkpoint()
		return []taskstore.Edit{checkpoint}, err
	}
	return nil, e.undoWrites()
}

// undoWrites matters where there is no sandbox, and an agent writes without asking.
func (e *externalAgent) undoWrites() error {
	if e.role.access == writes || !e.folder.Private() {
		return nil
	}
	now, _ := e.folder.Settings() // The config may have changed or broken since the agent started.
	if model, _ := now.Model(e.tier); !e.started && !model.IsExternal() {
		return nil
	}
	return e.folder.Undo()
}

// maxWholeFileBytes bounds a file that is sent whole.
const maxWholeFileBytes = 32 << 20
