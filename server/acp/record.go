package acp

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/atomicfile"
	"squadls/internal/fault"
)

// A record is what is stored of a session, from its first task on. All else is in the tasks.
type record struct {
	ID        sdk.SessionId     `json:"id"`
	Workspace string            `json:"workspace"`
	Mode      sdk.SessionModeId `json:"mode"`
	Title     string            `json:"title"`
	Tasks     []string          `json:"tasks"` // oldest first
	Updated   time.Time         `json:"updated"`
}

func newRecord(workspace string) record {
	return record{ID: sdk.SessionId(rand.Text()), Workspace: workspace, Mode: delegateMode}
}

func recordsFolder(home string) string { return filepath.Join(home, "sessions") }

func (r *record) save(home string) error {
	r.Updated = time.Now()
	data, err := json.Marshal(r)
	if err = errors.Join(err, os.MkdirAll(recordsFolder(home), 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(recordsFolder(home), string(r.ID)+".json"), data, 0o600)
}

func loadRecord(home string, id sdk.SessionId) (r record, err error) {
	data, err := fs.ReadFile(os.DirFS(recordsFolder(home)), string(id)+".json") // That refuses a path which leads out.
	if err != nil {
		return r, fault.NotFound.Errorf("there is no session %q with a task; start a new one", id)
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, fmt.Errorf(`the file of session %s is damaged (%w); "squadls task list" still has its tasks`, id, err)
	}
	return r, nil
}

// allRecords returns those that can be read, the latest first.
func allRecords(home string) (all []record) {
	entries, _ := os.ReadDir(recordsFolder(home)) // There may have been none.
	for _, entry := range entries {
		if r, err := loadRecord(home, sdk.SessionId(strings.TrimSuffix(entry.Name(), ".json"))); err == nil {
			all = append(all, r)
		}
	}
	slices.SortFunc(all, func(a, b record) int { return b.Updated.Compare(a.Updated) })
	return all
}

func (r record) info() sdk.SessionInfo {
	return sdk.SessionInfo{SessionId: r.ID, Cwd: r.Workspace, Title: &r.Title, UpdatedAt: new(r.Updated.Format(time.RFC3339))}
}
