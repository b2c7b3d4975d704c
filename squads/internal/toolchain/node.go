package toolchain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/textfile"
)

type node struct{}

type packageManager struct{ name, lockfile, install string }

var packageManagers = []packageManager{
	{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
	{"yarn", "yarn.lock", "yarn install --frozen-lockfile"},
	{"bun", "bun.lock", "bun install --frozen-lockfile"},
	{"bun", "bun.lockb", "bun install --frozen-lockfile"},
	{"npm", "package-lock.json", "npm ci"},
	{"npm", "npm-shrinkwrap.json", "npm ci"},
}

func (m packageManager) run(script string) string {
	if script == "test" && m.name != "bun" { // "bun test" is bun's own runner.
		return m.name + " test"
	}
	return m.name + " run " + script
}

// update returns the install that does not insist on the lockfile, as some managers would in CI.
func (m packageManager) update() string {
	return map[string]string{
		"npm": "npm install --no-audit --no-fund", "pnpm": "pnpm install --no-frozen-lockfile",
		"yarn": "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install", "bun": "bun install",
	}[m.name]
}

// Dependencies returns those that a manifest declares, in some form, if [Plan.Install] is what installs them.
func Dependencies(name string, content []byte) string {
	var manifest packageJSON
	if text, _ := textfile.Decode(content); name != "package.json" || json.Unmarshal([]byte(text), &manifest) != nil {
		return ""
	}
	return fmt.Sprint(manifest.Dependencies, manifest.DevDependencies, manifest.OptionalDependencies)
}

func (node) layout() layout {
	l := layout{manifests: []string{"package.json"}, installed: "node_modules"}
	for _, manager := range packageManagers {
		l.lockfiles = append(l.lockfiles, manager.lockfile)
	}
	return l
}

func (n node) detect(f folder) (p part) {
	if !f.has("package.json") {
		return p
	}
	w := readWorkspace(f)
	own := w.packageAt(f)
	w.manager = n.chooseManager(w.root)
	p.program = w.manager.name
	p.because("Node, with %s: %s", w.manager.name, f.join("package.json"))
	p.Setup = f.run(w.root.folder, n.setup(&p, w, f))
	p.Install = f.run(w.root.folder, w.manager.update())

	tested := []*nodePackage{own}
	if own == w.root {
		tested = w.packages
	}
	switch {
	case own.hasTests():
		p.Check = w.manager.run("test")
	case own == w.root:
		p.Check = n.testEach(w)
	}
	if p.Check == "" {
		p.because("no tests in %s: it has no test script", f.join("package.json"))
	}
	for _, pkg := range w.packages {
		n.followDependencies(&p, w, pkg)
		for _, name := range []string{"preinstall", "install", "postinstall", "prepare"} {
			p.SetupRunsScripts = p.SetupRunsScripts || p.Setup != "" && pkg.Scripts[name] != "" && !strings.HasPrefix(pkg.Scripts[name], "husky")
		}
	}
	w.planBuilds(&p, own, tested)
	return p
}

// chooseManager goes by the nearest lockfile, among those of the manager that the manifest names if it names one.
func (node) chooseManager(root *nodePackage) packageManager {
	named, _, _ := strings.Cut(root.PackageManager, "@")
	if !slices.ContainsFunc(packageManagers, func(m packageManager) bool { return m.name == named }) {
		named = ""
	}
	for level := range root.upward() {
		for _, manager := range packageManagers {
			if (named == "" || named == manager.name) && level.hasLockfile(manager.lockfile) {
				if manager.name == "yarn" && strings.Contains(head(level.abs("yarn.lock")), "__metadata:") {
					manager.install = "yarn install --immutable"
				}
				if level != root.folder { // That lockfile is another project's.
					manager.install = manager.name + " install"
				}
				return manager
			}
		}
	}
	if root.has("pnpm-workspace.yaml") {
		named = cmp.Or(named, "pnpm")
	}
	named = cmp.Or(named, "npm")
	return packageManager{name: named, install: named + " install"}
}

// setup installs what the user has not. Yarn's Plug'n'Play always needs it, since its map leads to the user's cache by relative paths.
func (node) setup(p *part, w *workspace, f folder) string {
	if w.root.ignored(".yarn/cache") != "" && paths.Exists(w.root.abs(".yarn/cache")) {
		p.Needs.Ignored = append(p.Needs.Ignored, w.root.join(".yarn/cache")+"/")
	}
	if paths.Exists(w.root.abs(".pnp.cjs")) {
		return w.manager.install
	}
	for level := range f.upward() {
		entries, _ := os.ReadDir(level.abs("node_modules"))
		if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name()[0] != '.' }) {
			return ""
		}
		if level == w.root.folder && level.hasLockfile(w.manager.lockfile) {
			break // What lies above is another project's.
		}
	}
	// Yarn 2 and later run no script before an install.
	if len(w.packages) == 1 && len(w.root.dependencies()) == 0 && !w.root.has(".yarnrc.yml") {
		return ""
	}
	return w.manager.install
}

