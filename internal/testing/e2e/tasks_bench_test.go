package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// newBench has Hannibal route to Face, who follows script in every task. Each reply takes latency.
func newBench(b *testing.B, script string, latency time.Duration, config string) *scene {
	s := newStage(b, map[string]string{"Hannibal": routeToFace, "Face": script}, map[string]string{
		"limits.js": limits, "docs/notes.md": "See [[style]].\n", "docs/style.md": "# Style\n\nHow we write\n",
	})
	s.patience = 10 * time.Minute
	s.model.FollowConversations(latency)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + config))
	b.ReportMetric(0, "ns/op")
	return s
}

// finishAll delegates tasks at once, and returns how long it took until all were ready.
func (w *window) finishAll(count int) time.Duration {
	start, seen := time.Now(), len(w.screen().Tasks)
	var delegating sync.WaitGroup
	for i := range count {
		delegating.Go(func() {
			if err := w.editor.Call(w.ctx, "squadls/tasks/delegate", object{"instruction": fmt.Sprint("Task ", i)}, nil); err != nil {
				w.t.Error(err)
			}
		})
	}
	delegating.Wait()
	ready := map[string]bool{}
	w.await("all tasks", func(s fakeeditor.Screen) bool {
		for _, task := range s.Tasks[seen:] {
			if task.State == tasks.Ready {
				ready[task.ID] = true
			} else if !task.State.Active() {
				w.t.Errorf("got %+v", task)
			}
		}
		seen = len(s.Tasks)
		return len(ready) == count || w.t.Failed()
	})
	return time.Since(start)
}

// BenchmarkManyTasks delegates 200 tasks at once, and hovers every 10 ms meanwhile.
func BenchmarkManyTasks(b *testing.B) {
	for _, parallel := range []int{settings.DefaultTasks().Parallel, 200} {
		b.Run(fmt.Sprint("parallel=", parallel), func(b *testing.B) {
			s := newBench(b, raiseRetries, 50*time.Millisecond, fmt.Sprintf("[tasks]\nparallel = %d\n", parallel))
			w := s.window(s.Project)
			w.open(s.path("docs/notes.md"))
			hover := func() time.Duration {
				time.Sleep(10 * time.Millisecond)
				start := time.Now()
				answer := w.hover("tyle")
				took := time.Since(start)
				wantText(b, answer, "How we write")
				return took
			}
			w.await("the wiki", func(s fakeeditor.Screen) bool { return reloads(s, "wiki") > 0 })
			var idle, busy []time.Duration
			for range 300 {
				idle = append(idle, hover())
			}
			finished := make(chan time.Duration, 1)
			go func() { finished <- w.finishAll(200) }()
			for len(finished) == 0 {
				busy = append(busy, hover())
			}
			b.ReportMetric((<-finished).Seconds(), "s")
			b.ReportMetric(peakMB(b, s.workerPID()), "worker-peak-MB")
			b.ReportMetric(milliseconds(percentile(idle, 50)), "idle-hover-ms")
			b.ReportMetric(float64(percentile(busy, 50))/float64(percentile(idle, 50)), "busy/idle-hover")
			b.ReportMetric(milliseconds(percentile(busy, 95)), "busy-hover-p95-ms")
		})
	}
}

