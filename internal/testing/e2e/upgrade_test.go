package e2e

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/squads/tasks"
)

// upgradeScripts must go on answering the conversations in every fixture. A word in capitals says where a task was left.
var upgradeScripts = map[string]string{
	"Hannibal": routeToFace,
	"Face": `shell {"command":"echo once >> count"}
!if ASKING ask_user {"question":"How many?"}
!if CUT shell {"command":"echo once >> cut; sleep 600","timeout_secs":600}
` + raiseRetries + `
!if VETOED !hold second
!if VETOED file_ops {"operation":"write","path":"MENDED","content":"yes"}`,
	"B.A. Baracus": `file_ops {"operation":"write","path":"kept","content":"kept\n"}`,
	"Orchestrator": `ask_user {"question":"Which?"}`,
	"*.review": `!if REVIEWED !hold review
!if MENDED submit_review {"approved":true,"comments":"Fine."}
!if VETOED submit_review {"approved":false,"comments":"Not yet."}`,
}

func newUpgradeStage(t *testing.T) *scene {
	s := newStage(t, upgradeScripts, nil)
	s.model.FollowConversations(0)
	return s
}

// leaveTasks has a task in each state that an upgrade can find, and leaves their worker running.
func (s *scene) leaveTasks() {
	s.mustRun("task", "accept", s.reaches(s.delegate("Keep this, ACCEPTED", "--agent", "B.A. Baracus"), tasks.Ready).ID)
	s.mustRun("tool", "call", "squad_create", fmt.Sprintf(`{"slug":"spare","name":"Spare","project_path":%q}`, filepath.Join(s.Dir, "user")))
	s.reaches(s.delegate("Raise the retries, to be REVISED"), tasks.Ready)
	s.reaches(s.delegate("Raise the retries, ASKING first"), tasks.Waiting)
	s.reaches(strings.TrimSpace(s.mustRun("ask", "--detach", "Just TALKING")), tasks.Waiting)

	s.reaches(s.delegate("Raise the retries, and be REVIEWED at length"), tasks.Reviewing)
	s.reaches(strings.TrimSpace(s.mustRun("review", "--detach", "My OWN work is REVIEWED")), tasks.Reviewing)
	s.delegate("Raise the retries, and be VETOED once")
	s.must(s.model.AwaitHeld(s.t.Context(), "second"))
	s.delegate("Raise the retries, and be CUT off")
	s.until("the command has started", func() bool {
		started, _ := filepath.Glob(filepath.Join(s.Home, "pool/*/*/work/*/*/project/cut"))
		released, _ := filepath.Glob(filepath.Join(s.Home, "tasks/*/checkout/work/cut"))
		return len(started)+len(released) > 0
	})
	s.delegate("Raise the retries, though QUEUED") // The four before it have all the slots.
}

// finishTasks sees each of those through, and checks that no command is run twice and no reply is paid for twice.
func (s *scene) finishTasks(wantTasks int) {
	past := len(s.model.Requests())
	var listed struct{ Tasks []tasks.Task }
	s.must(json.Unmarshal([]byte(s.mustRun("task", "list", "--json")), &listed))
	if len(listed.Tasks) != wantTasks {
		s.t.Fatalf("the tasks are %+v", listed.Tasks)
	}
	s.model.Release("review")
	s.model.Release("second")
	wantText(s.t, s.mustRun("squad", "list"), "project", "spare")
	for _, task := range listed.Tasks {
		s.finishTask(task, past)
	}

	// The totals have each call once, whichever release made it.
	var totals tasks.Totals
	s.must(json.Unmarshal([]byte(s.mustRun("usage", "--json")), &totals))
	s.must(json.Unmarshal([]byte(s.mustRun("task", "list", "--json")), &listed))
	tokens := 0
	for _, task := range listed.Tasks {
		tokens += task.Usage.InputTokens
	}
	if totals.Total.InputTokens != tokens || totals.Total.CostText != "price unknown" {
		s.t.Errorf("the tasks have %d tokens of input, and the total is %+v", tokens, totals.Total)
	}
}

