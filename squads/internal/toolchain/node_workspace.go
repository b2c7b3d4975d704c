package toolchain

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"squadls/internal/lazy"
)

// A workspace is Node packages that are installed together. Often there is only one.
type workspace struct {
	root     *nodePackage
	packages []*nodePackage // root first
	manager  packageManager
}

type nodePackage struct {
	folder
	packageJSON
}

type packageJSON struct {
	Name, PackageManager string
	Scripts              map[string]string
	Workspaces           any

	Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string
	Main, Module, Types, Bin, Exports                                     any
}

func readPackage(f folder) *nodePackage {
	pkg := &nodePackage{folder: f}
	_ = json.Unmarshal([]byte(f.read("package.json")), &pkg.packageJSON) // Fixing it may be the task.
	return pkg
}

// readWorkspace returns the workspace that a package is the root or a member of.
func readWorkspace(f folder) *workspace {
	for level := range f.upward() {
		root := readPackage(level)
		patterns := root.memberPatterns()
		if level != f && !matchesMember(patterns, level.to(f.name)) {
			continue
		}
		if len(patterns) == 0 {
			continue
		}
		w := &workspace{root: root, packages: []*nodePackage{root}}
		for _, member := range level.all("package.json") {
			if member != level && matchesMember(patterns, level.to(member.name)) {
				w.packages = append(w.packages, readPackage(member))
			}
		}
		return w
	}
	alone := readPackage(f)
	return &workspace{root: alone, packages: []*nodePackage{alone}}
}

func (pkg *nodePackage) memberPatterns() []string {
	var pnpm struct{ Packages []string }
	_ = yaml.Unmarshal([]byte(pkg.read("pnpm-workspace.yaml")), &pnpm)
	listed := pkg.Workspaces
	if table, ok := listed.(map[string]any); ok {
		listed = table["packages"]
	}
	return append(pnpm.Packages, stringsIn(listed)...)
}

func matchesMember(patterns []string, name string) (matches bool) {
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if ok, _ := doublestar.Match(path.Clean(pattern), name); ok {
			matches = !excludes
		}
	}
	return matches
}

func (w *workspace) packageAt(f folder) *nodePackage {
	return w.packages[slices.IndexFunc(w.packages, func(pkg *nodePackage) bool { return pkg.folder == f })]
}

func (pkg *nodePackage) hasTests() bool {
	test := pkg.Scripts["test"]
	return strings.TrimSpace(test) != "" && !strings.Contains(test, "no test specified")
}

func (pkg *nodePackage) dependencies() map[string]string {
	all := map[string]string{}
	for _, some := range []map[string]string{pkg.PeerDependencies, pkg.OptionalDependencies, pkg.DevDependencies, pkg.Dependencies} {
		maps.Copy(all, some)
	}
	return all
}

// planBuilds brings along the built output that the tests can load, and has the check rebuild it. Other output
// stays behind, so that a test which loads it after all fails, rather than pass on the user's code.
func (w *workspace) planBuilds(p *part, own *nodePackage, tested []*nodePackage) {
	p.checkRebuilds = own == w.root && own.hasTests() && own.testRebuilds()
	var commands []string
	for _, pkg := range w.loadable(tested) {
		// An install builds a package that has a prepare script.
		output := pkg.output()
		p.Needs.Ignored = append(p.Needs.Ignored, output...)
		if len(output) == 0 && p.Setup != "" && pkg.Scripts["prepare"] != "" {
			output = pkg.missingEntryPoints()
		}
		if len(output) == 0 {
			continue
		}
		p.stale = cmp.Or(p.stale, output[0])
		builder := pkg
		if pkg.buildScript() == "" {
			builder = w.root
		}
		if builder.buildScript() == "" {
			p.stale = output[0]
			return
		}
		if !p.checkRebuilds {
			p.because("%s is built first: the tests can load it", output[0])
		}
		commands = append(commands, own.run(builder.folder, w.manager.run(builder.buildScript())))
	}
	p.rebuild = chain(unique(commands)...)
}

// loadable returns the packages whose entry points the tests can reach, each after those that it depends on.
func (w *workspace) loadable(tested []*nodePackage) (ordered []*nodePackage) {
	byName, seen := map[string]*nodePackage{}, map[*nodePackage]bool{}
	for _, pkg := range w.packages {
		byName[pkg.Name] = pkg
	}
	var addDependencies, add func(pkg *nodePackage)
	addDependencies = func(pkg *nodePackage) {
		for name := range sortedEntries(pkg.dependencies()) {
			add(byName[name])
		}
	}
	add = func(pkg *nodePackage) {
		if pkg != nil && !seen[pkg] {
			seen[pkg] = true
			addDependencies(pkg)
			ordered = append(ordered, pkg)
		}
	}
	for _, pkg := range tested {
		// A test script at the root may run the tests of packages that have none.
		if pkg.hasTests() || w.root.hasTests() && len(pkg.testFiles()) > 0 {
			addDependencies(pkg)
			if !seen[pkg] && !pkg.testRebuilds() && pkg.testsLoadOutput() {
				add(pkg)
			}
		}
	}
	for _, pkg := range w.packages {
		if slices.ContainsFunc(pkg.output(), pkg.isIncluded) {
			add(pkg)
		}
	}
	return ordered
}

