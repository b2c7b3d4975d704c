package durable

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

func TestTheNextWorkerRunsOnlyTheStepThatWasCutShort(t *testing.T) {
	db, err := store.Open(t.Context(), t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var ran, gave []string
	work := func(stopIn string) {
		life, stop := context.WithCancelCause(t.Context())
		engine, err := New(db, Config{Application: "test", Life: life, Stop: stop, Attempt: func(_ tasks.AttemptID, journal Journal) error {
			gave = nil
			for _, name := range []string{"works", "fails", "slow"} {
				var result string
				err := journal.Step(name, &result, func() error {
					if ran = append(ran, name); name == stopIn {
						stop(nil)
					}
					if name == "fails" {
						return errors.New("no")
					}
					result = name
					return nil
				})
				gave = append(gave, fmt.Sprint(result, "/", err))
			}
			return nil
		}})
		if err != nil {
			t.Fatal(err)
		}
		defer engine.Close()
		if err := engine.Launch(); err != nil {
			t.Fatal(err)
		}
		go func() {
			_ = engine.Run(tasks.AttemptID{Task: "k3f9", Number: 1}) // The steps show how it went.
			stop(nil)
		}()
		<-life.Done()
	}
	work("slow")
	work("")
	if !slices.Equal(ran, []string{"works", "fails", "slow", "slow"}) || !slices.Equal(gave, []string{"works/<nil>", "/no", "slow/<nil>"}) {
		t.Errorf("ran %q, which gave %q", ran, gave)
	}
}
