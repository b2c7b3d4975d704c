// Package format4 converts a database of format 3. It works on SQL and JSON alone,
// so that it goes on writing format 4 whatever becomes of the Go types.
package format4

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

//go:embed schema.sql
var schema string

// Migrate converts the schema and every task, with the journals of those that are active.
func Migrate(ctx context.Context, tx *sql.Tx, postgres bool) error {
	m := &migration{ctx: ctx, tx: tx}
	m.exec(schema)
	m.findJournals(postgres)
	for _, task := range m.query(`SELECT id FROM tasks`) {
		m.convertTask(task[0])
		if m.err != nil {
			return fmt.Errorf("cannot convert task %s: %w", task[0], m.err)
		}
	}
	m.deleteOldJournals()
	return m.err
}

// A migration keeps its first error, and does nothing after that.
type migration struct {
	ctx context.Context
	tx  *sql.Tx
	err error
	// dbos gives a statement the schema of DBOS's tables. It is nil if no worker has made them.
	dbos *strings.Replacer
}

func (m *migration) exec(statement string, args ...any) {
	if m.err == nil {
		_, m.err = m.tx.ExecContext(m.ctx, statement, args...)
	}
}

// query returns rows of text.
func (m *migration) query(query string, args ...any) (all [][]string) {
	if m.err != nil {
		return nil
	}
	rows, err := m.tx.QueryContext(m.ctx, query, args...)
	if m.err = err; err != nil {
		return nil
	}
	defer rows.Close()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, targets := make([]string, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		all, err = append(all, row), rows.Scan(targets...)
	}
	m.err = errors.Join(err, rows.Err())
	return all
}

// An object is JSON whose values are passed on as they are, unless they are set.
type object map[string]json.RawMessage

func (m *migration) decode(data []byte, into any) {
	if m.err == nil && len(data) > 0 {
		m.err = json.Unmarshal(data, into)
	}
}

func (m *migration) encode(value any) json.RawMessage {
	data, err := json.Marshal(value)
	m.err = cmp.Or(m.err, err)
	return data
}

// pick returns some of an object's keys. One written "new=old" is renamed.
func pick(from object, keys ...string) object {
	picked := object{}
	for _, key := range keys {
		to, old, _ := strings.Cut(key, "=")
		if value, ok := from[cmp.Or(old, to)]; ok {
			picked[to] = value
		}
	}
	return picked
}

// part returns the object under a key.
func (m *migration) part(from object, key string) (part object) {
	m.decode(from[key], &part)
	return part
}

func (m *migration) attach(task, name string, value any) {
	m.exec(`INSERT INTO attachments (task, name, record) VALUES ($1, $2, $3)
		ON CONFLICT (task, name) DO UPDATE SET record = excluded.record`, task, name, string(m.encode(value)))
}
