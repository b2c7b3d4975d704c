package toolchain

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

type packageManager struct{ name, lockfile, install string }

var packageManagers = []packageManager{
	{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
	{"yarn", "yarn.lock", "yarn install --frozen-lockfile"},
	{"bun", "bun.lock", "bun install --frozen-lockfile"},
	{"bun", "bun.lockb", "bun install --frozen-lockfile"},
	{"npm", "package-lock.json", "npm ci"},
	{"npm", "npm-shrinkwrap.json", "npm ci"},
}

type packageJSON struct {
	Scripts                       map[string]any
	Dependencies, DevDependencies map[string]any
	Workspaces                    any
	PackageManager                string
}

func planNode(p project) (Plan, error) {
	copied, err := copyNodeModules(p)
	if err != nil || !exists(p.dir, "package.json") {
		return Plan{}, err
	}
	var manifest packageJSON
	_ = json.Unmarshal([]byte(read(p.dir, "package.json")), &manifest) // Fixing it may be the task.
	manager := chooseManager(p, manifest)

	var plan Plan
	if !copied && (len(manifest.Dependencies)+len(manifest.DevDependencies) > 0 || manifest.Workspaces != nil) {
		plan.Setup = manager.install
	}
	if test, _ := manifest.Scripts["test"].(string); strings.TrimSpace(test) != "" && !strings.Contains(test, "no test specified") {
		plan.Check = manager.name + " test"
		if manager.name == "bun" {
			plan.Check = "bun run test" // "bun test" is bun's own runner.
		}
	}
	return plan, nil
}

// chooseManager goes by the nearest lockfile, among those of the manager that
// the manifest names if it names one.
func chooseManager(p project, manifest packageJSON) packageManager {
	named, _, _ := strings.Cut(manifest.PackageManager, "@")
	if !slices.ContainsFunc(packageManagers, func(m packageManager) bool { return m.name == named }) {
		named = ""
	}
	for _, level := range p.levels {
		for _, manager := range packageManagers {
			if (named == "" || named == manager.name) && exists(level, manager.lockfile) {
				return manager
			}
		}
	}
	if named == "" {
		named = "npm"
	}
	return packageManager{name: named, install: named + " install"}
}

// copyNodeModules does so for every package in the checkout, and reports whether
// the workspace itself can now see any modules.
func copyNodeModules(p project) (bool, error) {
	dirs := slices.Clone(p.levels)
	for manifest := range find(p.top, "package.json") {
		if dir := filepath.Dir(manifest); !slices.Contains(p.levels, dir) {
			dirs = append(dirs, dir)
		}
	}
	visible := false
	for i, dir := range dirs {
		copied, err := p.copyInstalled(filepath.Join(dir, "node_modules"), func(path string) bool {
			name := filepath.Base(path)
			return name == ".bin" || name[0] == '@'
		})
		if err != nil {
			return false, err
		}
		visible = visible || copied && i < len(p.levels)
	}
	return visible, nil
}

var pnpmStoreLine = lazy.Regexp(`(?m)^(\s*"?storeDir"?: *)["']?[^\n]*/(v\d+)["']?`)

// MovePnpmStore says in the node_modules that were copied for dir where commands have pnpm's
// store, if store returns a place. pnpm adds nothing to those that name another.
func MovePnpmStore(dir string, store func() string) error {
	for _, level := range newProject(dir, dir).levels {
		root, err := os.OpenRoot(level) // The project's own links must not lead this write elsewhere.
		if err != nil {
			return err
		}
		const name = "node_modules/.modules.yaml"
		if text, missing := root.ReadFile(name); missing == nil && store() != "" {
			err = root.WriteFile(name, pnpmStoreLine().ReplaceAllFunc(text, func(line []byte) []byte {
				match := pnpmStoreLine().FindSubmatch(line)
				return fmt.Appendf(nil, "%s%q", match[1], filepath.Join(store(), string(match[2])))
			}), 0o666)
		}
		if err = errors.Join(err, root.Close()); err != nil {
			return err
		}
	}
	return nil
}
