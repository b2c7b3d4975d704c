package store

import "context"

// An AgentRunRow holds the columns that agent runs are looked up by.
type AgentRunRow struct {
	Task, ID, Agent, Conversation string
	Active                        bool
}

// PutAgentRun inserts or replaces an agent run.
func (q Queries) PutAgentRun(ctx context.Context, row AgentRunRow, record any) error {
	return q.put(ctx, record, `
		INSERT INTO agent_runs (task, id, seq, agent, conversation, active, record)
		VALUES ($1, $2, (SELECT COUNT(*) FROM agent_runs WHERE task = $1), $3, $4, $5, $6)
		ON CONFLICT (task, id) DO UPDATE SET active = excluded.active, record = excluded.record`,
		row.Task, row.ID, row.Agent, row.Conversation, row.Active)
}

// AgentRuns returns an agent's runs in a task, oldest first.
func AgentRuns[T any](ctx context.Context, q Queries, task, agent string) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM agent_runs WHERE task = $1 AND agent = $2 ORDER BY seq`, task, agent)
}

// InUse reports whether an active run is adding to a conversation.
func (q Queries) InUse(ctx context.Context, task, conversation string) (bool, error) {
	runs, err := q.texts(ctx, `SELECT id FROM agent_runs WHERE task = $1 AND conversation = $2 AND active`, task, conversation)
	return len(runs) > 0, err
}

// ActiveAgents names the agents who have an active run in a task.
func (q Queries) ActiveAgents(ctx context.Context, task string) ([]string, error) {
	return q.texts(ctx, `SELECT agent FROM agent_runs WHERE task = $1 AND active`, task)
}

// EndAgentRuns marks all of a task's runs as over.
func (q Queries) EndAgentRuns(ctx context.Context, task string) error {
	return q.exec(ctx, `UPDATE agent_runs SET active = FALSE WHERE task = $1 AND active`, task)
}

// DeleteConversations deletes all that an agent has said and heard in a task.
func (q Queries) DeleteConversations(ctx context.Context, task, agent string) error {
	return q.exec(ctx, `
		DELETE FROM messages WHERE task = $1 AND conversation IN (SELECT conversation FROM agent_runs WHERE task = $1 AND agent = $2)`, task, agent)
}

// CopyConversations gives a task all that has been said and heard in another.
func (q Queries) CopyConversations(ctx context.Context, from, to string) error {
	err := q.exec(ctx, `
		INSERT INTO agent_runs (task, id, seq, agent, conversation, active, record)
		SELECT CAST($2 AS TEXT), id, seq, agent, conversation, FALSE, record FROM agent_runs WHERE task = $1`, from, to)
	if err != nil {
		return err
	}
	return q.exec(ctx, `
		INSERT INTO messages (task, conversation, seq, record) SELECT CAST($2 AS TEXT), conversation, seq, record FROM messages WHERE task = $1`, from, to)
}

// PutMessage sets the message at one position of a conversation.
func (q Queries) PutMessage(ctx context.Context, task, conversation string, seq int, record any) error {
	return q.put(ctx, record, `
		INSERT INTO messages (task, conversation, seq, record) VALUES ($1, $2, $3, $4)
		ON CONFLICT (task, conversation, seq) DO UPDATE SET record = excluded.record`, task, conversation, seq)
}

// Messages returns a conversation.
func Messages[T any](ctx context.Context, q Queries, task, conversation string) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM messages WHERE task = $1 AND conversation = $2 ORDER BY seq`, task, conversation)
}
