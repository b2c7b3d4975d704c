package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// PutSquad inserts or replaces a squad.
func (q Queries) PutSquad(ctx context.Context, slug string, record any) error {
	return q.put(ctx, record, `
		INSERT INTO squads (slug, created, record) VALUES ($1, $2, $3)
		ON CONFLICT (slug) DO UPDATE SET record = excluded.record`, slug, time.Now().UnixNano())
}

// DeleteSquad deletes a squad and its notes. Its tasks stay, and belong to no later namesake.
func (q Queries) DeleteSquad(ctx context.Context, slug string) error {
	if err := q.exec(ctx, `UPDATE tasks SET squad = '' WHERE squad = $1`, slug); err != nil {
		return err
	}
	return q.exec(ctx, `DELETE FROM squads WHERE slug = $1`, slug)
}

// Squads returns the squads of all projects, oldest first.
func Squads[T any](ctx context.Context, q Queries) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM squads ORDER BY created`)
}

// RecentTasks returns a squad's latest tasks, newest first.
func RecentTasks[T any](ctx context.Context, q Queries, squad string, limit int) ([]T, error) {
	return records[T](ctx, q, `SELECT record FROM tasks WHERE squad = $1 ORDER BY created DESC LIMIT $2`, squad, limit)
}

// A NoteRow holds the columns that notes are looked up by.
type NoteRow struct {
	Squad, Owner string
	Task         string // in which an agent wrote it, if any
	Day          string // orders a log, ahead of the order of adding
	Words        string // what a search looks in
}

// AddNote appends to a log. A note that the log has already is moved to the end
// of its day if renew is set, and is otherwise left alone.
func (q Queries) AddNote(ctx context.Context, row NoteRow, record any, renew bool) (changed bool, err error) {
	data, err := json.Marshal(record)
	if err != nil {
		return false, err
	}
	result, err := q.db.ExecContext(ctx, `
		INSERT INTO notes (squad, owner, seq, day, digest, words, record, task)
		VALUES ($1, $2, (SELECT COALESCE(MAX(seq), 0) + 1 FROM notes WHERE squad = $1 AND owner = $2), $3, $4, $5, $6, $8)
		ON CONFLICT (squad, owner, digest) DO UPDATE SET seq = excluded.seq WHERE $7`,
		row.Squad, row.Owner, row.Day, fmt.Sprintf("%x", sha256.Sum256(append(data, row.Task...))), withoutNUL(row.Words), string(data), renew, row.Task)
	if err != nil {
		return false, Explain(err)
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// Notes returns the latest notes of a log that have all the words, newest first. Of those
// that agents wrote, it has the notes of kept tasks and of the task that asks, if one does.
func Notes[T any](ctx context.Context, q Queries, squad, owner, task string, limit int, words ...string) ([]T, error) {
	args, filter := []any{squad, owner, limit, task}, ` AND (task IN ('', $4) OR EXISTS (SELECT 1 FROM tasks WHERE id = notes.task AND kept))`
	literal := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	for _, word := range words {
		args = append(args, "%"+literal.Replace(withoutNUL(word))+"%")
		filter += fmt.Sprintf(` AND words LIKE $%d ESCAPE '\'`, len(args))
	}
	return records[T](ctx, q, `SELECT record FROM notes WHERE squad = $1 AND owner = $2`+filter+` ORDER BY day DESC, seq DESC LIMIT $3`, args...)
}

// MoveNotes gives a log to another owner, who must have none.
func (q Queries) MoveNotes(ctx context.Context, squad, from, to string) error {
	return q.exec(ctx, `UPDATE notes SET owner = $3 WHERE squad = $1 AND owner = $2`, squad, from, to)
}

// withoutNUL makes a text one that Postgres can hold.
func withoutNUL(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", " ")
}
