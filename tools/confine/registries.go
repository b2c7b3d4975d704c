package confine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"squadls/internal/atomicfile"
	"squadls/internal/digest"
	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/internal/proxy"
)

// namesRegistry also matches a URL that goes on with the line above.
var namesRegistry = lazy.Regexp(`(?i)registr|index|goproxy|find.links|\burl\b|^\s+http`)

// settingsText returns the settings that commands get, of which none comes from the project.
func (b Box) settingsText() string {
	texts := b.passedEnv()
	for _, file := range settingsFiles {
		if text := readSettings(file.path(b)); text != nil {
			texts = append(texts, string(file.clean(text)))
		}
	}
	return strings.Join(texts, "\n")
}

// configuredRegistries returns the hosts that those settings give as registries.
func (b Box) configuredRegistries() hostList {
	return hostsIn(slices.DeleteFunc(strings.Split(b.settingsText(), "\n"), func(line string) bool {
		return !strings.Contains(line, "://") || !namesRegistry().MatchString(line)
	})...)
}

// isRegistry reports whether a toolchain that the project or the command uses gets its packages from an
// address. Defaults, and the hosts that an index sends its clients on to, are in no settings, so the toolchain is tried.
func (b Box) isRegistry(ctx context.Context, address, command string) bool {
	return keepsDefault(b.Policy.Hosts) && slices.ContainsFunc(ecosystems, func(e ecosystem) bool {
		return (e.usedBy(command) || e.usedIn(b.Dir)) && slices.Contains(b.registriesOf(ctx, e), address)
	})
}

var trying singleflight.Group

// registriesOf keeps its answer for an hour, or until the settings change.
func (b Box) registriesOf(ctx context.Context, e ecosystem) []string {
	home, _ := b.Policy.Places()
	path := filepath.Join(home, "cache", "registries", digest.Of(e.download + b.settingsText())[:16])
	found, _, _ := trying.Do(path, func() (any, error) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) < time.Hour {
			text, err := os.ReadFile(path)
			return strings.Fields(string(text)), err
		}
		addresses, err := b.tryDownload(ctx, e)
		if err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			_ = atomicfile.Write(path, []byte(strings.Join(addresses, "\n")), 0o600) // Or else it is tried again.
		}
		return addresses, nil
	})
	return found.([]string)
}

// tryDownload runs in a sandbox of its own, which holds nothing of the project's or of any task's.
func (b Box) tryDownload(ctx context.Context, e ecosystem) (addresses []string, err error) {
	top, err := os.MkdirTemp("", "squadls-")
	if err != nil {
		return nil, err
	}
	defer paths.RemoveAll(top) //nolint:errcheck // The system clears what is left.
	empty := Box{Policy: b.Policy, Dir: filepath.Join(top, "work"), Scratch: filepath.Join(top, "tmp"), Env: b.Env}
	empty.Policy.Writable = []string{}
	command := process.Command{Script: e.download, Dir: empty.Dir, Timeout: 30 * time.Second}
	rules, err := empty.sandboxPolicy(command, "")
	if err = errors.Join(err, os.Mkdir(empty.Dir, 0o700), os.Mkdir(empty.Scratch, 0o700)); err != nil {
		return nil, err
	}
	r := &recorder{upstream: b.route(true)}
	outcome, err := empty.runBehind(ctx, r, &rules, command)
	if err == nil && outcome.TimedOut {
		err = context.DeadlineExceeded
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.addresses), err
}

// A recorder admits all, and notes it.
type recorder struct {
	upstream  proxy.Route
	mu        sync.Mutex
	addresses []string
}

func (r *recorder) Admit(_ context.Context, address string) (proxy.Route, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.addresses, address) {
		r.addresses = append(r.addresses, address)
	}
	return r.upstream, nil
}

func (r *recorder) Private(string) error { return proxy.ErrPrivate }

func (r *recorder) held() time.Duration { return 0 }
