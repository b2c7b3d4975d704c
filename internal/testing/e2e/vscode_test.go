//go:build editors

package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"squadls/internal/testing/scripted"
)

const vscodeTests = "../../../editors/vscode/test"

func TestVSCode(t *testing.T) {
	s := storyScene(t, filepath.Join(vscodeTests, "story.txtar"))
	s.must(s.vscode("session.mts").Run())

	s.wantPrompt("The developer answered: Yes")
	s.wantPrompt("- retry.go:14 `return min(firstDelay")
	s.wantPrompt("Agreed. Test attempt 64 too.")
	s.wantPrompt("Keep it short")
	for _, request := range s.model.Requests() {
		if got := request.Header.Get("Authorization"); got != "Bearer typed-key" {
			t.Fatalf("%s was sent with %q, not the key typed into the picker", request.Script, got)
		}
	}
}

func TestVSCodeStepByStep(t *testing.T) {
	s := storyScene(t, filepath.Join(vscodeTests, "separate.txtar"))
	s.model.FollowConversations(0)
	s.proxyAllHosts()

	// The scripted agent stands for an installed one.
	self, err := os.Executable()
	s.must(err)
	programs := filepath.Join(s.Dir, "programs")
	s.must(os.Mkdir(programs, 0o700))
	s.must(os.Symlink(self, filepath.Join(programs, "tests")))
	agent := filepath.Join(programs, "opencode")
	s.save(agent, "#!/bin/sh\n"+`exec "$(dirname "$0")/tests" act-as-agent /dev/null`)
	s.must(os.Chmod(agent, 0o700))

	s.Env = append(s.Env, "PATH="+programs+":"+os.Getenv("PATH"))
	s.must(s.vscode("separate.mts").Run())
}

// proxyAllHosts starts a proxy that stands for all hosts. Tests ask for one whose name
// ends in .onion, which is never looked up. The proxy writes it in ../reached.
func (s *scene) proxyAllHosts() {
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.Host, ".onion") {
			_ = os.WriteFile(s.path("../reached"), []byte(r.Host), 0o600) // The test misses it.
		}
	}))
	s.t.Cleanup(proxy.Close)
	s.Env = append(s.Env, "HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL)
}

// vscode returns a script that drives the extension at $VSIX in the code-server installed
// at $CODE_SERVER. If $SCREENSHOTS names a folder, it pictures there each view that matches $PICTURES.
// $STEPS picks steps by a pattern, and $PATIENCE is how many seconds to wait for anything.
func (s *scene) vscode(script string) *exec.Cmd {
	s.t.Helper()
	script, err := filepath.Abs(filepath.Join(vscodeTests, script))
	if err != nil || os.Getenv("VSIX") == "" || os.Getenv("CODE_SERVER") == "" {
		s.t.Fatal(`run this with "make test-editors", which sets VSIX and CODE_SERVER`, err)
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), 30*time.Minute)
	s.t.Cleanup(cancel)
	node := exec.CommandContext(ctx, filepath.Join(os.Getenv("CODE_SERVER"), "bin", "node"), script)
	node.Dir, node.Env = s.Project, slices.Concat(s.Env, []string{"SQUADLS_BINARY=" + s.Binary, "MODEL_URL=" + s.model.URL()})
	for _, name := range []string{"VSIX", "CODE_SERVER", "SCREENSHOTS", "PICTURES", "STEPS", "PATIENCE"} {
		node.Env = append(node.Env, name+"="+os.Getenv(name))
	}
	// An interrupt lets the script stop its browser and its code-server.
	node.Cancel, node.WaitDelay = func() error { return node.Process.Signal(os.Interrupt) }, 10*time.Second
	node.Stdout, node.Stderr = s.t.Output(), s.t.Output()
	return node
}

// storyScene sets up an archive's project and scripts. In its config, $URL and $PORT are the scripted model's.
func storyScene(t *testing.T, path string) *scene {
	t.Helper()
	story, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	project, scripts, config := map[string]string{}, map[string]string{}, ""
	for _, file := range story.Files {
		switch top, name, _ := strings.Cut(file.Name, "/"); top {
		case "project":
			project[name] = string(file.Data)
		case "model":
			scripts[name] = string(file.Data)
		default:
			config = string(file.Data)
		}
	}
	model, err := scripted.Start(scripts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	s := &scene{newBed(t, project), t, model, time.Minute}
	address, err := url.Parse(model.URL())
	s.must(err)
	s.must(s.Configure(strings.NewReplacer("$URL", model.URL(), "$PORT", address.Port()).Replace(config)))
	return s
}
