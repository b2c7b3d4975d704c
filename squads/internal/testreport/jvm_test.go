//go:build runners

package testreport

import (
	"os"
	"testing"
)

func TestRunnerMaven(t *testing.T) {
	t.Parallel()
	require(t, "mvn")
	checkOnce(t, "mvn --batch-mode --fail-at-end test", wholeMaven)
}

func TestRunnerGradle(t *testing.T) {
	t.Parallel()
	require(t, "gradle")
	checkOnce(t, "gradle --no-daemon test", wholeGradle)
}

// checkOnce does without the run that is not recorded, since Java starts slowly.
func checkOnce(t *testing.T, command, want string) {
	t.Helper()
	workspace := unpack(t, "jvm")
	recorder := newRecorder(t, workspace)
	output, status := run(t, workspace, command, recorder.Env(os.Environ()), recorder.Output())
	if status != 1 {
		t.Errorf("the exit status is %d", status)
	}
	if expect(t, recorder.Report(), want); t.Failed() {
		t.Log(output)
	}
}
