package format4

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Format 3 had a DBOS workflow for each attempt, and one for each agent run. The first
// becomes the new attempt's journal, and the others become rows of agent_runs.

func (m *migration) findJournals(postgres bool) {
	prefix, exists := "", `SELECT name FROM sqlite_schema WHERE name = 'workflow_input'`
	if postgres {
		prefix, exists = "dbos.", `SELECT tablename FROM pg_tables WHERE schemaname = 'dbos' AND tablename = 'workflow_input'`
	}
	if len(m.query(exists)) > 0 {
		m.dbos = strings.NewReplacer("dbos.", prefix)
	}
}

// decodeValue reads what DBOS has stored.
func (m *migration) decodeValue(text string, into any) {
	data, err := base64.StdEncoding.DecodeString(text)
	m.err = cmp.Or(m.err, err)
	m.decode(data, into)
}

// convertJournals reports whether the project had been copied for the task.
func (m *migration) convertJournals(task oldTask) (copied bool) {
	if m.dbos == nil {
		return false
	}
	attempt := fmt.Sprintf("%s/%d", task.ID, task.Run)
	m.convertRuns(task, attempt)
	return !task.Conversation && m.convertSteps(task, attempt)
}

func (m *migration) convertRuns(task oldTask, attempt string) {
	var lead string // the run that routes
	for _, row := range m.query(m.dbos.Replace(`
		SELECT w.workflow_uuid, w.status, i.inputs, COALESCE(o.output, '') FROM dbos.workflow_status w
		JOIN dbos.workflow_input i ON i.workflow_uuid = w.workflow_uuid
		LEFT JOIN dbos.operation_outputs o ON o.workflow_uuid = w.workflow_uuid AND o.function_name = 'open'
		WHERE w.workflow_uuid LIKE $1 ORDER BY w.created_at`), attempt+"/%") {
		var input struct {
			Agent              struct{ Name string }
			Duty, Conversation string
			Route              *struct{}
		}
		var opened struct{ Value struct{ Length int } }
		m.decodeValue(row[2], &input)
		m.decodeValue(row[3], &opened)
		run := agentRun{ID: row[0], Conversation: input.Conversation, Resumable: input.Duty != "reviewer", Start: opened.Value.Length}
		if input.Duty == "lead" {
			lead = run.ID
		} else if input.Route != nil {
			run.ID = lead + "/" + path.Base(run.ID)
		}
		if run.Start == 0 && slices.Contains(task.Working, input.Agent.Name) { // It had its assignment, and that step was not recorded.
			run.Start = len(m.query(`SELECT CAST(seq AS TEXT) FROM messages WHERE task = $1 AND conversation = $2`, task.ID, run.Conversation))
		}
		m.addRun(task, run, input.Agent.Name, row[1] != "SUCCESS")
	}
}

// convertSteps takes the first step out of the journal, since the work folder is now an attachment.
func (m *migration) convertSteps(task oldTask, attempt string) (copied bool) {
	type outcome struct {
		Value   json.RawMessage `json:"value"`
		Failure string          `json:"failure,omitzero"`
	}
	steps := m.query(m.dbos.Replace(`
		SELECT function_name, output FROM dbos.operation_outputs WHERE workflow_uuid = $1 AND function_name <> 'finish' ORDER BY function_id`), attempt)
	var first outcome
	if len(steps) > 0 {
		m.decodeValue(steps[0][1], &first)
	}
	if len(steps) == 0 || first.Failure != "" {
		return false
	}
	var site object
	m.decode(first.Value, &site)
	m.attach(task.ID, "folder", object{"checkout": site["checkout"], "opening": m.encode(pick(site, "start", "tree=opening", "lost", "conventions"))})

	// Under a new id, an old worker that is still running can neither add to it nor delete it.
	id := "attempt/" + attempt
	m.exec(m.dbos.Replace(`UPDATE dbos.workflow_status SET workflow_uuid = $2, name = 'attempt', status = 'PENDING',
		application_version = application_name || '-2' WHERE workflow_uuid = $1`), attempt, id)
	m.exec(m.dbos.Replace(`UPDATE dbos.workflow_input SET workflow_uuid = $2 WHERE workflow_uuid = $1`), attempt, id)
	m.exec(m.dbos.Replace(`DELETE FROM dbos.operation_outputs WHERE workflow_uuid IN ($1, $2) AND (function_id = 0 OR function_name = 'finish')`), attempt, id)
	var maxRevisions, round, failures int
	m.decode(site["maxRevisions"], &maxRevisions)
	for i, step := range steps[1:] {
		var o outcome
		switch m.decodeValue(step[1], &o); step[0] {
		case "setup":
			o.Value = m.encode(object{"tooling": o.Value, "maxRevisions": site["maxRevisions"]})
		case "check":
			var check *struct{ Passed, FailedBefore bool }
			m.decode(o.Value, &check)
			next := "review"
			if check != nil && !check.Passed { // One that was failing anyway was worth one try.
				if failures++; !check.FailedBefore || failures == 1 && round < maxRevisions {
					next = "fix"
				}
			}
			round++
			o.Value = m.encode(object{"result": o.Value, "next": m.encode(next)})
		case "review":
			var verdicts []object
			m.decode(o.Value, &verdicts)
			for i, v := range verdicts {
				verdicts[i] = pick(v, "missing")
				verdicts[i]["review"] = m.encode(v)
			}
			o.Value = m.encode(verdicts)
		}
		m.exec(m.dbos.Replace(`UPDATE dbos.operation_outputs SET workflow_uuid = $2, function_id = $3, output = $5 WHERE workflow_uuid IN ($1, $2) AND function_id = $4`),
			attempt, id, i, i+1, base64.StdEncoding.EncodeToString(m.encode(o)))
	}
	return true
}

func (m *migration) deleteOldJournals() {
	if m.dbos == nil {
		return
	}
	for _, table := range []string{"operation_outputs", "workflow_input", "workflow_output", "workflow_status"} {
		m.exec(m.dbos.Replace(`DELETE FROM dbos.` + table + ` WHERE workflow_uuid IN (
			SELECT workflow_uuid FROM dbos.workflow_status WHERE name IN ('task', 'conversation') AND application_name LIKE 'squadls-%')`))
	}
}
