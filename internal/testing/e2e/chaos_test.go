package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

var (
	chaosKills = flag.Int("chaos.kills", 6, "how many processes TestChaos kills, at least")
	chaosSeed  = flag.Uint64("chaos.seed", 1, "the seed of TestChaos")
	chaosTasks = flag.Int("chaos.tasks", 2, "how many tasks TestChaos runs at once")
)

// chaosScripts take a task through a question, a timer, a failed check and a veto.
// Face repeats an edit that was interrupted, as a model would, but never a command
// that is logged, so any double in the log is squadls's.
var chaosScripts = map[string]string{
	"Hannibal": "say $REQUEST &&& " + routeToFace + "\nsay $REQUEST",
	"Face": `say $REQUEST &&& shell {"command":"echo $SQUADLS_TASK first >> ~/log; sleep 0.02"}
say $REQUEST &&& ask_user {"question":"How many?"}
!while interrupted say $REQUEST &&& file_ops {"operation":"write","path":"limit","content":"broken\n"}
say $REQUEST &&& wait {"seconds":0.05}
say $REQUEST
!while interrupted say $REQUEST &&& shell {"command":"mkdir -p parts; for i in $(seq 40); do echo $i > parts/$i; done; rm -f old; echo reckless > limit"}
say $REQUEST &&& shell {"command":"echo $SQUADLS_TASK second >> ~/log"}
say $REQUEST
!while interrupted say $REQUEST &&& file_ops {"operation":"write","path":"limit","content":"5\n"}
say $REQUEST &&& shell {"command":"sleep 0.02; echo $SQUADLS_TASK third >> ~/log"}
say $REQUEST`,
	"*.review": `!if +reckless say $REQUEST &&& submit_review {"approved":false,"comments":"Too many."}
say $REQUEST &&& submit_review {"approved":true,"comments":"Fine."}`,
}

// TestChaos kills workers, language servers and decisions at random, and compares
// what comes of the tasks with one that was left in peace. The seed fixes the
// choices, though not how far each process has got.
func TestChaos(t *testing.T) {
	t.Parallel()
	c := &chaos{
		scene:  newStage(t, chaosScripts, map[string]string{"limit": "3\n", "old": "old\n"}),
		random: rand.New(rand.NewPCG(*chaosSeed, 0)), kills: map[string]int{},
	}
	c.model.FollowConversations(10 * time.Millisecond)
	c.must(c.Configure(testbed.ScriptedConfig(c.model.URL()) + "[tasks]\ncheck = \"! grep broken limit\"\n[policy]\nwritable = [\"~\"]\n"))
	c.before = c.files()
	c.inPeace()
	for c.total() < *chaosKills {
		c.round()
	}
	c.checkCommands()
	lost, cut := c.checkModelCalls()
	t.Logf("seed %d: %d tasks, %d kills %v, %d decisions undone; of %d model calls, %d were cut short and %d sent but not yet stored",
		*chaosSeed, c.delegated, c.total(), c.kills, c.undone, len(c.model.Requests()), cut, lost)
}

type chaos struct {
	*scene
	random *rand.Rand

	// These are what a task comes to in peace.
	diff          string
	story         []string
	before, after map[string]string
	deciding      time.Duration

	delegated, undone int
	kills             map[string]int
	workerKills       []time.Time
	lastWorker        int
	logs              map[string][]tasks.Event

	open  *window
	heard map[string][]tasks.Event // by all windows of this round, one after the other
}

func (c *chaos) total() int { return c.kills["worker"] + c.kills["server"] + c.kills["decision"] }

func (c *chaos) files() map[string]string {
	files, err := testbed.ReadFiles(c.Project)
	c.must(err)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, ".git/") })
	return files
}

func (c *chaos) inPeace() {
	c.logs = map[string][]tasks.Event{}
	id := c.work(1, func() {})[0]
	c.diff, c.story = c.mustRun("task", "diff", id), story(c.logs[id])
	wantText(c.t, strings.Join(c.story, "\n"), "How many?", "did not approve", "approved")
	c.wantPrompt("broken\\n[exit status 1]")
	start := time.Now()
	c.mustRun("task", "accept", id)
	c.deciding, c.after = time.Since(start), c.files()
	c.mustRun("task", "revert", id)
}

