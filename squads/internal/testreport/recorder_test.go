package testreport

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"squadls/internal/testing/need"
)

// A scenario is a command in a project of testdata.
type scenario struct {
	name, command string
	// want is the report as describe gives it. A line may end in " ~ " and a part of the output.
	want string
	// differs is set if the command prints something else when it is recorded, or each time.
	differs bool
}

// check runs each scenario with and without a recorder, one after the other in one copy of the project.
func check(t *testing.T, workspace string, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			recorder := newRecorder(t, workspace)
			plain, plainStatus := run(t, workspace, s.command, os.Environ(), io.Discard)
			recorded, status := run(t, workspace, s.command, recorder.Env(os.Environ()), recorder.Output())
			if status != plainStatus {
				t.Errorf("the exit status is %d, and %d without a recorder", status, plainStatus)
			}
			if diff := udiff.Unified("plain", "recorded", timeless(plain), timeless(recorded)); diff != "" && !s.differs {
				t.Errorf("the output differs:\n%s", diff)
			}
			if expect(t, recorder.Report(), s.want); t.Failed() {
				t.Log(recorded)
			}
		})
	}
}

// checkGoesOn runs a command that has a red test, and then a further stage.
func checkGoesOn(t *testing.T, workspace, command string) {
	t.Helper()
	recorder := newRecorder(t, workspace)
	if err := recorder.GoOn(); err != nil {
		t.Fatal(err)
	}
	output, status := run(t, workspace, command+" && exit 42", recorder.Env(os.Environ()), recorder.Output())
	report := recorder.Report()
	if status != 42 || !report.WentOn || !slices.ContainsFunc(report.Tests, func(t Test) bool { return t.Status == Failed }) {
		t.Errorf("%s ended with %d, and reported %+v after:\n%s", command, status, report, output)
	}
}

var times = regexp.MustCompile(` * *\(?[\d.]+ ?(m?s|sec|seconds)\b\)?|(duration_ms|Start at|Duration|Time:).*|\(cached\)`)

func timeless(output string) string { return times.ReplaceAllString(withoutColor(output), "") }

func newRecorder(t *testing.T, workspace string) *Recorder {
	t.Helper()
	recorder, err := NewRecorder(filepath.Join(t.TempDir(), "the recorder's"), workspace)
	if err != nil {
		t.Fatal(err)
	}
	return recorder
}

// unpack returns a new folder with the files of an archive in testdata.
func unpack(t *testing.T, name string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func run(t *testing.T, dir, command string, env []string, also io.Writer) (output string, status int) {
	t.Helper()
	if runtime.GOOS == "windows" {
		need.Lacking(t, "wrappers need a Unix")
	}
	var printed bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "bash", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout = dir, env, io.MultiWriter(&printed, also)
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return printed.String(), cmd.ProcessState.ExitCode()
}

// describe returns a line for the runners and for each result, and the output that goes with each line.
func describe(report Report) (described, outputs []string) {
	if len(report.Runners) > 0 {
		described, outputs = []string{strings.Join(report.Runners, ", ")}, []string{""}
	}
	add := func(line, suite, path, output string) {
		if path != suite {
			line += " @ " + path
		}
		described, outputs = append(described, strings.TrimSpace(line)), append(outputs, output)
	}
	for _, test := range report.Tests {
		add(fmt.Sprintf("%s %s | %s", test.Status, test.Suite, test.Name), test.Suite, test.Path, test.Output)
	}
	for _, suite := range report.Unbuilt {
		add(strings.TrimSpace("unbuilt "+suite.Suite), suite.Suite, suite.Path, suite.Output)
	}
	return described, outputs
}

func expect(t *testing.T, report Report, want string) {
	t.Helper()
	described, outputs := describe(report)
	var wanted []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		line, reason, _ := strings.Cut(strings.TrimSpace(line), " ~ ")
		wanted = append(wanted, line)
		if i := slices.Index(described, line); i >= 0 && (!strings.Contains(outputs[i], reason) || len(outputs[i]) > maxExcerpt+10) {
			t.Errorf("%s: want a short output with %q, got %q", line, reason, outputs[i])
		}
	}
	if diff := udiff.Unified("want", "got", strings.Join(wanted, "\n")+"\n", strings.Join(described, "\n")+"\n"); diff != "" {
		t.Errorf("the report differs:\n%s", diff)
	}
}
