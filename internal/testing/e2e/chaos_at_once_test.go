package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// atOnceScripts have a plan approved, and then two attempts, each of two specialists whose parts conflict.
var atOnceScripts = map[string]string{
	"Hannibal": `!if choose_attempt choose_attempt {"attempt":2,"reason":"It is the second."}
!if submit_plan submit_plan {"plan":"In two parts."}
squad_route {"agent":"Face","task":"PART-a"} &&& squad_route {"agent":"Face","task":"PART-b"}`,
	"Face": `!if "one" !while interrupted file_ops {"operation":"write","path":"model","content":"one\n"}
!if "two" !while interrupted file_ops {"operation":"write","path":"model","content":"two\n"}
!if PART-a shell {"command":"sleep 0.02; echo $SQUADLS_TASK $(cat model) a >> ~/log"}
!if PART-b shell {"command":"echo $SQUADLS_TASK $(cat model) b >> ~/log; sleep 0.02"}
!if PART-a !while interrupted shell {"command":"echo a > a; echo a > shared"}
!if PART-b !while interrupted shell {"command":"echo b > b; echo b > shared"}
say Written.
!while interrupted file_ops {"operation":"write","path":"shared","content":"both\n"}`,
}

const atOnceConfig = "check = \"test -e shared\"\npool_size = 2\nattempts = 2\nattempt_models = [\"scripted/one\", \"scripted/two\"]\n"

// wantAtOnceResult checks that nothing was lost or done twice in a task of atOnceScripts.
func (s *scene) wantAtOnceResult(id string, messages []string) {
	s.t.Helper()
	log := s.mustRun("task", "log", id)
	wantText(s.t, s.mustRun("task", "diff", id)+log, "+two\n", "+a\n", "+b\n", "+both\n")
	wantText(s.t, s.mustRun("task", "diff", id, "--attempt", "1")+log, "+one\n", "+a\n", "+b\n", "+both\n")
	var reviewed string
	for _, request := range s.model.Requests() {
		if request.Script == "Hannibal.review" {
			reviewed = request.Body
		}
	}
	for _, message := range messages {
		if strings.Count(reviewed, message) != 1 || strings.Count(log, message) != 1 {
			s.t.Fatalf("%q is not once in the log and once in the last review:\n%s\n%s", message, log, reviewed)
		}
	}
}

// TestChaosAtOnce kills the worker of tasks that are planned, steered, and worked on in several forks at once.
func TestChaosAtOnce(t *testing.T) {
	t.Parallel()
	s, random := newStage(t, atOnceScripts, map[string]string{"shared": "0\n"}), rand.New(rand.NewPCG(*chaosSeed, 1))
	s.model.FollowConversations(10 * time.Millisecond)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[tasks]\n" + atOnceConfig + "[policy]\nwritable = [\"~\"]\n"))
	kills, delegated := 0, 0
	for ; kills < *chaosKills; delegated++ {
		id := s.delegate("--plan", "Do both parts")
		var messages []string
		// Showing the task starts a worker if there is none.
		for task := s.show(id); task.State != tasks.Ready; task = s.show(id) {
			switch {
			case !task.State.Active():
				t.Fatalf("got %+v\n%s", task, s.mustRun("task", "log", id))
			case task.Question != nil:
				s.mustRun("task", "answer", id, "approve")
			case len(messages) < 3 && random.IntN(4) == 0:
				messages = append(messages, fmt.Sprintf("Remark %d.", len(messages)))
				s.mustRun("task", "steer", id, messages[len(messages)-1])
			}
			events := func() int { return strings.Count(s.mustRun("task", "log", id), "\n") }
			target := events() + 1 + random.IntN(8)
			s.until("the task moves on", func() bool {
				task := s.show(id)
				return task.Question != nil || !task.State.Active() || events() >= target
			})
			if worker, err := os.FindProcess(s.workerPID()); err == nil && worker.Pid != 0 && worker.Kill() == nil {
				kills++
			}
		}
		s.wantAtOnceResult(id, messages)
		s.mustRun("task", "discard", id)
	}

	log, err := os.ReadFile(filepath.Join(s.Dir, "user", "log"))
	s.must(err)
	if lines := slices.Sorted(strings.Lines(string(log))); len(slices.Compact(slices.Clone(lines))) != len(lines) {
		t.Errorf("a command ran twice:\n%s", log)
	}
	s.reaches(s.delegate("--attempts", "1", "--agent", "B.A. Baracus", "Look"), tasks.Done) // A new worker clears up after the last.
	s.until("no fork is left", func() bool {
		held, _ := filepath.Glob(filepath.Join(s.Home, "pool", "*", "*", "objects"))
		extra, _ := filepath.Glob(filepath.Join(s.Home, "pool", "*", "[2-9]"))
		return len(held)+len(extra) == 0
	})
	t.Logf("seed %d: %d tasks, %d kills", *chaosSeed, delegated, kills)
}
