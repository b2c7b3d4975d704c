package confine

import (
	"path/filepath"
	"slices"

	"squadls/internal/paths"
)

// homeSecrets are where programs keep logins and keys, by their names in the user's home.
var homeSecrets = []string{
	".ssh", ".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains", ".*_history",
	".aws", ".azure", ".config/gcloud", ".kube", ".docker/config.json", ".terraform.d/credentials.tfrc.json", ".vault-token",
	".config/gh", ".config/git/credentials", ".git-credentials", ".netrc", ".pgpass", ".my.cnf",
	".pypirc", ".cargo/credentials*", ".gem/credentials", ".cache/huggingface/token",
	".claude.json", ".claude/.credentials.json", ".codex/auth.json", ".copilot/config.json", ".config/github-copilot",
	".gemini/oauth_creds.json", ".local/share/opencode/auth.json",
}

// HoldsSecrets reports whether a file is in a place that is known to hold credentials, by its own
// name or by where its links lead. Of the box, it takes only Policy and Env.
func (b Box) HoldsSecrets(file string) bool {
	home, workspace := b.Policy.Places()
	places := slices.Concat([]string{home, "/proc"}, b.secretsInHome(), matching(rootSecrets...), b.settingsWithCredentials())
	named := filepath.Join(paths.Real(filepath.Dir(file)), filepath.Base(file))
	return slices.ContainsFunc(places, func(place string) bool {
		_, isNamedIn := paths.Within(paths.Real(place), named)
		isInProject := within(place, workspace) && within(workspace, file) // A project can lie in such a place, as a fleet's clones do.
		return (isNamedIn || within(place, file)) && !isInProject
	})
}

func (b Box) secretsInHome() (found []string) {
	for _, name := range homeSecrets {
		found = append(found, matching(b.inUserHome(name))...)
	}
	return found
}

func (b Box) settingsWithCredentials() []string {
	files := slices.Clone(systemSettings)
	for _, file := range settingsFiles {
		files = append(files, file.path(b))
	}
	return slices.DeleteFunc(files, func(path string) bool { return !holdsCredential(path) })
}

// matching takes a pattern that is malformed, or matches nothing, for a plain path.
func matching(patterns ...string) (found []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		if found = append(found, matches...); matches == nil && pattern != "" {
			found = append(found, pattern)
		}
	}
	return found
}