func (s *scene) finishTask(task tasks.Task, past int) {
	is := func(word string) bool { return strings.Contains(task.Instruction, word) }
	if task.Question != nil {
		s.mustRun("task", "answer", task.ID, "Five")
	}
	switch {
	case is("ACCEPTED"):
		s.wantDisk("kept", "kept\n")
		s.mustRun("task", "revert", task.ID)
		s.mustRun("task", "accept", task.ID)
		return
	case is("TALKING"), is("OWN"):
		if done := s.reaches(task.ID, tasks.Done); done.Conversation != is("TALKING") || done.OwnChanges != (len(done.Reviews) > 0) {
			s.t.Errorf("got %+v", done)
		}
		return
	case is("REVISED"):
		s.mustRun("task", "revise", task.ID, "Look again")
	}
	s.reaches(task.ID, tasks.Ready)
	s.mustRun("task", "accept", task.ID)
	s.wantDisk("count", "once\n")
	s.wantDisk("limits.js", strings.Replace(limits, "= 3", "= 5", 1))
	if is("CUT") {
		s.wantDisk("cut", "once\n")
		s.wantPrompt("interrupted by a restart")
	}
	s.mustRun("task", "revert", task.ID)

	var asked, wantAsked [2]int // Hannibal and Face
	for word, want := range map[string][2]int{"ASKING": {1, 2}, "CUT": {1, 2}, "VETOED": {0, 2}, "QUEUED": {2, 3}, "REVISED": {1, 0}} {
		if is(word) {
			wantAsked = want
		}
	}
	for _, request := range s.model.Requests()[past:] {
		if i := slices.Index([]string{"Hannibal", "Face"}, request.Script); i >= 0 && strings.Contains(request.Body, task.Instruction+`\n`) {
			asked[i]++
		}
	}
	if asked != wantAsked {
		s.t.Errorf("%s: Hannibal and Face made %v requests, want %v", task.Instruction, asked, wantAsked)
	}
}

const leftTasks = 9

// TestUpgrade finishes the tasks that earlier builds left half done.
func TestUpgrade(t *testing.T) {
	t.Parallel()
	if *writeUpgrade {
		s := newUpgradeStage(t)
		s.writeFixture("sqlite", func(move func(string) string) (format int) {
			db := s.database()
			s.must(errors.Join(db.QueryRow(`SELECT MAX(version_id) FROM goose_db_version`).Scan(&format), db.Close()))
			s.rewriteSQLite(move)
			return format
		})
	}
	for _, fixture := range fixtures(t, "sqlite") {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			s := newUpgradeStage(t)
			s.rewriteSQLite(s.restore(fixture))
			if strings.HasSuffix(fixture, "-three-tasks.zip") {
				s.finishTasks(3)
			} else {
				s.finishTasks(leftTasks)
			}
		})
	}
}

func (s *scene) rewriteSQLite(move func(string) string) {
	db := s.database()
	for _, column := range s.column(db, `SELECT t.name || ' ' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`) {
		table, name, _ := strings.Cut(column, " ")
		for _, value := range s.column(db, fmt.Sprintf(`SELECT DISTINCT %[2]q FROM %[1]q WHERE typeof(%[2]q) = 'text'`, table, name)) {
			if moved := move(value); moved != value {
				_, err := db.Exec(fmt.Sprintf(`UPDATE %[1]q SET %[2]q = $1 WHERE %[2]q = $2`, table, name), moved, value)
				s.must(err)
			}
		}
	}
	_, err := db.Exec(`VACUUM`) // Free pages hold the old text.
	s.must(errors.Join(err, db.Close()))
}

func (s *scene) column(db *sql.DB, query string) (values []string) {
	rows, err := db.Query(query)
	s.must(err)
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		s.must(rows.Scan(&values[len(values)-1]))
	}
	s.must(rows.Err())
	return values
}
