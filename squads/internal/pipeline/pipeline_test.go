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

	"squadls/squads"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// In a story, each round is what the author makes and then what QA says of it.
var stories = map[string]struct {
	rounds []string
	want   tasks.State
	steps  string
}{
	"approved":                 {[]string{"good yes"}, tasks.Ready, "Lead check review"},
	"no change":                {[]string{"start"}, tasks.Done, "Lead"},
	"veto goes to the author":  {[]string{"good no", "good yes"}, tasks.Ready, "Lead check review Author check review"},
	"veto outlasts the rounds": {[]string{"good no", "good no"}, tasks.Vetoed, "Lead check review Author check review"},
	"no verdict":               {[]string{"good nothing"}, tasks.Vetoed, "Lead check review"},
	"broken, then fixed":       {[]string{"bad", "good yes"}, tasks.Ready, "Lead check Author check review"},
	"stays broken":             {[]string{"bad", "bad"}, tasks.Vetoed, "Lead check Author check"},
	"broken by a revision":     {[]string{"good no", "bad"}, tasks.Vetoed, "Lead check review Author check"},
	"no test, and no need":     {[]string{"untested", "untested yes"}, tasks.Ready, "Lead check Author review"},
	"a test costs no revision": {[]string{"untested", "good no", "untested yes"}, tasks.Ready, "Lead check Author check review Author check review"},
	"weakened":                 {[]string{"weak yes"}, tasks.Vetoed, "Lead check review"},
	"weakened for a reason":    {[]string{"weak yes justified"}, tasks.Ready, "Lead check review"},
}

func TestStories(t *testing.T) {
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			w := newWorld(story.rounds)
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
			w := newWorld(story.rounds)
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
	rounds []string

	mu     sync.Mutex
	record tasks.Record
	round  int
	steps  []string

	journal      []json.RawMessage
	next, stages int
}

func newWorld(rounds []string) *world {
	w := &world{rounds: rounds, round: -1}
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
		Prover: func(context.Context, string) Prover { return w },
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

func (*world) Await(ctx context.Context, _ func(tasks.Record) bool) error {
	<-ctx.Done()
	return ctx.Err()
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
	says := strings.Fields(w.rounds[w.round])
	verdict := runner.Verdict{Approved: !a.Agent.QA || slices.Contains(says, "yes")}
	if !a.Agent.QA || slices.Contains(says, "justified") {
		verdict.TestChanges = []tasks.TestChange{{Path: "a", Reason: "asked for"}}
	}
	if a.Agent.QA {
		if w.steps = append(w.steps, "review"); slices.Contains(says, "nothing") {
			return runner.Report{}, errors.New("the model is down")
		}
	}
	return runner.Report{Verdict: verdict}, nil
}

func (*world) Settings() (settings.Snapshot, error) {
	return settings.Snapshot{Tasks: settings.Tasks{MaxRevisions: 1, MaxTurns: 1, MaxTokens: 1}}, nil
}

func (*world) SetUp(context.Context) (workdir.Tooling, error) {
	return workdir.Tooling{Check: "test"}, nil
}

func (*world) Start() {}
func (*world) Close() {}

func (w *world) Prove(context.Context, []change.File) (proof.Result, error) {
	w.steps = append(w.steps, "check")
	return map[string]proof.Result{
		"good":     {Proof: tasks.Proof{Level: tasks.Proved}},
		"bad":      {Proof: tasks.Proof{Level: tasks.Disproved}},
		"untested": {Proof: tasks.Proof{Level: tasks.Checked}, LacksTest: true},
		"weak":     {Proof: tasks.Proof{Level: tasks.Checked, ChangedFiles: []string{"a"}}},
	}[strings.Fields(w.rounds[w.round])[0]], nil
}

func (*world) Unchanged(tree checkout.Tree) bool        { return tree == "start" }
func (*world) CaptureOpening() (checkout.Tree, error)   { return "", nil }
func (*world) CaptureOwn(context.Context) (bool, error) { return true, nil }

func (*world) Diff(context.Context) ([]change.File, error) {
	return []change.File{{Path: "a", After: change.Version{Mode: change.Regular, Data: []byte("a\n")}}}, nil
}
