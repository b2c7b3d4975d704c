package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDoctorJudgesGitByItsVersion(t *testing.T) {
	t.Parallel()
	for version, want := range map[string]string{
		"2.30.9":                 "failed",
		"2.31.0.windows.1":       "ok",
		"2.39.5 (Apple Git-154)": "ok",
		"3.0.0":                  "ok",
	} {
		bed, bin := newBed(t, map[string]string{"a.txt": "a"}), t.TempDir()
		if err := os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\necho 'git version "+version+"'\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		doctor := bed.Command(t.Context(), "doctor")
		doctor.Env = append(doctor.Environ(), "PATH="+bin)
		output, _ := doctor.Output()
		if !strings.HasPrefix(string(output), want) || doctor.ProcessState.ExitCode() != 1 { // There is no model.
			t.Errorf("with git %s, doctor ends with %v and says:\n%s", version, doctor.ProcessState, output)
		}
	}
}

func TestInitWithoutAUsableModelIsWrongUsage(t *testing.T) {
	t.Parallel()
	bed := newBed(t, map[string]string{"a.txt": "a"})
	for _, args := range []string{"init", "init --model bare", "init --model nobody/x", "init --model house/x --base-url nowhere"} {
		command := bed.Command(t.Context(), strings.Fields(args)...)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 2 {
			t.Errorf("%s ends with %v and says:\n%s", args, command.ProcessState, output)
		}
	}
}
