package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// BenchmarkProof times a fix that adds to a test, so that all four versions run, with a model whose replies together take as
// long as one run of the tests. Its peer is the same task with no check, followed by the user's own run.
func BenchmarkProof(b *testing.B) {
	const oneRun, replies = 6 * time.Second, 3 // the edit, the report, and the reviews
	for name, work := range map[string]string{
		"waiting": fmt.Sprintf("time.Sleep(%d)", oneRun),
		"busy":    "for spent := 0; spent < 6000; spent++ { for start := time.Now(); time.Since(start) < time.Millisecond; {} }",
	} {
		b.Run(name, func(b *testing.B) {
			s := newStage(b, map[string]string{"Face": `file_edit {"path":"half.go","old":"n / 3","new":"n / 2"} &&& file_edit {"path":"half_test.go","old":"!= 0","new":"!= 0 || Half(8) != 4"}`}, map[string]string{
				"go.mod":       "module example.com/half\n\ngo 1.22\n",
				"half.go":      "package half\n\nfunc Half(n int) int { return n / 3 }\n",
				"half_test.go": "package half\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\nfunc TestHalf(t *testing.T) {\n\t" + work + "\n\tif Half(0) != 0 {\n\t\tt.Fail()\n\t}\n}\n",
			})
			s.model.FollowConversations(oneRun / replies)
			task := func(config string, want tasks.Level) time.Duration {
				s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + config))
				s.must(os.WriteFile(filepath.Join(s.Project, "notes.txt"), []byte(time.Now().String()), 0o600)) // No base is remembered.
				start := time.Now()
				ready := s.reaches(s.delegate("--agent", "Face", "Fix Half"), tasks.Ready)
				took := time.Since(start)
				if s.mustRun("task", "discard", ready.ID); !ready.Proof.Is(want) {
					b.Fatalf("got %s", ready.Proof)
				}
				return took
			}
			var runs []time.Duration
			proved := func() time.Duration { return task("", tasks.Proved) }
			proved()
			ours, theirs := inTurn(3, proved, func() time.Duration {
				took, own := task("[tasks]\ncheck = ''\n", tasks.Unchecked), exec.Command("go", "test", "-count=1")
				own.Dir, own.Env = s.Project, s.Env
				start := time.Now()
				s.must(own.Run())
				runs = append(runs, time.Since(start))
				return took + runs[len(runs)-1]
			})
			compare(b, "proved-ms", ours, "one-run", theirs)
			b.ReportMetric((ours-theirs)/milliseconds(percentile(runs, 50)), "runs-added")
		})
	}
}
