package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// partScript has a specialist fix one package in five replies: it reads, edits, adds a test, runs it and reports.
func partScript(condition, name, fix, test string) string {
	return strings.NewReplacer("IF", "!if "+condition, "NAME", name, "FIX", fix, "TEST", test).Replace(`
IF file_ops {"operation":"read","path":"NAME/half.go"}
IF file_edit {"path":"NAME/half.go","old":"n / 3","new":"FIX"}
IF file_ops {"operation":"write","path":"NAME/fix_test.go","content":"package NAME\n\nimport \"testing\"\n\n// For FIX.\nfunc TestHalf(t *testing.T) {\n\tif Half(8) != 4 {\n\t\tt.Fail()\n\t}\n}\n"}
IF shell {"command":"TEST ./NAME"}
IF say Fixed.`)
}

// BenchmarkAtOnce times tasks with a model that takes 2 s for each reply, and tests that take no time or are Go's. The
// attempts all differ and all pass, so each one's tests run on the others, and the lead has to choose.
func BenchmarkAtOnce(b *testing.B) {
	b.Run("script", func(b *testing.B) { benchmarkAtOnce(b, 1, "sh check.sh", "check = 'sh check.sh'\n") })
	b.Run("go", func(b *testing.B) { benchmarkAtOnce(b, 3, "go test", "") })
}

func benchmarkAtOnce(b *testing.B, rounds int, test, check string) {
	files := map[string]string{
		"go.mod":   "module example.com/halves\n\ngo 1.22\n",
		"check.sh": `for part in a b c; do if test -e $part/fix_test.go && grep -q 'n / 3' $part/half.go; then exit 1; fi; done`,
	}
	var routes []string
	var face string
	for _, name := range []string{"a", "b", "c"} {
		files[name+"/half.go"] = "package " + name + "\n\nfunc Half(n int) int { return n / 3 }\n"
		files[name+"/half_test.go"] = "package " + name + "\n\nimport \"testing\"\n\nfunc TestZero(t *testing.T) {\n\tif Half(0) != 0 {\n\t\tt.Fail()\n\t}\n}\n"
		routes = append(routes, fmt.Sprintf(`squad_route {"agent":"Face","task":"PART-%s"}`, name))
		face += partScript("PART-"+name, name, "n / 2", test)
	}
	for i, fix := range []string{"n / 2", "n >> 1", "n * 2 / 4"} {
		face += partScript(fmt.Sprintf(`"model%d"`, i), "a", fix, test)
	}
	lead := `!if choose_attempt choose_attempt {"attempt":1,"reason":"It is the plainest."}
!if AT-ONCE ` + strings.Join(routes, " &&& ") + "\n!if IN-TURN " + strings.Join(routes, "\n!if IN-TURN ") + "\n!if WHOLE " + routeToFace
	s := newStage(b, map[string]string{"Hannibal": lead, "Face": face}, files)
	s.model.FollowConversations(2 * time.Second)
	task := func(config string, args ...string) func() time.Duration {
		return func() time.Duration {
			s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[tasks]\n" + check + config))
			start := time.Now()
			ready := s.reaches(s.delegate(args...), tasks.Ready)
			took := time.Since(start)
			if s.mustRun("task", "discard", ready.ID); !ready.Proof.Is(tasks.Proved) {
				b.Fatalf("got %s", ready.Proof)
			}
			return took
		}
	}
	b.Run("parts", func(b *testing.B) {
		task("", "AT-ONCE")() // That warms the pool.
		ours, theirs := inTurn(rounds, task("", "AT-ONCE"), task("", "IN-TURN"))
		compare(b, "at-once-ms", ours, "in-turn", theirs)
	})
	b.Run("attempts", func(b *testing.B) {
		several := task("attempt_models = ['scripted/model0', 'scripted/model1', 'scripted/model2']\n", "--attempts", "3", "WHOLE")
		several()
		ours, theirs := inTurn(rounds, several, task("[models]\nmedium = 'scripted/model0'\n", "WHOLE"))
		compare(b, "three-ms", ours, "one", theirs)
	})
}
