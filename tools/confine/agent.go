package confine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/sandbox"
)

// An Agent is what an external agent needs beyond a command's bounds.
type Agent struct {
	Name string
	// State holds its files and folders in the user's home. It gets copies, so that nothing it runs can
	// change its settings for the user's own sessions.
	State []string
	// Hosts are those of its service, and Env names its variables. A URL in one of those counts as its service too.
	Hosts, Env []string
	// Blank names variables that it gets empty, unless they have a value from elsewhere.
	Blank []string
	// Needless are hosts that it tries and works without, as for telemetry. They are refused with no question.
	Needless []string
}

var (
	// logins are shared rather than copied: a service that renews one takes the old one back.
	logins = []string{".credentials.json", "oauth_creds.json", "auth.json"}
	// histories hold the user's other work.
	histories = strings.Fields(`projects sessions session-state history history.jsonl history-session-state file-history todos logs log tmp storage snapshot shell-snapshots debug`)
)

// copyState fills a new home, and lets the agent write what is not copied.
func (b Box) copyState(h *home, rules *sandbox.Policy) error {
	const maxFileBytes = 4 << 20
	for _, entry := range b.Agent.State {
		top := paths.ExpandTo(b.userHome(), entry)
		name, inHome := paths.Within(b.userHome(), top)
		switch {
		case !filepath.IsAbs(top):
			return fault.BadConfig.Errorf("its provider's writable has %q, which must start with / or ~/", entry)
		case !inHome || name == ".": // No copy could take its place.
			if err := os.MkdirAll(top, 0o700); err != nil && !paths.Exists(top) {
				return fmt.Errorf("its provider's writable has %q, which cannot be made: %w", entry, err)
			}
			rules.Write = append(rules.Write, top)
			continue
		case strings.HasPrefix(name, ".cache/"): // The project's caches stand for it.
			continue
		}
		_, missing := h.own.Lstat(name)
		top = paths.Real(top)
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
			inner := filepath.Join(name, strings.TrimPrefix(path, top))
			switch {
			case entry == nil: // It has no such state yet.
			case slices.Contains(histories, entry.Name()) && entry.IsDir(), entry.Name() == "node_modules":
				return fs.SkipDir
			case slices.Contains(logins, entry.Name()):
				h.link(inner, path)
				rules.Write = append(rules.Write, path)
			case entry.IsDir():
				_ = h.own.MkdirAll(inner, 0o700)
			case missing != nil && !slices.Contains(histories, entry.Name()):
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes {
					if content, err := os.ReadFile(path); err == nil && h.write(inner, content) == nil {
						_ = h.own.Chmod(inner, info.Mode().Perm())
					}
				}
			}
			return nil
		})
	}
	return nil
}
