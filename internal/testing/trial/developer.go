package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/process"
)

// inherited names the only variables that reach a trial from outside. None holds a key.
var inherited = []string{
	"PATH", "TERM", "LANG", "LC_ALL",
	"JAVA_HOME", "RUSTUP_HOME", "PYENV_ROOT", "GOTOOLCHAIN",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO",
	"GOPROXY", "GOSUMDB", "PIP_INDEX_URL", "UV_DEFAULT_INDEX", "NPM_CONFIG_REGISTRY",
}

var errTestsFail = errors.New("the developer's own tests fail")

// A developer works in a project's own folder, with no sandbox.
type developer struct {
	dir, home string
	env       []string
	timeout   time.Duration
}

func (o options) developerOf(p project) (developer, error) {
	home := o.home
	if p.Home != "" {
		home = p.locate(p.Home)
	}
	if home == "" {
		return developer{}, errors.New("give the HOME that it was set up under, with -home or in its description")
	}
	home, err := filepath.Abs(home)
	d := developer{dir: p.locate(p.Dir), home: home, env: []string{"HOME=" + home}, timeout: o.timeout}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			d.env = append(d.env, name+"="+value)
		}
	}
	usual := d.env
	for name, value := range p.Env {
		d.env = append(d.env, name+"="+os.Expand(value, func(name string) string { return process.Getenv(usual, name) }))
	}
	return d, err
}

// shell runs a script through env, which brings back the terminal type that [process.Run] replaces.
func (d developer) shell(ctx context.Context, script string) (process.Outcome, error) {
	args := append(append([]string{"env"}, d.env...), "sh", "-ec", script)
	return process.Run(ctx, process.Command{Args: args, Dir: d.dir, Env: d.env, Timeout: d.timeout, MaxOutput: maxQuoted})
}

// run runs a script that must succeed.
func (d developer) run(ctx context.Context, script string) error {
	outcome, err := d.shell(ctx, script)
	if err == nil && !outcome.OK() {
		return fmt.Errorf("%s\n%s", script, outcome)
	}
	return err
}

// test times the tests with an edit in place, and then takes the edit back.
func (d developer) test(ctx context.Context, script string, e edit) (took time.Duration, err error) {
	path := filepath.Join(d.dir, e.File)
	before, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	if count := strings.Count(string(before), e.Old); count != 1 {
		return 0, fmt.Errorf("%s has %q %d times, not once", e.File, e.Old, count)
	}
	defer func() { err = errors.Join(err, os.WriteFile(path, before, 0o600)) }()
	if err := os.WriteFile(path, []byte(strings.Replace(string(before), e.Old, e.New, 1)), 0o600); err != nil {
		return 0, err
	}
	start := time.Now()
	outcome, err := d.shell(ctx, script)
	if err == nil && !outcome.OK() {
		err = fmt.Errorf("%w with %q in %s\n%s", errTestsFail, e.New, e.File, outcome)
	}
	return time.Since(start), err
}