// isIncluded reports whether the user has an ignored file, or any in an ignored folder, copied.
func (pkg *nodePackage) isIncluded(name string) bool {
	i, _ := slices.BinarySearch(pkg.Included, name)
	return i < len(pkg.Included) && strings.HasPrefix(pkg.Included[i], name)
}

func (pkg *nodePackage) entryPoints() (names []string) {
	for _, name := range stringsIn([]any{pkg.Main, pkg.Module, pkg.Types, pkg.Bin, pkg.Exports}) {
		if name = path.Clean(name); !strings.HasPrefix(name+"/", "../") && !strings.Contains(name, "node_modules") && name != "." {
			names = append(names, name)
		}
	}
	return names
}

var builtFile = lazy.Regexp(`\.(?:[cm]?js|d\.[cm]?ts)$`)

// output returns the ignored folders and scripts that the package's entry points lead to.
func (pkg *nodePackage) output() (found []string) {
	for _, name := range pkg.entryPoints() {
		entry := cmp.Or(pkg.ignored(name), pkg.ignored(name+".js"))
		base := path.Base(entry)
		if entry != "" && base[0] != '.' && !privateName().MatchString(base) && (strings.HasSuffix(entry, "/") || builtFile().MatchString(base)) {
			found = append(found, entry)
		}
	}
	// A script that git tracks often only leads on to the build.
	for _, name := range []string{"dist", "build", "lib"} {
		leadsThere := func(entry string) bool { return strings.Contains(head(pkg.abs(entry)), "./"+name) }
		if entry := pkg.join(name) + "/"; pkg.ignored(name) == entry && slices.ContainsFunc(pkg.entryPoints(), leadsThere) {
			found = append(found, entry)
		}
	}
	return sortedSet(found)
}

// missingEntryPoints returns those in folders that only a build would make.
func (pkg *nodePackage) missingEntryPoints() (found []string) {
	for _, name := range pkg.entryPoints() {
		if first, _, nested := strings.Cut(name, "/"); nested && len(pkg.at(pkg.join(first)).files()) == 0 {
			found = append(found, pkg.join(first)+"/")
		}
	}
	return sortedSet(found)
}

func (pkg *nodePackage) buildScript() string {
	for _, name := range []string{"build", "compile", "prepare", "prepack", "prepublishOnly"} {
		if script := pkg.Scripts[name]; script != "" && (!strings.HasPrefix(name, "pre") || builds(script) || strings.Contains(script, "tsc")) {
			return name
		}
	}
	return ""
}

// testScripts returns the text of the test script, and of those that it names.
func (pkg *nodePackage) testScripts() string {
	text := chain(pkg.Scripts["pretest"], pkg.Scripts["test"])
	for word := range strings.FieldsSeq(text) {
		text = chain(text, pkg.Scripts[word])
	}
	return text
}

func (pkg *nodePackage) testRebuilds() bool {
	scripts := pkg.testScripts()
	return builds(scripts) || strings.Contains(scripts, "turbo ") && turboBuildsFirst().MatchString(pkg.read("turbo.json"))
}

var turboBuildsFirst = lazy.Regexp(`"test"\s*:\s*\{[^}]*"dependsOn"\s*:\s*\[[^\]]*"build"`)

func (pkg *nodePackage) testFiles() (found []string) {
	for _, name := range pkg.files() {
		inner := "/" + strings.TrimPrefix(name, pkg.name+"/")
		if (strings.Contains(inner, "test") || strings.Contains(inner, "spec")) && nodeTestFile().MatchString(inner) {
			found = append(found, name)
		}
	}
	return found
}

var nodeTestFile = lazy.Regexp(`(?:/(?:tests?|specs?|__tests__)/.*|[/._-](?:test|spec))\.[cm]?[jt]sx?$`)

// testsLoadOutput reports whether the package's tests name the package or its output, and not only its source.
func (pkg *nodePackage) testsLoadOutput() bool {
	const maxFiles = 300
	var folders, entries []string
	for _, name := range append(pkg.output(), pkg.missingEntryPoints()...) {
		folders = append(folders, regexp.QuoteMeta(strings.TrimSuffix(pkg.to(name), ".js")))
	}
	if len(folders) == 0 {
		return false
	}
	for _, name := range pkg.entryPoints() {
		if builtFile().MatchString(name) {
			entries = append(entries, regexp.QuoteMeta(strings.TrimSuffix(name, path.Ext(name))))
		}
	}
	loads, err := regexp.Compile(`(?:from|import|require)\s*\(?\s*["'](?:[./]+|` + regexp.QuoteMeta(pkg.Name) + `(?:/[^"']*)?)["']` +
		`|(?:["'\x60]|\./)(?:` + strings.Join(append(folders, entries...), "|") + `)[/."'\x60]|\s(?:` + strings.Join(folders, "|") + `)/`)
	tests := pkg.testFiles()
	return err != nil || len(tests) > maxFiles || loads.MatchString(pkg.testScripts()) ||
		slices.ContainsFunc(tests, func(name string) bool { return loads.MatchString(read(pkg.Top, name)) })
}

// stringsIn returns those in a decoded value, at any depth.
func stringsIn(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			found = append(found, stringsIn(item)...)
		}
	case map[string]any:
		for _, item := range sortedEntries(value) {
			found = append(found, stringsIn(item)...)
		}
	}
	return found
}

func sortedEntries[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
