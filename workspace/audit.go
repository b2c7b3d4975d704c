package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"squadls/tools"
)

const (
	maxAuditBytes     = 10 << 20 // then the log replaces the one before it
	maxAuditArguments = 2000     // characters
)

// audit records a call that is no part of a task. Its arguments are redacted
// even if models see everything.
func (w *Workspace) audit(call tools.Call, ruling tools.Ruling) error {
	settings := w.Config().Policy
	settings.Redact = true
	rules := w.toolbox.guard.Under(settings)
	line, err := json.Marshal(struct {
		Time      time.Time    `json:"time"`
		Workspace string       `json:"workspace"`
		Caller    string       `json:"caller"`
		Tool      string       `json:"tool"`
		Arguments string       `json:"arguments"`
		Ruling    tools.Ruling `json:"ruling"`
	}{
		time.Now().UTC(), w.root, cmp.Or(call.Caller.Agent, "person"), fmt.Sprintf("%.64s", call.Spec.Name),
		fmt.Sprintf("%.*s", maxAuditArguments, rules.Redact(string(call.Arguments))), ruling,
	})
	if err == nil {
		err = appendRotating(filepath.Join(w.options.Home, "logs", "audit.jsonl"), append(line, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot write the audit log: %w", err)
	}
	return nil
}

// appendRotating is safe for the many processes that share a home.
func appendRotating(path string, line []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if info, err := os.Stat(path); err == nil && info.Size() > maxAuditBytes {
		if err := os.Rename(path, path+".1"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}
