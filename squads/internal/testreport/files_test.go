//go:build unix

package testreport

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const passedEvent = `{"file":"/a.py","name":"test_a","status":"passed"}` + "\n"

func TestLinksAndPipesAreNotRead(t *testing.T) {
	t.Parallel()
	workspace, outside := t.TempDir(), t.TempDir()
	recorder := newRecorder(t, workspace)
	reports, surefire := filepath.Join(recorder.dir.path, "reports"), filepath.Join(workspace, "target", "surefire-reports")
	time.Sleep(20 * time.Millisecond) // The clock of files must have moved on.
	write(t, filepath.Join(outside, "reports", "1.events"), passedEvent)
	write(t, filepath.Join(outside, "target", "surefire-reports", "TEST-A.xml"), `<testcase classname="A" name="a"/>`)
	write(t, filepath.Join(reports, "1.jvm"), "")
	if err := errors.Join(
		os.MkdirAll(surefire, 0o777),
		os.Symlink(filepath.Join(outside, "reports", "1.events"), filepath.Join(reports, "1.events")),
		os.Symlink(filepath.Join(outside, "target", "surefire-reports", "TEST-A.xml"), filepath.Join(surefire, "TEST-A.xml")),
		os.Symlink(outside, filepath.Join(workspace, "module")),
		syscall.Mkfifo(filepath.Join(reports, "2.events"), 0o666),
		syscall.Mkfifo(filepath.Join(surefire, "TEST-B.xml"), 0o666),
	); err != nil {
		t.Fatal(err)
	}
	expect(t, recorder.Report(), "")

	for _, replaced := range [][2]string{{reports, filepath.Join(outside, "reports")}, {recorder.dir.path, outside}} {
		if err := errors.Join(os.Rename(replaced[0], replaced[0]+".old"), os.Symlink(replaced[1], replaced[0])); err != nil {
			t.Fatal(err)
		}
		expect(t, recorder.Report(), "")
	}
}

func TestBrokenLinesAreLeftOut(t *testing.T) {
	t.Parallel()
	recorder := newRecorder(t, t.TempDir())
	write(t, filepath.Join(recorder.dir.path, "reports", "1.events"),
		strings.Repeat("x", maxLine)+strings.ReplaceAll(passedEvent, "test_a", "test_b")+"{\n"+`{"name":"b","status":"odd"}`+"\n"+passedEvent)
	expect(t, recorder.Report(), "passed a.py | test_a @")
}

func TestManyTests(t *testing.T) {
	t.Parallel()
	const count = 100_000
	workspace := t.TempDir()
	recorder := newRecorder(t, workspace)
	time.Sleep(20 * time.Millisecond)
	for _, report := range []struct{ file, start, each string }{
		{recorder.dir.path + "/reports/1.go-test", "", `{"Action":"run","Package":"a","Test":"T%d"}`},
		{recorder.dir.path + "/reports/1.cargo-test", "/\n  Running a.rs ()\nrunning 1 test\n", "test t%d ... ok"},
		{workspace + "/target/surefire-reports/TEST-A.xml", "", `<testcase classname="A" name="t%d"/>`},
	} {
		text := []byte(report.start)
		for i := range count {
			text = fmt.Appendf(text, report.each+"\n", i)
		}
		write(t, report.file, string(text))
	}
	write(t, filepath.Join(workspace, "mvnw"), "")
	if got := len(recorder.Report().Tests); got != 3*count {
		t.Errorf("got %d tests", got)
	}
}
