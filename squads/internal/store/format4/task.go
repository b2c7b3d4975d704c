package format4

import (
	"maps"
	"slices"
	"strings"
)

// An oldTask holds what the conversion has to understand of a record.
type oldTask struct {
	ID, State, Worker        string
	Run                      int
	OwnChanges, Conversation bool
	Working                  []string
	Briefed, Calling         map[string]int
}

// convertTask groups the record's fields, and moves what only agents need to attachments and agent runs.
func (m *migration) convertTask(id string) {
	var old object
	var task oldTask
	for _, row := range m.query(`SELECT record FROM tasks WHERE id = $1`, id) {
		// That ends the key of a pause for a client's tool.
		data := []byte(strings.ReplaceAll(row[0], `#lent","invocation"`, `#client","invocation"`))
		m.decode(data, &old)
		m.decode(data, &task)
	}
	if m.err != nil {
		return
	}
	brief := pick(old, "roster", "starter", "request", "toolNames")
	brief["clientTools"] = m.encode(pick(m.part(old, "loan"), "client=lender", "tools"))
	m.attach(id, "brief", brief)
	m.convertAttachments(id)
	for _, agent := range slices.Sorted(maps.Keys(task.Briefed)) {
		m.addRun(task, agentRun{ID: id + "/0/" + agent, Conversation: agent, Resumable: true, Start: 1}, agent, false)
	}

	attempt := pick(old, "number=run", "started", "spent", "error", "stopping", "queue", "worker", "checkpoints=steps")
	if slices.Contains([]string{"queued", "running", "waiting", "reviewing"}, task.State) {
		attempt["copied"] = m.encode(m.convertJournals(task))
		if task.Worker != "" { // No worker has this name, so one of the new format adopts the task.
			name := task.Worker + " (before the upgrade)"
			attempt["worker"] = m.encode(name)
			m.exec(`UPDATE tasks SET worker = $2 WHERE id = $1`, id, name)
		}
	}
	record := pick(old, "id", "workspace", "scope", "instruction", "location", "squad", "created", "state", "activity", "warnings", "usage", "updated", "version", "lastEvent")
	record["attempt"] = m.encode(attempt)
	record["waits"] = m.encode(pick(old, "pauses", "before=beforeWaiting", "answers", "allowed"))
	record["result"] = m.encode(pick(old, "summary", "files", "check", "reviews", "leftOut", "tree", "authors"))
	record["decision"] = m.encode(pick(old, "hunks=acceptedHunks", "split", "before=beforeAccept", "pullRequest", "expired"))
	switch {
	case task.OwnChanges:
		record["kind"] = m.encode("own_changes")
	case task.Conversation:
		record["kind"] = m.encode("conversation")
	}
	m.exec(`UPDATE tasks SET record = $2 WHERE id = $1`, id, string(m.encode(record)))
}

type agentRun struct {
	ID           string `json:"id"`
	Conversation string `json:"conversation"`
	Resumable    bool   `json:"resumable"`
	Start        int    `json:"start"`
	Heard        int    `json:"heard"`
	Logged       int    `json:"logged"`
}

func (m *migration) addRun(task oldTask, run agentRun, agent string, active bool) {
	run.Heard, run.Logged = task.Briefed[agent], task.Calling[run.Conversation]
	m.exec(`INSERT INTO agent_runs (task, id, seq, agent, conversation, active, record)
		VALUES ($1, $2, (SELECT COUNT(*) FROM agent_runs WHERE task = $1), $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		task.ID, run.ID, agent, run.Conversation, active, string(m.encode(run)))
}
