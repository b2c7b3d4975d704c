package toolchain

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

type rust struct{ asIs }

func (rust) layout() layout {
	return layout{manifests: []string{"Cargo.toml"}, lockfiles: []string{"Cargo.lock"}}
}

func (r rust) detect(f folder) (p part) {
	if !f.has("Cargo.toml") {
		return p
	}
	p.program, p.Check, p.Compiles = "cargo", "cargo test", true
	p.because("Rust: %s", f.join("Cargo.toml"))
	root := f
	for level := range f.upward() {
		var manifest struct{ Workspace *struct{ Members []string } }
		if _, _ = toml.Decode(level.read("Cargo.toml"), &manifest); manifest.Workspace == nil {
			continue
		}
		for _, member := range manifest.Workspace.Members {
			p.follow(f.survey, level.abs("Cargo.toml"), member, "Cargo.toml")
		}
		if root = level; root == f && len(f.all("Cargo.toml")) > 1 {
			p.Check += " --workspace" // Alone, it may test only the root package.
		}
		break
	}
	p.Build = p.Check + " --no-run"
	for _, crate := range root.projects("Cargo.toml") {
		for _, name := range []string{"Cargo.toml", ".cargo/config.toml"} {
			var table map[string]any
			_, _ = toml.Decode(crate.read(name), &table) // Fixing it may be the task.
			for _, target := range r.pathDependencies(table, false) {
				p.follow(f.survey, crate.abs("Cargo.toml"), r.withWorkspace(crate, target), "Cargo.toml")
			}
		}
	}
	return p
}

var inherits = lazy.Regexp(`\bworkspace\s*=\s*true`)

// withWorkspace widens a dependency outside the project to the workspace that it takes its settings from, if it does.
func (rust) withWorkspace(crate folder, target string) string {
	if filepath.IsAbs(target) || filepath.IsLocal(crate.join(target)) || !inherits().MatchString(crate.read(target+"/Cargo.toml")) {
		return target
	}
	for root := target; crate.mayShare(paths.Real(crate.abs(root))); root = path.Join(root, "..") {
		if strings.Contains(crate.read(root+"/Cargo.toml"), "[workspace") {
			return root
		}
		if crate.abs(root) == filepath.Dir(crate.abs(root)) {
			break
		}
	}
	return target
}

// pathDependencies finds them at any depth, as they also lie under workspace and under each target.
func (r rust) pathDependencies(table map[string]any, inDependencies bool) (found []string) {
	if target, ok := table["path"].(string); ok && inDependencies {
		return []string{target}
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if inner, ok := table[key].(map[string]any); ok {
			found = append(found, r.pathDependencies(inner, inDependencies || strings.HasSuffix(key, "dependencies") || key == "patch" || key == "replace")...)
		}
	}
	return found
}

// adapt keeps builds in the copy. Cargo judges by times, so in a shared folder it would take the user's build for the task's.
func (rust) adapt(c Copy, env *environment) {
	env.keepInside(c, "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
	settings := read(cmp.Or(env.get("CARGO_HOME"), filepath.Join(env.home(), ".cargo")), "config.toml") +
		read(findAbove(c.Top, ".cargo/config.toml"))
	for key, name := range map[string]string{"target-dir": "CARGO_TARGET_DIR", "build-dir": "CARGO_BUILD_BUILD_DIR"} {
		if strings.Contains(settings, key) && env.get(name) == "" {
			env.set(name, filepath.Join(c.Dir, "target"))
		}
	}
}