// testEach returns a check for a workspace whose root has no test script.
func (node) testEach(w *workspace) string {
	var each []string
	placeholders := false
	for _, pkg := range w.packages[1:] {
		if pkg.hasTests() {
			each = append(each, w.root.run(pkg.folder, w.manager.run("test")))
		} else if pkg.Scripts["test"] != "" {
			placeholders = true // They fail.
		}
	}
	switch {
	case len(each) == 0, placeholders:
	case w.manager.name == "pnpm":
		return "pnpm --recursive run test"
	case w.manager.name == "npm":
		return "npm test --workspaces --if-present"
	}
	return chain(each...)
}

var localDependency = lazy.Regexp(`^(?:(?:file|link|portal):(?://)?(.+)|(\.\.?/.*|/.+))$`)

// followDependencies finds those that are the user's own folders, in the project or beside it.
func (node) followDependencies(p *part, w *workspace, pkg *nodePackage) {
	manifest := pkg.abs("package.json")
	for name, version := range sortedEntries(pkg.dependencies()) {
		installed := pkg.abs("node_modules/" + name)
		if !paths.Exists(installed) {
			installed = w.root.abs("node_modules/" + name)
		}
		target := ""
		if match := localDependency().FindStringSubmatch(version); match != nil {
			target = match[1] + match[2]
		} else if i := slices.IndexFunc(w.packages, func(member *nodePackage) bool { return member.Name == name }); i >= 0 && strings.HasPrefix(version, "workspace:") {
			target = pkg.to(w.packages[i].name)
		} else if link, _ := os.Readlink(installed); link != "" && !strings.Contains(paths.Real(installed), "node_modules") { // as by npm link
			target = pkg.to(pkg.show(paths.Real(installed)))
		}
		if target == "" {
			continue
		}
		p.follow(pkg.survey, manifest, target, "package.json")
		if pkg.has(target+"/package.json") && paths.Exists(installed) && paths.Real(installed) != pkg.abs(target) {
			p.Doubt = cmp.Or(p.Doubt, fmt.Sprintf("%s is a copy of your %s, so the tests would not load the task's; have it linked instead, as link: does",
				pkg.show(installed), pkg.join(target)))
		}
	}
}

var pnpmStoreLine = lazy.Regexp(`(?m)^(\s*"?storeDir"?: *)["']?[^\n]*/(v\d+)["']?`)

// prepare says in the copied node_modules where commands have pnpm's store. pnpm adds nothing to those that name another.
func (node) prepare(c Copy, plan Plan) error {
	if c.PnpmStore == "" {
		return nil
	}
	root, err := os.OpenRoot(c.Top) // The project's own links must not lead this write elsewhere.
	if err != nil {
		return err
	}
	defer root.Close()
	for _, installed := range plan.Needs.Installed {
		name := installed + "/.modules.yaml"
		text := read(c.Top, name)
		moved := pnpmStoreLine().ReplaceAllStringFunc(text, func(line string) string {
			match := pnpmStoreLine().FindStringSubmatch(line)
			return fmt.Sprintf("%s%q", match[1], filepath.Join(c.PnpmStore, match[2]))
		})
		if moved != text {
			err = errors.Join(err, root.WriteFile(name, []byte(moved), 0o666))
		}
	}
	return err
}

func (node) adapt(c Copy, env *environment) {
	var bins []string
	for dir := range c.upward() {
		bins = append(bins, filepath.Join(dir, "node_modules", ".bin"))
	}
	env.searchFirst(bins...)
	// For root, as in a container, Yarn 1 would keep its cache in /usr/local, where a sandbox cannot write.
	if os.Geteuid() == 0 && env.get("XDG_CACHE_HOME") == "" && env.home() != "" {
		env.set("XDG_CACHE_HOME", filepath.Join(env.home(), ".cache"))
	}
}