func (c *chaos) round() {
	ids := c.work(*chaosTasks, c.strike)
	for _, id := range ids {
		if diff := c.mustRun("task", "diff", id); diff != c.diff {
			c.t.Fatalf("the diff of %s is\n%s\nwant\n%s", id, diff, c.diff)
		}
		if got := story(c.logs[id]); !slices.Equal(got, c.story) {
			c.t.Fatalf("the story of %s is\n%q\nwant\n%q", id, got, c.story)
		}
	}
	c.decide("accept", ids[0], tasks.Accepted)
	c.decide("revert", ids[0], tasks.Ready)
}

// story returns the events that no crash may add to or take from. A check that is
// cut short starts over, and so is not among them.
func story(log []tasks.Event) (told []string) {
	for _, event := range log {
		if slices.Contains([]tasks.EventKind{"question", "answer", "review", "error"}, event.Kind) {
			told = append(told, string(event.Kind)+" "+event.Agent+" "+event.Text)
		}
	}
	return told
}

// work sees tasks through to ready in an editor, which alone starts workers again.
func (c *chaos) work(count int, strike func()) (ids []string) {
	c.open, c.heard = c.window(c.Project), map[string][]tasks.Event{}
	for range count {
		c.delegated++
		ids = append(ids, c.open.onTask("delegate", object{"instruction": fmt.Sprintf("Raise the limit, for the %dth time", c.delegated)}).ID)
	}
	c.catchUp(ids)
	for c.advance(ids, c.random.IntN(8*count)) {
		time.Sleep(time.Duration(c.random.Int64N(int64(30 * time.Millisecond))))
		if strike(); c.open == nil {
			c.open = c.window(c.Project)
			c.catchUp(ids)
		}
	}
	c.hear(c.open.screen())
	for _, id := range ids {
		c.logs[id] = c.events(id, 0)
		if !slices.Equal(c.heard[id], c.logs[id]) {
			c.t.Fatalf("the editor heard\n%v\nof the log\n%v", c.heard[id], c.logs[id])
		}
	}
	c.must(c.open.editor.Quit(c.open.ctx))
	return ids
}

// advance answers questions until there have been more events. It reports false once all tasks are ready.
func (c *chaos) advance(ids []string, events int) (active bool) {
	target := len(c.open.screen().Events) + events
	c.until("the tasks move on", func() bool {
		screen := c.open.screen()
		seen := latest(screen)
		active = false
		for _, id := range ids {
			task := seen[id]
			if !task.State.Active() && task.State != tasks.Ready {
				c.t.Fatalf("got %+v\n%s", task, c.mustRun("task", "log", id))
			}
			if active = active || task.State.Active(); task.Question != nil {
				c.open.onTask("answer", object{"id": id, "text": "Five"})
				c.open.await("the answer", func(s fakeeditor.Screen) bool { return latest(s)[id].Question == nil })
			}
		}
		return !active || len(screen.Events) >= target
	})
	return active
}

func (c *chaos) strike() {
	if c.random.IntN(4) == 0 {
		screen := c.open.screen()
		c.must(c.open.server.Process.Kill())
		c.hear(screen)
		c.kills["server"]++
		c.open = nil
	} else if pid := c.workerPID(); pid != 0 && pid != c.lastWorker {
		worker, err := os.FindProcess(pid)
		c.must(err)
		c.must(worker.Kill())
		c.lastWorker, c.workerKills = pid, append(c.workerKills, time.Now())
		c.kills["worker"]++
	}
}

func (c *chaos) events(id string, after int) []tasks.Event {
	var log struct{ Events []tasks.Event }
	c.open.call("squadls/tasks/events", object{"id": id, "after": after}, &log)
	return log.Events
}

// catchUp does what a client does on connecting: as it is told of a task, it asks for what it has missed.
func (c *chaos) catchUp(ids []string) {
	for _, id := range ids {
		c.open.await("task "+id, func(s fakeeditor.Screen) bool { return latest(s)[id].ID == id })
		c.heard[id] = append(c.heard[id], c.events(id, len(c.heard[id]))...)
	}
}

