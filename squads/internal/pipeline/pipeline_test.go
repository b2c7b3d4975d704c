package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"squadls/internal/process"
	"squadls/squads"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// In a story, each round is what the author makes and then what QA says of it.
var stories = map[string]struct {
	base   string
	rounds []string
	want   tasks.State
	steps  string
}{
	"approved":                 {"good", []string{"good yes"}, tasks.Ready, "Lead check review"},
	"no change":                {"good", []string{"start"}, tasks.Done, "Lead"},
	"veto goes to the author":  {"good", []string{"good no", "good yes"}, tasks.Ready, "Lead check review Author check review"},
	"veto outlasts the rounds": {"good", []string{"good no", "good no"}, tasks.Vetoed, "Lead check review Author check review"},
	"no verdict":               {"good", []string{"good nothing"}, tasks.Vetoed, "Lead check review"},
	"broken, then fixed":       {"good", []string{"bad", "good yes"}, tasks.Ready, "Lead check base Author check review"},
	"stays broken":             {"good", []string{"bad", "bad"}, tasks.Vetoed, "Lead check base Author check"},
	"broken by a revision":     {"bad", []string{"good no", "bad"}, tasks.Vetoed, "Lead check review Author check"},
	"was failing anyway":       {"bad", []string{"bad", "bad yes"}, tasks.Ready, "Lead check base Author check review"},
}

func TestStories(t *testing.T) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			w := newWorld(story.base, story.rounds)
			state, err := w.run(t.Context(), -1)
			if steps := strings.Join(w.steps, " "); err != nil || state != story.want || steps != story.steps {
				t.Errorf("got %s after %q (%v), want %s after %q", state, steps, err, story.want, story.steps)
			}
		})
	}
}

func TestNoStageIsRepeatedAfterARestart(t *testing.T) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			w := newWorld(story.base, story.rounds)
			state, err := w.run(t.Context(), 1)
			for errors.Is(err, errStopped) {
				state, err = w.run(t.Context(), 1)
			}
			if steps := strings.Join(w.steps, " "); err != nil || state != story.want || steps != story.steps {
				t.Errorf("got %s after %q (%v), want %s after %q", state, steps, err, story.want, story.steps)
			}
		})
	}
}

// A world stands in for all that the stages touch.
type world struct {
	base   string
	rounds []string

	mu     sync.Mutex
	record tasks.Record
	round  int
	steps  []string

	journal      []json.RawMessage
	next, stages int
}

func newWorld(base string, rounds []string) *world {
	w := &world{base: base, rounds: rounds, round: -1}
	w.record.Begin()
	return w
}

// run stops after a number of new stages, unless that is negative.
func (w *world) run(ctx context.Context, stages int) (tasks.State, error) {
	w.next, w.stages = 0, stages
	lead := squads.Agent{Name: "Lead", Lead: true}
	state, err := Run(ctx, Attempt{
		Brief:   runner.Brief{Starter: lead, Roster: squads.Squad{Agents: []squads.Agent{lead, {Name: "Author"}, {Name: "QA", QA: true}}}},
		Journal: w, Task: w, Folder: w, Agents: w, Slot: slots.NewPool(ctx).Slot(nil),
	})
	if err == nil {
		_, err = w.Update(func(r *tasks.Record) { r.Enter(state) })
	}
	return state, err
}

var errStopped = errors.New("the worker has stopped")

func (w *world) Step(_ string, result any, run func() error) error {
	if w.next == len(w.journal) {
		if w.stages == 0 {
			return errStopped
		}
		w.stages--
		err := run()
		recorded, encodeErr := json.Marshal(result)
		if w.journal = append(w.journal, recorded); err != nil || encodeErr != nil {
			return errors.Join(err, encodeErr)
		}
	}
	w.next++
	return json.Unmarshal(w.journal[w.next-1], result)
}

func (w *world) Update(edit func(*tasks.Record)) (tasks.Record, error) {
	edit(&w.record)
	_, err := w.record.Flush()
	return w.record, err
}

func (w *world) Run(_ context.Context, a runner.Assignment) (runner.Report, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if a.Role != runner.Reviewer {
		if w.round++; (a.Objections != nil) != (w.round > 0) {
			return runner.Report{}, fmt.Errorf("round %d has the objections %v", w.round, a.Objections)
		}
		w.steps, w.record.Result.Authors = append(w.steps, a.Agent.Name), []string{"Author"}
		return runner.Report{Tree: checkout.Tree(strings.Fields(w.rounds[w.round])[0])}, nil
	}
	if !a.Agent.QA {
		return runner.Report{Text: `{"approved":true}`}, nil
	}
	w.steps = append(w.steps, "review")
	says := strings.Fields(w.rounds[w.round])
	if slices.Contains(says, "nothing") {
		return runner.Report{}, errors.New("the model is down")
	}
	return runner.Report{Text: fmt.Sprintf(`{"approved":%t}`, slices.Contains(says, "yes"))}, nil
}

func (*world) Settings() (settings.Snapshot, error) {
	return settings.Snapshot{Tasks: settings.Tasks{MaxRevisions: 1, MaxTurns: 1, MaxTokens: 1}}, nil
}

func (*world) SetUp(context.Context) (workdir.Tooling, error) {
	return workdir.Tooling{Check: "test"}, nil
}

func (w *world) Check(_ context.Context, _ string, tree checkout.Tree) (process.Outcome, error) {
	return w.outcome("check", string(tree)), nil
}

func (w *world) CheckBase(context.Context, string, checkout.Tree) (process.Outcome, error) {
	return w.outcome("base", w.base), nil
}

func (w *world) outcome(step, code string) process.Outcome {
	if w.steps = append(w.steps, step); code == "bad" {
		return process.Outcome{ExitCode: 1}
	}
	return process.Outcome{}
}

func (*world) Unchanged(tree checkout.Tree) bool        { return tree == "start" }
func (*world) CaptureOwn(context.Context) (bool, error) { return true, nil }

func (*world) Diff(context.Context) ([]change.File, error) {
	return []change.File{{Path: "a", After: change.Version{Mode: change.Regular, Data: []byte("a\n")}}}, nil
}