// peakMB returns the most resident memory that a process has had. It needs Linux.
func peakMB(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(b, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	kibibytes, err := strconv.ParseFloat(strings.Fields(peak)[0], 64)
	must(b, err)
	return kibibytes * 1024 / 1e6
}

// BenchmarkStoredTasks compares homes with 100 and 10,000 stored tasks, in turns. Both fill a list.
func BenchmarkStoredTasks(b *testing.B) {
	var script strings.Builder
	for i := range 40 {
		fmt.Fprintf(&script, "file_ops {\"operation\":\"read\",\"path\":\"limits.js\",\"limit\":%d}\n", i+1)
	}
	homes := []*scene{newBench(b, script.String(), 0, ""), newBench(b, script.String(), 0, "")}
	for _, s := range homes {
		s.mustRun("task", "discard", s.reaches(s.delegate("--agent", "Face", "Read"), tasks.Done).ID)
	}
	homes[0].copyTask(99)
	homes[1].copyTask(9999)

	var steps, lists [2][]time.Duration
	for range 5 {
		for i, s := range homes {
			before := len(s.model.Requests())
			s.mustRun("delegate", "--agent", "Face", "Read")
			requests := s.model.Requests()[before:]
			for j := range requests[1:] {
				steps[i] = append(steps[i], requests[j+1].Time.Sub(requests[j].Time)/2) // a model call and a tool call
			}
			for range 5 {
				start := time.Now()
				s.mustRun("task", "list")
				lists[i] = append(lists[i], time.Since(start))
			}
		}
	}
	for name, samples := range map[string][2][]time.Duration{"step": steps, "list": lists} {
		b.ReportMetric(milliseconds(percentile(samples[1], 50)), name+"-ms")
		b.ReportMetric(float64(percentile(samples[1], 50))/float64(percentile(samples[0], 50)), name+"-10000/100")
	}
	b.ReportMetric(median(5, func(int) { homes[1].mustRun("task", "list", "--limit", "0") }), "list-all-ms")
}

// BenchmarkOpenOnWaitingTasks opens an editor on 2,000 tasks that are ready, all on one file, and on 200.
func BenchmarkOpenOnWaitingTasks(b *testing.B) {
	var opening, typing, memory [2]float64
	for i, count := range []int{200, 2000} {
		s := newBench(b, raiseRetries, 0, "")
		s.reaches(s.delegate("Raise it", "--file", "limits.js:1"), tasks.Ready)
		s.copyTask(count - 1)
		start := time.Now()
		w := s.editing()
		w.awaitMessage("tasks await you")
		screen := w.await("their markers", func(s fakeeditor.Screen) bool {
			return strings.Contains(fmt.Sprint(s.Diagnostics[w.file]), fmt.Sprint(count-50, " older tasks"))
		})
		opening[i] = milliseconds(time.Since(start))
		wantEqual(b, "the number of messages", len(screen.Messages), 1)
		typing[i] = median(21, func(int) {
			w.edit("retries", "retries ")
			w.call("textDocument/hover", object{"textDocument": object{"uri": fakeeditor.URI(w.file)}, "position": fakeeditor.Position{}}, nil)
		})
		memory[i] = residentMB(b, w.server.Process.Pid)
	}
	for name, figures := range map[string][2]float64{"open-ms": opening, "keystroke-hover-ms": typing, "rss-MB": memory} {
		b.ReportMetric(figures[1], name)
		b.ReportMetric(figures[1]/figures[0], name+"-2000/200")
	}
}

// copyTask stores older copies of the home's one task, each with its diff and the start of its log and conversation.
func (s *scene) copyTask(copies int) {
	numbers := fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) `, copies)
	for _, statement := range []string{
		`INSERT INTO tasks (id, workspace, state, created, version, squad, decided_at, record)
			SELECT 'copy' || i, workspace, state, created - i, -i, squad, decided_at, json_set(record, '$.id', 'copy' || i) FROM tasks, n`,
		`INSERT INTO attachments SELECT 'copy' || i, name, record FROM attachments, n`,
		`INSERT INTO blobs SELECT 'copy' || i, sum, data FROM blobs, n`,
		`INSERT INTO events SELECT 'copy' || i, seq, -i, record FROM events, n WHERE seq <= 20`,
		`INSERT INTO messages SELECT 'copy' || i, conversation, seq, record FROM messages, n WHERE seq < 10`,
	} {
		_, err := s.database().Exec(numbers + statement)
		s.must(err)
	}
}

// BenchmarkEventLatency times events from when the worker makes them until a second window has them.
func BenchmarkEventLatency(b *testing.B) {
	s := newBench(b, raiseRetries, 20*time.Millisecond, "")
	first, second := s.editing(), s.editing()
	var delays []time.Duration
	for range 20 {
		id := first.onTask("delegate", object{"instruction": "Raise the retries"}).ID
		caughtUp := len(second.screen().Events)
		second.await("the task", func(screen fakeeditor.Screen) bool {
			for _, e := range screen.Events[caughtUp:] {
				delays = append(delays, time.Since(e.Event.Time))
			}
			caughtUp = len(screen.Events)
			return latest(screen)[id].State == tasks.Ready
		})
	}
	reportAgainst(b, "event", delays, 50*time.Millisecond)
}

// BenchmarkCancel times a cancel in an editor until the model's connection, or a command's child, is gone.
func BenchmarkCancel(b *testing.B) {
	s := newBench(b, "!if THINK !hold never\n"+`shell {"command":"sleep 60 & echo $! > ~/pid; wait"}`, 0, "[policy]\nwritable = [\"~\"]\n")
	w := s.editing()
	cancel := func(id string, gone func() bool) time.Duration {
		var cancelling sync.WaitGroup
		defer cancelling.Wait()
		start := time.Now()
		cancelling.Go(func() {
			if err := w.editor.Call(w.ctx, "squadls/tasks/cancel", object{"id": id}, nil); err != nil {
				b.Error(err)
			}
		})
		s.until("it is gone", gone)
		return time.Since(start)
	}
	isOpen := func(r scripted.Request) bool { return !r.Answered && !r.Dropped }
	var streams, commands []time.Duration
	for range 20 {
		id := s.delegate("--agent", "Face", "THINK")
		s.until("the model is asked", func() bool { return slices.ContainsFunc(s.model.Requests(), isOpen) })
		streams = append(streams, cancel(id, func() bool { return !slices.ContainsFunc(s.model.Requests(), isOpen) }))

		pidFile := filepath.Join(s.Dir, "user", "pid")
		id = s.delegate("--agent", "Face", "Sleep")
		var pid []byte
		s.until("the command runs", func() bool {
			pid, _ = os.ReadFile(pidFile) // It is yet to be written.
			return len(pid) > 0
		})
		commands = append(commands, cancel(id, func() bool {
			stat, err := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		}))
		s.must(os.Remove(pidFile))
	}
	reportAgainst(b, "stream", streams, 200*time.Millisecond)
	reportAgainst(b, "command", commands, 200*time.Millisecond)
}

func reportAgainst(b *testing.B, name string, samples []time.Duration, target time.Duration) {
	b.ReportMetric(milliseconds(percentile(samples, 50)), name+"-ms")
	b.ReportMetric(milliseconds(percentile(samples, 95)), name+"-p95-ms")
	b.ReportMetric(float64(percentile(samples, 95))/float64(target), name+"-p95/target")
}

// BenchmarkLongConversation compares the last turns of 600 with the first. A turn reads a short
// file, and is timed from the model's reply until the next request has arrived whole.
func BenchmarkLongConversation(b *testing.B) {
	const turns, sample = 600, 50
	files, script := map[string]string{}, ""
	for i := range turns {
		files[fmt.Sprint("src/", i)] = strings.Repeat(fmt.Sprintf("Line of file %d.\n", i), 10)
		script += fmt.Sprintf(`file_ops {"operation":"read","path":"src/%d"}`+"\n", i)
	}
	s := newStage(b, map[string]string{"Face": script}, files)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "context_window = 1000000\n[tasks]\nmax_turns = 1000\nmax_tokens = 100000000\n"))
	s.mustRun("delegate", "--agent", "Face", "Read the files")
	requests := s.model.Requests()
	times := make([]time.Duration, turns)
	for i := range times {
		times[i] = requests[i+1].Time.Sub(requests[i].Replied)
	}
	first, last := percentile(times[:sample], 50), percentile(times[turns-sample:], 50)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(first), "first-ms")
	b.ReportMetric(float64(last)/float64(first), "last/first")
	b.ReportMetric(float64(len(requests[turns].Body))/1024, "last-KB")
}
