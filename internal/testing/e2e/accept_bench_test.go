package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"squadls/squads/tasks"
)

// BenchmarkAcceptOneLine accepts a task of one line in a project of 200 files and in one of 200,000, in turns.
func BenchmarkAcceptOneLine(b *testing.B) {
	var projects [2]*scene
	for i, count := range []int{200, 200_000} {
		files := map[string]string{"limits.js": limits}
		for n := range count - 1 {
			files[fmt.Sprintf("src/%d/%d.txt", n/200, n)] = fmt.Sprintln(n % 1000)
		}
		projects[i] = newStage(b, map[string]string{"Face": raiseRetries}, files)
		projects[i].model.FollowConversations(0)
		projects[i].patience = 10 * time.Minute
	}
	var times [2][]time.Duration
	for range 5 {
		for i, s := range projects {
			id := s.reaches(s.delegate("--agent", "Face", "Raise"), tasks.Ready).ID
			s.mustRun("worker", "--stop")
			start := time.Now()
			s.mustRun("task", "accept", id)
			times[i] = append(times[i], time.Since(start))
			s.wantDisk("limits.js", raised)
			s.mustRun("task", "revert", id)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(percentile(times[0], 50)), "small-ms")
	b.ReportMetric(float64(percentile(times[1], 50))/float64(percentile(times[0], 50)), "large/small")
}

// BenchmarkAcceptManyFiles accepts and reverts an edit to each of 5,000 files of 20 KB, through a new server.
func BenchmarkAcceptManyFiles(b *testing.B) {
	files := map[string]string{}
	for n := range 5000 {
		files[fmt.Sprintf("src/%d/%d.txt", n/200, n)] = strings.Repeat(fmt.Sprintf("%49d\n", n), 400)
	}
	s := newStage(b, map[string]string{"Face": `shell {"command":"for f in src/*/*; do echo more >> $f; done"}`}, files)
	s.patience = 10 * time.Minute
	id := s.reaches(s.delegate("--agent", "Face", "Append"), tasks.Ready).ID
	w := s.window(s.Project)
	start := time.Now()
	w.onTask("accept", object{"id": id})
	b.ReportMetric(time.Since(start).Seconds(), "s")
	s.wantDisk("src/0/0.txt", files["src/0/0.txt"]+"more\n")
	w.onTask("revert", object{"id": id})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peakMB(b, w.server.Process.Pid), "peak-MB")
}
