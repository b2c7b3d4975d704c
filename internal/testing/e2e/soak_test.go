//go:build soak && linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

var (
	soakEdits = flag.Int("soak.edits", 10_000, "how many edits, reloads and tool calls, each, go through one server")
	soakTasks = flag.Int("soak.tasks", 300, "how many tasks go through one worker")
)

// A subject is a process under load.
type subject struct {
	pid   func() int
	round func(i int)
	dump  func() string // waits for what the process prints after SIGQUIT
}

func TestSoakServer(t *testing.T) {
	soak(t, (*soakEdits+2)/3, func() subject {
		s := newStage(t, nil, map[string]string{"docs/notes.md": "See [[style]].\n\nDraft 0.\n", "docs/style.md": "# Style\n"})
		s.patience = time.Hour
		w, edits := s.window(s.Project), 0
		w.open(s.path("docs/notes.md"))
		return subject{
			pid:  func() int { return w.server.Process.Pid },
			dump: func() string { return fmt.Sprint(w.editor.Wait()) },
			round: func(i int) {
				word := fmt.Sprintf("word%dx", i)
				s.save(s.path(".claude/skills/lint/SKILL.md"), skillText("lint", word))
				s.save(s.path("docs/style.md"), "# Style\n\n"+word+"\n")
				s.save(filepath.Join(s.Home, "config.toml"), "[tools."+word+"]\ncommand = ['cat']\n")
				s.must(os.Chtimes(filepath.Join(s.Home, "config.toml"), time.Time{}, time.Now().Add(-time.Minute))) // A fresh one has to settle.
				for range 3 {
					w.edit(fmt.Sprintf("Draft %d.", edits), fmt.Sprintf("Draft %d.", edits+1))
					edits++
				}
				w.afterReloads(func() bool {
					return w.hasSkills("lint: "+word)() && strings.Contains(w.hover("tyle"), word) && w.hasTool(word)
				})
				wantText(t, w.callTool(word, object{"a": word}).Text, word)
				wantText(t, w.callTool("wiki_search", object{"query": word}).Text, "docs/style.md")
				wantText(t, w.callTool("squad_skill", object{"name": "lint"}).Text, "The body of lint")
			},
		}
	})
}

func TestSoakWorker(t *testing.T) {
	const atOnce = 4
	script := `file_search {"pattern":"retries"}` + "\n" + `shell {"command":"cat limits.js"}` + "\n" + raiseRetries
	soak(t, *soakTasks/atOnce, func() subject {
		s := newStage(t, map[string]string{"Hannibal": routeToFace, "Face": script}, nil)
		s.patience = time.Hour
		s.model.FollowConversations(0)
		w := s.window(s.Project)
		return subject{
			pid: s.workerPID,
			round: func(int) {
				seen := len(w.screen().Tasks)
				since := func(s fakeeditor.Screen) map[string]tasks.Task {
					return latest(fakeeditor.Screen{Tasks: s.Tasks[seen:]})
				}
				w.finishAll(atOnce)
				for id := range since(w.screen()) {
					w.onTask("discard", object{"id": id})
					w.await("the discard", func(s fakeeditor.Screen) bool { return since(s)[id].State == tasks.Discarded })
				}
			},
			dump: func() (log string) {
				s.until("the worker has printed its stacks", func() bool {
					text, err := os.ReadFile(s.runtimeFiles("worker.log")[0])
					s.must(err)
					log = string(text)
					return registers.MatchString(log)
				})
				return log
			},
		}
	})
}

var (
	registers = regexp.MustCompile(`(?m)^(rax|r0) +0x`)
	// ownGoroutine leaves out those of the runtime, whose number follows the processors'.
	ownGoroutine = regexp.MustCompile(`(?m)^created by (?:[^r]|r[^u])\S*`)
)

// soak puts a process through rounds. It must end with the goroutines of one that had only a few,
// and use in its last third about what it did in the third before.
func soak(t *testing.T, rounds int, start func() subject) {
	const fewRounds, spare, growth = 3, 4, 1.15
	run := func(rounds int) (samples []usage, goroutines []string) {
		s, pid := start(), 0
		for i := range rounds {
			s.round(i)
			if i == 0 {
				pid = s.pid()
			}
			if t.Failed() || s.pid() != pid {
				t.Fatalf("round %d failed, or did not run in process %d", i, pid)
			}
			samples = append(samples, usageOf(t, pid))
		}
		if err := syscall.Kill(pid, syscall.SIGQUIT); err != nil {
			t.Fatal(err)
		}
		return samples, slices.Sorted(slices.Values(ownGoroutine.FindAllString(s.dump(), -1)))
	}
	_, fresh := run(fewRounds)
	samples, soaked := run(rounds)

	t.Logf("goroutines: %d after %d rounds, %d after %d", len(fresh), fewRounds, len(soaked), rounds)
	if len(fresh) == 0 || len(soaked) > len(fresh)+spare {
		t.Errorf("the goroutines were\n%s\nand became\n%s", strings.Join(fresh, "\n"), strings.Join(soaked, "\n"))
	}
	for name := range samples[0] {
		var thirds []int
		for third := range slices.Chunk(samples, (rounds+2)/3) {
			thirds = append(thirds, typical(third, name))
		}
		t.Logf("%s, by thirds: %v", name, thirds)
		if float64(thirds[2]) > max(float64(thirds[1]+spare), float64(thirds[1])*growth) {
			t.Errorf("%s is not flat", name)
		}
	}
}

// A usage is what a process holds at one moment, by name.
type usage map[string]int

func usageOf(t *testing.T, pid int) usage {
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	if err != nil {
		t.Fatal(err)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Fatal(err)
	}
	field := func(name string) int {
		_, rest, _ := strings.Cut(string(status), name+":")
		n, err := strconv.Atoi(strings.Fields(rest)[0])
		if err != nil {
			t.Fatalf("no %s in %s", name, status)
		}
		return n
	}
	return usage{"descriptors": len(descriptors), "threads": field("Threads"), "RssAnon in KiB": field("RssAnon")}
}

// typical returns a median, which a garbage collection or a passing child does not move.
func typical(samples []usage, name string) int {
	var values []int
	for _, sample := range samples {
		values = append(values, sample[name])
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// afterReloads asks again after each reload, until settled holds.
func (w *window) afterReloads(settled func() bool) {
	for seen := len(w.screen().Reloads); !settled(); {
		seen = len(w.await("a reload", func(s fakeeditor.Screen) bool { return len(s.Reloads) > seen }).Reloads)
	}
}
