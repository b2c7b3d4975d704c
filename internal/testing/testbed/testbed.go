// Package testbed gives the real squadls binary a throwaway world to run in: a
// home, git projects, and an environment that holds none of the user's settings.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// A Bed is one temporary folder, with everything that squadls may touch in it.
type Bed struct {
	Dir     string   // holds the rest; its symlinks are resolved
	Home    string   // SQUADLS_HOME
	Project string   // the first project
	Env     []string // the whole environment of commands

	Binary string // the squadls that commands run

	projects []string
}

// New makes a bed whose project has files, by slash-separated name, in one commit.
func New(ctx context.Context, binary string, files map[string]string) (*Bed, error) {
	caches, err := goCaches()
	if err != nil {
		return nil, err
	}
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(temp, "squadls-")
	if err != nil {
		return nil, err
	}
	b := &Bed{Dir: dir, Home: filepath.Join(dir, "home"), Binary: binary}
	b.Env = append([]string{"PATH=" + os.Getenv("PATH")}, caches...)
	if options := os.Getenv("GORACE"); options != "" {
		b.Env = append(b.Env, "GORACE="+options) // It says where a race build reports.
	}
	for variable, name := range map[string]string{"SQUADLS_HOME": "home", "HOME": "user", "TMPDIR": "tmp"} {
		b.Env = append(b.Env, variable+"="+filepath.Join(dir, name))
		err = errors.Join(err, os.Mkdir(filepath.Join(dir, name), 0o700))
	}
	if err == nil {
		b.Project, err = b.AddProject(ctx, "project", files)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return b, nil
}

// AddProject makes another git project in the bed and returns its folder.
func (b *Bed) AddProject(ctx context.Context, name string, files map[string]string) (string, error) {
	root := filepath.Join(b.Dir, name)
	if err := os.MkdirAll(root, 0o750); err != nil {
		return "", err
	}
	for name, text := range files {
		path := filepath.Join(root, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return "", err
		}
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"add", "--all"},
		{"-c", "gc.auto=0", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--allow-empty", "--message=Start"},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		git.Dir, git.Env = root, b.Env
		if _, err := output(git); err != nil {
			return "", err
		}
	}
	b.projects = append(b.projects, root)
	return root, nil
}

// Configure writes the home's config.toml.
func (b *Bed) Configure(toml string) error {
	return os.WriteFile(filepath.Join(b.Home, "config.toml"), []byte(toml), 0o600)
}

// ScriptedConfig is a config.toml that names the scripted model served at baseURL.
func ScriptedConfig(baseURL string) string {
	return fmt.Sprintf("model = \"scripted/test\"\n\n[providers.scripted]\napi = \"openai\"\nbase_url = %q\n", baseURL)
}

// Command prepares to run squadls in the first project.
func (b *Bed) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.Binary, args...)
	cmd.Dir, cmd.Env = b.Project, b.Env
	return cmd
}

// Close stops the projects' workers and removes the bed. Close editors first:
// they would start a worker again.
func (b *Bed) Close() error {
	var errs []error
	for _, root := range b.projects {
		_, err := output(b.Command(context.Background(), "-C", root, "worker", "--stop"))
		errs = append(errs, err)
	}
	return errors.Join(append(errs, os.RemoveAll(b.Dir))...)
}

// Build compiles squadls into dir and returns the binary's path. If
// $SQUADLS_BINARY is set, it returns that instead.
func Build(ctx context.Context, dir string) (string, error) {
	if given := os.Getenv("SQUADLS_BINARY"); given != "" {
		return filepath.Abs(given)
	}
	binary := filepath.Join(dir, "squadls")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "squadls/cmd/squadls")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err := output(build)
	return binary, err
}

// goCaches keeps a Go project's check from starting cold in every bed.
var goCaches = sync.OnceValues(func() ([]string, error) {
	out, err := output(exec.CommandContext(context.Background(), "go", "env", "GOCACHE", "GOMODCACHE"))
	build, modules, _ := strings.Cut(strings.TrimSpace(out), "\n")
	return []string{"GOCACHE=" + build, "GOMODCACHE=" + modules}, err
})

func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	return string(out), nil
}
