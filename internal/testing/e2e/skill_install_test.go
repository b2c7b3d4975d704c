package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"squadls/internal/testing/testbed"
)

func TestSkillSearchGivesACommandThatInstalls(t *testing.T) {
	t.Parallel()
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") != "read pdf" {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		fmt.Fprint(w, `{"skills": [{"id": "acme/kit/pdf", "name": "PDF Reader", "source": "acme/kit", "installs": 1200}]}`)
	}))
	defer registry.Close()
	bed := newBed(t, nil)
	_, err := bed.AddProject(t.Context(), "acme/kit", map[string]string{"skills/pdf/SKILL.md": "---\nname: PDF Reader\ndescription: Read PDFs.\n---\nText.\n"})
	if err != nil {
		t.Fatal(err)
	}
	bed.Env = append(bed.Env, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+bed.Dir+"/.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/")
	if err := bed.Configure(fmt.Sprintf("[skills]\nregistry_url = %q\n", registry.URL)); err != nil {
		t.Fatal(err)
	}

	found, err := bed.Command(t.Context(), "skill", "search", "read", "pdf").CombinedOutput()
	command := regexp.MustCompile(`squadls (skill add .*)`).FindSubmatch(found)
	if err != nil || command == nil {
		t.Fatalf("search gave %v:\n%s", err, found)
	}
	if out, err := bed.Command(t.Context(), strings.Fields(string(command[1]))...).CombinedOutput(); err != nil || !strings.Contains(string(out), "pdf: installed") {
		t.Errorf("%s gave %v:\n%s", command[0], err, out)
	}
	if out, err := bed.Command(t.Context(), "tool", "call", "skill_search", `{"query": "other"}`).CombinedOutput(); err == nil || !strings.Contains(string(out), "502") {
		t.Errorf("a failing registry gave %v:\n%s", err, out)
	}
}

func TestSkillInstallKeepsKeysAndPromptsFromGit(t *testing.T) {
	t.Parallel()
	bed := newBed(t, nil)
	// This stands in for ssh, so no host is contacted.
	bin, seen := t.TempDir(), filepath.Join(bed.Dir, "seen")
	if err := os.WriteFile(filepath.Join(bin, "ssh"), []byte("#!/bin/sh\n{ echo \"$@\"; env; } > \"$SEEN\"\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := bed.Configure(testbed.ScriptedConfig("http://127.0.0.1") + "api_key_env = \"MODEL_KEY\"\n"); err != nil {
		t.Fatal(err)
	}
	bed.Env = append(bed.Env, "MODEL_KEY=made-up-key", "SEEN="+seen, "GIT_ALLOW_PROTOCOL=ssh", "PATH="+bin+":"+os.Getenv("PATH"))

	out, err := bed.Command(t.Context(), "skill", "add", "git@example.invalid:acme/kit.git").CombinedOutput()
	given, _ := os.ReadFile(seen)
	if err == nil || !strings.Contains(string(given), "BatchMode=yes") || !strings.Contains(string(given), "GIT_TERMINAL_PROMPT=0") || strings.Contains(string(given), "made-up-key") {
		t.Errorf("add gave %v:\n%s\nssh was given:\n%s", err, out, given)
	}
}
