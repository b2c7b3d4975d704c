package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the database/sql driver

	"squadls/internal/fileuri"
	"squadls/internal/testing/testbed"
)

// keep writes all that was said in the bed's one task, its diff, and the hidden tests' output.
func (e evaluation) keep(ctx context.Context, bed *testbed.Bed, name, patch, verdict string) error {
	text, err := conversations(ctx, filepath.Join(bed.Home, "squadls.db"))
	if err != nil {
		return fmt.Errorf("cannot read the conversations: %w", err)
	}
	text += fmt.Sprintf("==== The diff\n%s\n==== The hidden tests\n%s\n", patch, verdict)
	return errors.Join(os.MkdirAll(e.transcripts, 0o750), os.WriteFile(filepath.Join(e.transcripts, name+".txt"), []byte(text), 0o600))
}

func conversations(ctx context.Context, database string) (string, error) {
	db, err := sql.Open("sqlite", fileuri.Path(database).URI()+"?mode=ro&_pragma=busy_timeout(10000)")
	if err != nil {
		return "", err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, `
		SELECT r.agent, m.record FROM agent_runs r JOIN messages m ON m.task = r.task AND m.conversation = r.id ORDER BY r.seq, m.seq`)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	var text strings.Builder
	for rows.Next() {
		var agent, record string
		var message struct {
			Role, Text string
			Calls      []struct{ Name, Arguments string }
		}
		if err := errors.Join(rows.Scan(&agent, &record), json.Unmarshal([]byte(record), &message)); err != nil {
			return "", err
		}
		fmt.Fprintf(&text, "==== %s: %s\n%s\n", agent, message.Role, message.Text)
		for _, call := range message.Calls {
			fmt.Fprintf(&text, "%s %s\n", call.Name, call.Arguments)
		}
	}
	return text.String(), rows.Err()
}
