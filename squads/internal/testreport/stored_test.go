package testreport

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// The real runs, behind the tag "runners", expect the same.
const (
	wholeCargo = `cargo test
		failed cart/src/lib.rs | tests::gives_up ~ gave up
		skipped cart/src/lib.rs | tests::later
		passed cart/src/lib.rs | tests::overflows
		passed cart/src/lib.rs (doc) | add @ cart/src/lib.rs
		skipped cart/src/lib.rs (doc) | add #2 @ cart/src/lib.rs
		passed cart/tests/basic.rs | works
		passed stock/tests/basic.rs | works`
	retryPytest = `
		skipped api/test_retry.py | TestLimits.test_known
		skipped api/test_retry.py | TestLimits.test_later
		failed api/test_retry.py | TestLimits.test_leaks ~ leaked
		passed api/test_retry.py | test_retry[200]
		failed api/test_retry.py | test_retry[503] ~ gave up`
	wholeCTest = `ctest
		failed build | gives_up @ ~ gave up
		failed build | hangs @ ~ Timeout
		skipped build | later @
		skipped build | off @
		passed build | retry waits @`
	cartJava = `
		failed cart:shop.RetryTest | RetryTest.givesUp @ cart/src/test/java/shop/RetryTest.java ~ gave up
		skipped cart:shop.RetryTest | RetryTest.later @ cart/src/test/java/shop/RetryTest.java
		passed cart:shop.RetryTest | RetryTest.waits @ cart/src/test/java/shop/RetryTest.java`
	stockJava = `
		passed stock:shop.RetryTest | RetryTest.waits @ stock/src/test/java/shop/RetryTest.java
		unbuilt ~ cannot find symbol`
	wholeMaven = `maven
		failed cart:shop.RetryTest | (outside any test) @ cart/src/test/java/shop/RetryTest.java ~ leaked` + cartJava + `
		failed shop.ExitTest | (outside any test) @` + stockJava
	wholeGradle = `gradle
		failed :crash:test | (outside any test) @ ~ exit value 3
		failed cart:shop.RetryTest | RetryTest.classMethod @ cart/src/test/java/shop/RetryTest.java ~ leaked` + cartJava + stockJava
)

func TestStoredReports(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, project, want string }{
		{"cargo", "cargo", wholeCargo},
		{"pytest", "python", "pytest\nfailed api/test_exits.py | test_exits" + retryPytest + "\nunbuilt api/test_broken.py ~ missing"},
		{"ctest", "cmake", wholeCTest},
		{"maven", "jvm", wholeMaven},
		{"gradle", "jvm", wholeGradle},
	} {
		t.Run(c.name, func(t *testing.T) {
			recorder := newRecorder(t, unpack(t, c.project))
			replay(t, recorder, c.name)
			expect(t, recorder.Report(), c.want)
		})
	}
}

func TestReportsOfEarlierRunsAreNotRead(t *testing.T) {
	t.Parallel()
	workspace := unpack(t, "jvm")
	earlier := newRecorder(t, workspace)
	replay(t, earlier, "maven")
	replay(t, earlier, "gradle")
	recorder := newRecorder(t, workspace)
	write(t, filepath.Join(recorder.dir.path, "reports", "1.jvm"), "")
	expect(t, recorder.Report(), "")
}

// replay writes and prints what a run once did.
func replay(t *testing.T, recorder *Recorder, name string) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "stored", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	workspace := recorder.output.found.workspace.path
	time.Sleep(20 * time.Millisecond) // The clock of files must have moved on.
	for _, file := range archive.Files {
		text := strings.ReplaceAll(string(file.Data), "$WORK", filepath.ToSlash(workspace))
		switch {
		case file.Name == "output":
			for i := range len(text) {
				_, _ = recorder.Output().Write([]byte{text[i]})
			}
		case strings.HasPrefix(file.Name, "reports/"):
			write(t, filepath.Join(recorder.dir.path, file.Name), text)
		default:
			write(t, filepath.Join(workspace, file.Name), text)
		}
	}
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
