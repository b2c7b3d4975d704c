package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"squadls/internal/paths"
	"squadls/squads/tasks"
)

// BenchmarkLargeProject times a delegation to its first request, beside git's own checkout. Before each
// but the first, the user has saved a file.
func BenchmarkLargeProject(b *testing.B) {
	small, large := newRace(b, 20_000), newRace(b, 200_000)
	small.git("repack", "-adq")
	large.git("repack", "-adq")
	worktree := func() time.Duration {
		folder := filepath.Join(small.Dir, "worktree")
		defer small.git("worktree", "prune")
		defer os.RemoveAll(folder)
		start := time.Now()
		small.git("worktree", "add", "--detach", folder)
		return time.Since(start)
	}
	first, theirs := inTurn(3, func() time.Duration {
		must(b, paths.RemoveAll(filepath.Join(small.Home, "pool")))
		return small.delegate()
	}, worktree)
	compare(b, "first-task-ms", first, "worktree", theirs)
	ours, theirs := inTurn(9, small.delegate, worktree)
	compare(b, "later-task-ms", ours, "worktree", theirs)
	large.delegate()
	ours, theirs = inTurn(5, large.delegate, small.delegate)
	compare(b, "200000-files-ms", ours, "20000-files", theirs)
}

func (r race) git(args ...string) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.Project, r.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		r.b.Fatalf("%v: %s", err, output)
	}
}

func (r race) delegate() time.Duration {
	must(r.b, os.WriteFile(filepath.Join(r.Project, "area-0", "file-0.txt"), []byte(time.Now().String()), 0o600))
	return r.run("", r.squadls, nil)[0]
}

// BenchmarkUndecidedTasks measures the home's disk with 20 tasks that await a decision, against that with one.
func BenchmarkUndecidedTasks(b *testing.B) {
	files := map[string]string{"limits.js": limits}
	for n := range 2000 {
		files[fmt.Sprintf("src/%d/%d.txt", n/100, n)] = fmt.Sprintf("%20000d", n)
	}
	s := newStage(b, map[string]string{"Face": raiseRetries}, files)
	s.model.FollowConversations(0)
	var megabytes []float64
	for _, count := range []int{1, 19} {
		for range count {
			s.reaches(s.delegate("--agent", "Face", "Raise"), tasks.Ready)
		}
		s.mustRun("worker", "--stop")
		megabytes = append(megabytes, float64(paths.Size(s.Home))/1e6)
	}
	compare(b, "20-tasks-MB", megabytes[1], "1-task", megabytes[0])
}
