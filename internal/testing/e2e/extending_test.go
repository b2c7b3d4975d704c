package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"squadls/internal/testing/testbed"
	"squadls/workspace/config"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: file=(\\S+))?\n(.*?)^```$")

func TestExtendingPageExamples(t *testing.T) {
	s := newScene(t, "", nil)
	page, err := os.ReadFile("../../../docs/extending.md")
	s.must(err)
	commands := 0
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		switch language, file, text := block[1], block[2], block[3]; {
		case file != "":
			before, _ := os.ReadFile(s.path(file))
			s.must(os.MkdirAll(filepath.Dir(s.path(file)), 0o700))
			s.must(os.WriteFile(s.path(file), append(before, text...), 0o600))
		case language == "toml":
			if problems := (config.Places{Home: s.Home}).Check(config.HomeFile(s.Home), text); len(problems) > 0 {
				t.Errorf("%s has the problems %+v", text, problems)
			}
		case language == "json" && !json.Valid([]byte(text)):
			t.Errorf("%s is not JSON", text)
		case language == "console":
			for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
				line, want, _ := strings.Cut(step, "\n")
				shell := exec.CommandContext(t.Context(), "sh", "-c", `squadls=$1; PATH=${squadls%/*}:$PATH; `+line, "sh", binary)
				shell.Dir, shell.Env = s.Project, s.Env
				wantText(t, outputOf(t, shell), strings.TrimSpace(want))
				commands++
			}
		}
	}
	if commands == 0 {
		t.Error("the page has no commands")
	}
}

func TestExtendingInGo(t *testing.T) {
	s := newScene(t, `count_words {"text": "a b c d e f g"}`+"\n"+`web_fetch {"url": "http://127.0.0.1:1/"}`+"\nsay Done.", nil)
	root, err := filepath.Abs("../../..")
	s.must(err)
	files, err := testbed.ReadFiles(filepath.Join(root, "docs/examples/go-tool"))
	s.must(err)
	// With squadls's own requirements, the build needs no network.
	module, err := os.ReadFile(filepath.Join(root, "go.mod"))
	s.must(err)
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	s.must(err)
	dir := t.TempDir()
	s.save(filepath.Join(dir, "main.go"), files["main.go"])
	s.save(filepath.Join(dir, "go.sum"), string(sums))
	s.save(filepath.Join(dir, "go.mod"), strings.Replace(files["go.mod"], "../../..", `"`+filepath.ToSlash(root)+`"`, 1)+string(module[strings.Index(string(module), "require"):]))
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "go-tool")
	build.Dir, build.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	outputOf(t, build)

	run := func(args ...string) string {
		command := exec.CommandContext(t.Context(), filepath.Join(dir, "go-tool"), args...)
		command.Dir, command.Env = s.Project, s.Env
		return outputOf(t, command)
	}
	wantText(t, run("tool", "call", "count_words", `{"text": "one two three"}`), "3")
	run("delegate", "Count", "--agent", "Face")
	s.wantPrompt(`"content":"7"`)
	s.wantPrompt("this team works offline")
}

func outputOf(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}
