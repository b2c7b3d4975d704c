package tasks

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func running() *Record {
	r := &Record{ID: "k3f9"}
	r.Begin()
	r.Enter(Running)
	return r
}

func TestAMoveThatIsNotAllowedCannotBeSaved(t *testing.T) {
	r := running()
	if _, err := r.Flush(); err != nil {
		t.Fatal(err)
	}
	r.Enter(Ready)
	if _, err := r.Flush(); err == nil || !strings.Contains(err.Error(), "from running to ready") {
		t.Errorf("work that nobody reviewed became ready: %v", err)
	}
}

func TestEveryActiveStateCanFailAndBeCancelled(t *testing.T) {
	for _, state := range ActiveStates {
		if next := transitions[state]; !slices.Contains(next, Failed) || !slices.Contains(next, Cancelled) {
			t.Errorf("%s leads only to %v", state, next)
		}
	}
}

func TestQuestionsAreShownOldestFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, asked := running(), 0
		var open []string
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(*rapid.T) {
				asked++
				text := fmt.Sprint("question ", asked)
				for range 2 { // as a worker that has started again does
					r.Pause(Pause{Key: text, Question: &Question{Text: text}})
				}
				open = append(open, text)
			},
			"call a client's tool": func(*rapid.T) {
				asked++
				r.Pause(Pause{Key: fmt.Sprint(asked), Invocation: &Invocation{}})
			},
			"answer": func(t *rapid.T) {
				if err := r.Answer(Answer{Text: "Yes"}); (err == nil) != (len(open) > 0) {
					t.Fatalf("with %q open: %v", open, err)
				}
				open = open[min(1, len(open)):]
			},
			"": func(t *rapid.T) {
				view := r.View()
				if waiting := len(open) > 0; (view.State == Waiting) != waiting || r.NeedsWorker() == waiting || waiting && view.Question.Text != open[0] {
					t.Fatalf("with %q open, the task is %s and shows %v", open, view.State, view.Question)
				}
			},
		})
		events, err := r.Flush()
		for i, event := range events {
			if event.Seq != i+1 || err != nil {
				t.Fatalf("event %d is %+v: %v", i, event, err)
			}
		}
	})
}