// hear adds a window's notifications to what it caught up on, which they may overlap.
func (c *chaos) hear(screen fakeeditor.Screen) {
	last := map[string]int{}
	for _, e := range screen.Events {
		if last[e.ID] != 0 && e.Event.Seq != last[e.ID]+1 {
			c.t.Fatalf("event %d of %s came after %d", e.Event.Seq, e.ID, last[e.ID])
		}
		if last[e.ID] = e.Event.Seq; e.Event.Seq > len(c.heard[e.ID]) {
			c.heard[e.ID] = append(c.heard[e.ID], e.Event)
		}
	}
}

// decide kills an accept or a revert. The project must then be wholly as the task's state says.
func (c *chaos) decide(verb, id string, want tasks.State) {
	decision := c.Command(c.t.Context(), "task", verb, id)
	c.must(decision.Start())
	time.Sleep(c.deciding/2 + time.Duration(c.random.Int64N(int64(c.deciding/2)))) // The first half is starting up.
	_ = decision.Process.Kill()                                                    // It may have finished.
	if decision.Wait() != nil {
		c.kills["decision"]++
	}
	for range 2 {
		task, files := c.show(id), c.before
		if task.State == tasks.Accepted {
			files = c.after
		}
		if got := c.files(); !maps.Equal(got, files) {
			c.t.Fatalf("after %s, the task is %s and the project holds %q", verb, task.State, got)
		}
		if task.State == want {
			return
		}
		if slices.ContainsFunc(task.Warnings, func(w tasks.Warning) bool { return w.Kind == "interrupted" }) {
			c.undone++
		}
		c.mustRun("task", verb, id)
	}
	c.t.Fatalf("%s did not make the task %s", verb, want)
}

// checkCommands allows a command to be missing only for one that an agent was told was interrupted.
func (c *chaos) checkCommands() {
	log, err := os.ReadFile(filepath.Join(c.Dir, "user", "log"))
	c.must(err)
	lines := slices.Sorted(strings.Lines(string(log)))
	if unique := slices.Compact(slices.Clone(lines)); len(unique) != len(lines) {
		c.t.Errorf("a command ran twice:\n%s", log)
	}
	most := 0
	for task := 1; task <= c.delegated; task++ {
		told := 0
		for _, request := range c.model.Requests() {
			if request.Script == "Face" && strings.Contains(request.Body, fmt.Sprintf("for the %dth time", task)) {
				told = strings.Count(request.Body, "interrupted by a restart")
			}
		}
		most += told
	}
	if missing := 3*c.delegated - len(lines); missing > most {
		c.t.Errorf("%d commands did not run, and agents were told of %d", missing, most)
	}
}

// checkModelCalls allows a request to be made again only if its reply was never
// stored, and a worker was killed meanwhile. Each reply says its request's number.
func (c *chaos) checkModelCalls() (lost, cut int) {
	stored := map[string]bool{}
	for _, log := range c.logs {
		for _, event := range log {
			if event.Kind == "message" {
				stored[event.Text] = true
			}
		}
	}
	requests, earlier := c.model.Requests(), map[string]int{}
	for i, request := range requests {
		if j, again := earlier[request.Body]; again {
			// The mock may get to a request a little after its sender has died.
			killed := slices.ContainsFunc(c.workerKills, func(at time.Time) bool {
				return at.After(requests[j].Time.Add(-time.Second)) && at.Before(request.Time)
			})
			switch {
			case stored[fmt.Sprint(j+1)] || !killed:
				c.t.Errorf("request %d, of %s, repeats %d; a worker was killed between them: %v", i+1, request.Script, j+1, killed)
			case requests[j].Answered:
				lost++
			default:
				cut++
			}
		}
		earlier[request.Body] = i
	}
	if kept := len(requests) - lost - cut; kept != len(stored) {
		c.t.Errorf("%d different requests were made, and %d replies stored", kept, len(stored))
	}
	return lost, cut
}
