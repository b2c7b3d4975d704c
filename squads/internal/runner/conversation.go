package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// A storedRun is what the database holds of an agent run, beside its messages.
type storedRun struct {
	ID tasks.RunID `json:"id"`
	// Conversation is named after the run that began it.
	Conversation string `json:"conversation"`
	Resumable    bool   `json:"resumable,omitzero"` // by a later run of its agent
	// Start counts the conversation's messages up to the run's assignment. It is zero until that is stored.
	Start int `json:"start,omitzero"`
	// Heard counts the developer's messages that the conversation has been told of.
	Heard int `json:"heard,omitzero"`
	// Resumed is set if the conversation comes from an earlier attempt, with another copy of the project.
	Resumed bool `json:"resumed,omitzero"`
	// Candidate is the one that it works on, if there are several. Each has conversations of its own.
	Candidate int `json:"candidate,omitzero"`
	// Failure is that of a specialist whom it has routed to, which ends it.
	Failure string `json:"failure,omitzero"`
	// Report is set once a run in a branch has been merged.
	Report *string `json:"report,omitzero"`
	// Logged is the position of the last call that is in the task's log.
	Logged int `json:"logged,omitzero"`
}

// A conversation is the messages of an agent run, with those of the runs that it resumes.
type conversation struct {
	task     *taskstore.Claim
	agent    string
	run      storedRun
	messages agent.History
	inBranch bool
	// started is set for a call that runs at once with others, which calls it to let the next begin.
	started func()
}

// begin finds a run again, or stores it as a new one. A new run resumes its agent's
// conversation if its role does that, unless another run is using it.
func begin(task *taskstore.Claim, a Assignment) (*conversation, tasks.Record, error) {
	c := &conversation{task: task, agent: a.Agent.Name, run: storedRun{ID: a.ID, Conversation: string(a.ID), Resumable: a.Role.resumes}}
	record, err := task.Transact(func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		earlier, err := store.AgentRuns[storedRun](ctx, q, r.ID, c.agent)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(earlier, func(run storedRun) bool { return run.ID == a.ID }); i >= 0 {
			c.run = earlier[i]
			return nil
		}
		c.run.Candidate = cmp.Or(task.Candidate, r.Chosen)
		earlier = slices.DeleteFunc(earlier, func(run storedRun) bool { return !run.Resumable || run.Candidate != c.run.Candidate })
		if len(earlier) == 0 || !a.Role.resumes {
			return nil
		}
		last := earlier[len(earlier)-1]
		inUse, err := q.InUse(ctx, r.ID, last.Conversation)
		if !inUse {
			c.run.Conversation, c.run.Heard, c.run.Resumed = last.Conversation, last.Heard, !task.Attempt.Has(last.ID)
		}
		return err
	}, func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		return c.saveRun(c.run.Report == nil)(ctx, q, r)
	})
	if err != nil {
		return nil, record, err
	}
	c.messages, err = store.Messages[llm.Message](task.Life, task.Read(), task.Task(), c.run.Conversation)
	return c, record, err
}

func (c *conversation) saveRun(active bool) taskstore.Edit {
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		return q.PutAgentRun(ctx, store.AgentRunRow{Task: r.ID, ID: string(c.run.ID), Agent: c.agent, Conversation: c.run.Conversation, Active: active}, c.run)
	}
}

func (c *conversation) end() (tasks.Record, error) {
	return c.task.Transact(c.saveRun(false), taskstore.Set(c.hide))
}

// failWith is the edit that stores a specialist's failure, if there is one, so that a restart does not pass over it.
func (c *conversation) failWith(cause error) taskstore.Edit {
	if cause == nil {
		return taskstore.NoEdit
	}
	c.run.Failure = cause.Error()
	return c.saveRun(true)
}

// hide takes away what the task shows of a run that has ended.
func (c *conversation) hide(r *tasks.Record) {
	r.ForgetPauses(c.run.Conversation + "#") // It may have been cut short.
	r.EndRun(c.run.ID)
}

// show sets the run's line of progress.
func (c *conversation) show(r *tasks.Record, activity string) {
	r.ShowRun(tasks.ActiveRun{ID: c.run.ID, InBranch: c.inBranch || c.task.Candidate != 0, Run: tasks.Run{Agent: c.agent, Activity: c.agent + ": " + activity}})
}

func (c *conversation) sinceAssignment() []llm.Message { return c.messages[c.run.Start:] }

// put is the edit that sets the message at a position.
func (c *conversation) put(position int, message llm.Message) taskstore.Edit {
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		return q.PutMessage(ctx, r.ID, c.run.Conversation, position, message)
	}
}

// add stores the next message, in one transaction with its events and its cost.
func (c *conversation) add(message llm.Message, edits ...taskstore.Edit) (llm.Message, error) {
	_, err := c.task.Transact(append(edits, c.put(len(c.messages), message))...)
	if err == nil {
		c.messages = append(c.messages, message)
	}
	return message, err
}

// pauseKey starts the keys of the pauses that come before the next message.
func (c *conversation) pauseKey() string {
	return fmt.Sprintf("%s#%d#", c.run.Conversation, len(c.messages))
}
