package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

var writeUpgrade = flag.Bool("upgrade.write", false, "write this build's fixture for TestUpgrade")

const (
	upgradeFixtures = "../../../testdata/upgrade"
	// fixtureFolder stands for the bed's folder in a fixture.
	fixtureFolder = "/FIXTURE"
)

// upgradeScripts must go on answering the conversations in every fixture.
var upgradeScripts = map[string]string{
	"Hannibal": routeToFace,
	"Face": `shell {"command":"echo once >> count"}
!if ASKING ask_user {"question":"How many?"}
` + raiseRetries,
	"*.review": "!if REVIEWED !hold review",
}

// TestUpgrade finishes the tasks that earlier builds left half done.
func TestUpgrade(t *testing.T) {
	t.Parallel()
	if *writeUpgrade {
		writeFixture(t)
	}
	fixtures, err := filepath.Glob(filepath.Join(upgradeFixtures, "*.zip"))
	if len(fixtures) == 0 {
		t.Fatal("there is no fixture", err)
	}
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			s := newUpgradeStage(t)
			s.model.Release("review")
			s.restore(fixture)
			wantText(t, s.mustRun("squad", "list"), "project", "spare")
			var listed struct{ Tasks []tasks.Task }
			s.must(json.Unmarshal([]byte(s.mustRun("task", "list", "--json")), &listed))
			if len(listed.Tasks) != 3 {
				t.Fatalf("the tasks are %+v", listed.Tasks)
			}
			for _, task := range listed.Tasks {
				if task.Question != nil {
					s.mustRun("task", "answer", task.ID, "Five")
				}
				s.reaches(task.ID, tasks.Ready)
				s.mustRun("task", "accept", task.ID)
				s.wantDisk("count", "once\n")
				s.wantDisk("limits.js", strings.Replace(limits, "= 3", "= 5", 1))
				s.mustRun("task", "revert", task.ID)
			}
			// Only the task that was asking had work left.
			if face, lead := s.countRequests("Face"), s.countRequests("Hannibal"); face != 2 || lead != 1 {
				t.Errorf("Face made %d requests and Hannibal %d, want 2 and 1", face, lead)
			}
		})
	}
}

func newUpgradeStage(t *testing.T) *scene {
	s := newStage(t, upgradeScripts, nil)
	s.model.FollowConversations(0)
	return s
}

// writeFixture names its file after the database's format, so those of earlier formats stay.
func writeFixture(t *testing.T) {
	s := newUpgradeStage(t)
	s.reaches(s.delegate("Raise the retries"), tasks.Ready)
	s.reaches(s.delegate("Raise the retries, ASKING first"), tasks.Waiting)
	s.delegate("Raise the retries, and be REVIEWED at length")
	s.until("both reviewers are at work", func() bool { return s.countRequests("Hannibal.review")+s.countRequests("B.A. Baracus.review") == 4 })
	s.mustRun("tool", "call", "squad_create", fmt.Sprintf(`{"slug":"spare","name":"Spare","project_path":%q}`, filepath.Join(s.Dir, "user")))
	s.mustRun("worker", "--stop")

	var format int
	db := s.database()
	s.must(db.QueryRow(`SELECT MAX(version_id) FROM goose_db_version`).Scan(&format))
	s.must(db.Close())
	for _, spare := range []string{"home/run", "home/cache", "home/logs", "home/last-good", "home/config.toml", "project/.git/hooks", "tmp"} {
		s.must(os.RemoveAll(filepath.Join(s.Dir, spare)))
	}
	s.relocate(s.Dir, fixtureFolder)
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	s.must(errors.Join(packer.AddFS(os.DirFS(s.Dir)), packer.Close(), os.MkdirAll(upgradeFixtures, 0o750)))
	s.must(os.WriteFile(filepath.Join(upgradeFixtures, fmt.Sprintf("format-%d.zip", format)), archive.Bytes(), 0o600))
}

func (s *scene) restore(fixture string) {
	archive, err := zip.OpenReader(fixture)
	s.must(err)
	defer archive.Close()
	s.must(errors.Join(os.RemoveAll(s.Project), os.CopyFS(s.Dir, archive)))
	s.relocate(fixtureFolder, s.Dir)
}

// relocate rewrites a bed's files and database as if it had always been in another folder.
func (s *scene) relocate(from, to string) {
	// DBOS's name for the workspace is a hash of its path.
	application := func(dir string) string { return fmt.Sprintf("squadls-%.6x", sha256.Sum256([]byte(dir+"/project"))) }
	move := strings.NewReplacer(from, to, application(from), application(to)).Replace

	files, err := testbed.ReadFiles(s.Dir)
	s.must(err)
	for name, text := range files {
		if !strings.HasPrefix(name, "home/squadls.db") && move(text) != text {
			s.must(os.WriteFile(filepath.Join(s.Dir, name), []byte(move(text)), 0o600))
		}
	}
	db := s.database()
	for _, column := range s.column(db, `SELECT t.name || ' ' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`) {
		table, name, _ := strings.Cut(column, " ")
		for _, value := range s.column(db, fmt.Sprintf(`SELECT DISTINCT %[2]q FROM %[1]q WHERE typeof(%[2]q) = 'text'`, table, name)) {
			moved := move(value)
			if data, err := base64.StdEncoding.DecodeString(value); err == nil && json.Valid(data) { // as DBOS stores values
				moved = base64.StdEncoding.EncodeToString([]byte(move(string(data))))
			}
			if moved != value {
				_, err := db.Exec(fmt.Sprintf(`UPDATE %[1]q SET %[2]q = $1 WHERE %[2]q = $2`, table, name), moved, value)
				s.must(err)
			}
		}
	}
	_, err = db.Exec(`VACUUM`) // Free pages hold the old text.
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
