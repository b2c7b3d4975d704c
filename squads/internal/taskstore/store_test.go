package taskstore

import (
	"context"
	"errors"
	"strings"
	"testing"

	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

func newClaim(t *testing.T) *Claim {
	home := t.TempDir()
	db, err := store.Open(t.Context(), home, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	s := Store{DB: db, Home: home, Redact: func(_, text string) string { return strings.ReplaceAll(text, "secret", "…") }}
	r, err := s.Create(t.Context(), tasks.Record{Workspace: "/project"}, Set((*tasks.Record).Begin))
	if err != nil {
		t.Fatal(err)
	}
	c := &Claim{Attempt: r.AttemptID(), Store: s}
	c.Life, c.Stop = context.WithCancelCause(t.Context())
	return c
}

func say(text string) Edit { return Set(func(r *tasks.Record) { r.Log(tasks.MessageEvent, "", text) }) }

func wantLog(t *testing.T, c *Claim, want string) {
	t.Helper()
	events, err := store.Events[tasks.Event](t.Context(), c.Read(), c.Task(), 0)
	var texts []string
	for _, event := range events {
		texts = append(texts, event.Text)
	}
	if got := strings.Join(texts, "; "); got != want || err != nil {
		t.Errorf("the log is %q (%v), want %q", got, err, want)
	}
}

func TestEditsAreSavedTogetherOrNotAtAll(t *testing.T) {
	c := newClaim(t)
	if _, err := c.Transact(say("a secret"), say("two")); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Transact(say("three"), Set(func(r *tasks.Record) { r.Enter(tasks.Accepted) })); err == nil {
		t.Error("a queued task was accepted")
	}
	wantLog(t, c, "queued; a …; two")
}

func TestAWorkerThatHasLostItsTaskStops(t *testing.T) {
	c := newClaim(t)
	if _, err := c.Store.Update(t.Context(), c.Task(), func(r *tasks.Record) { r.Attempt.Worker = "another" }); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Transact(say("late")); !errors.Is(err, ErrEvicted) || !errors.Is(context.Cause(c.Life), ErrEvicted) {
		t.Errorf("got %v, and the worker has %v", err, context.Cause(c.Life))
	}
	wantLog(t, c, "queued")
}

func TestAWorkerThatIsStoppingWritesNothing(t *testing.T) {
	c := newClaim(t)
	c.Stop(nil)
	if _, err := c.Transact(say("cut short")); err == nil {
		t.Error("it wrote")
	}
	wantLog(t, c, "queued")
}
