//go:build servers

package e2e

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
)

// A clone is the committed project, somewhere else.
type clone struct {
	t   *testing.T
	dir string
	env []string
}

func newClone(t *testing.T) clone {
	t.Parallel()
	top, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	c := clone{t, t.TempDir(), os.Environ()}
	c.run("git", "clone", "--quiet", "file://"+top, ".")
	return c
}

func (c clone) run(program string, args ...string) string {
	c.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = c.dir, c.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// delegateAndAccept takes a binary through a first task, with an empty home.
func delegateAndAccept(t *testing.T, installed string) {
	model, err := scripted.Start(map[string]string{"Hannibal": routeToFace, "Face": raiseRetries})
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	bed, err := testbed.New(t.Context(), installed, map[string]string{"limits.js": limits})
	if err != nil {
		t.Fatal(err)
	}
	defer bed.Close()
	s := &scene{Bed: bed, t: t, model: model, patience: time.Minute}
	s.must(s.Command(t.Context(), "init", "--model", "local/scripted", "--base-url", model.URL()).Run())
	output, err := s.Command(t.Context(), "delegate", "--json", "Raise the retries").Output()
	s.must(err)
	var task struct{ ID string }
	s.must(json.Unmarshal(output, &task))
	s.must(s.Command(t.Context(), "task", "accept", task.ID).Run())
	s.wantDisk("limits.js", strings.Replace(limits, "= 3", "= 5", 1))
}

func TestInstallFromAClone(t *testing.T) {
	c := newClone(t)
	bin := t.TempDir()
	c.env = append(c.env, "GOBIN="+bin)
	c.run("make", "install")
	if err := os.RemoveAll(c.dir); err != nil {
		t.Fatal(err)
	}
	delegateAndAccept(t, filepath.Join(bin, "squadls"))
}

// TestInstallFromARelease builds for this system alone, and with the paths that the build cache knows.
func TestInstallFromARelease(t *testing.T) {
	c := newClone(t)
	config, err := os.ReadFile(filepath.Join(c.dir, ".goreleaser.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	narrowed := strings.NewReplacer("linux, darwin, windows", runtime.GOOS, "amd64, arm64", runtime.GOARCH, "-trimpath", "").Replace(string(config))
	if err := os.WriteFile(filepath.Join(c.dir, ".goreleaser.yaml"), []byte(narrowed), 0o600); err != nil {
		t.Fatal(err)
	}
	c.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--all", "--message=Narrow")
	c.run("git", "tag", "v9.0.0")
	c.run("make", "release")

	archive := fmt.Sprintf("squadls_9.0.0_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	wantText(t, c.run("sh", "-c", "cd dist && sha256sum --check checksums.txt"), archive+": OK", ".vsix: OK")
	checkExtension(t, filepath.Join(c.dir, "dist"), "9.0.0")
	unpacked := t.TempDir()
	wantText(t, c.run("tar", "-xvzf", "dist/"+archive, "-C", unpacked), "completions/squadls.bash", "completions/_squadls", "completions/squadls.fish")
	delegateAndAccept(t, filepath.Join(unpacked, "squadls"))

	// The folder that it leaves is a feed, from which an older release updates itself.
	feed := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(c.dir, "dist"))))
	defer feed.Close()
	older := filepath.Join(t.TempDir(), "squadls")
	c.run("go", "build", "-ldflags=-s -w -X squadls/cmd.release=v1.0.0", "-o", older, "./cmd/squadls")
	bed := newBed(t, nil)
	if err := bed.Configure(fmt.Sprintf("[update]\nurl = %q\n", feed.URL+"/latest.json")); err != nil {
		t.Fatal(err)
	}
	user := clone{t, bed.Project, bed.Env}
	user.run(older, "tool", "call", "check_update")
	wantText(t, user.run(older, "version"), "v9.0.0")
}

// checkExtension checks the one .vsix in a folder. VS Code takes it for an upgrade only if its version is later.
func checkExtension(t *testing.T, dir, version string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.vsix"))
	if len(paths) != 1 {
		t.Fatalf("want one extension, got %v", paths)
	}
	files, err := zip.OpenReader(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	for name, want := range map[string]string{"extension.vsixmanifest": `Version="` + version + `"`, "extension/package.json": `"` + version + `"`} {
		if text, err := fs.ReadFile(files, name); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %s: %v", name, want, err)
		}
	}
	if info, err := fs.Stat(files, "extension/bin/squadls"); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the extension has no program that can be run: %v, %v", info, err)
	}
}
