package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"squadls/internal/lazy"
)

// recipes is the stack of Make and its likes, in which a project declares its own way to test.
type recipes struct{ asIs }

var runners = []struct {
	program string
	files   []string
	// recipes returns what each name runs.
	recipes func(text string) map[string]string
}{
	{"make", []string{"GNUmakefile", "makefile", "Makefile"}, makeRecipes},
	{"just", []string{"justfile", "Justfile", ".justfile"}, justRecipes},
	{"task", []string{"Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"}, taskRecipes},
}

func (recipes) layout() (l layout) {
	for _, runner := range runners {
		l.manifests = append(l.manifests, runner.files...)
	}
	return l
}

// unfit finds recipes that need more than a sandbox has, or that never end.
var unfit = lazy.Regexp(`\b(?:docker|podman|sudo|kubectl)\b|--watch\b[^=]`)

func (r recipes) detect(f folder) (p part) {
	if (cmake{}).declaresTests(f) {
		return p // A Makefile beside it is the lesser build.
	}
	if f != f.dir && r.isProject(f.dir) && !r.isProject(f) {
		return p // It is a part of the build above.
	}
	for _, runner := range runners {
		file := f.first(runner.files...)
		if file == "" || runner.program != "make" && environment(f.Env).program(runner.program) == "" {
			continue
		}
		declared := runner.recipes(f.read(file))
		for _, name := range []string{"test", "tests", "check"} {
			recipe, found := declared[name]
			if !found {
				continue
			}
			command := runner.program + " " + name
			if word := unfit().FindString(recipe); word != "" && r.isProject(f) {
				p.because("not %s: it uses %s", command, strings.TrimSpace(word))
				break
			}
			p.program, p.Check, p.standsForAll = runner.program, command, true
			p.Compiles = runner.program == "make" && !r.isProject(f) && slices.ContainsFunc(f.files(), isC)
			p.isUntried = f != f.dir && !p.Compiles && !r.isProject(f) && len(f.within(f.Ignored)) == 0
			p.because("%s: %s declares it", command, f.join(file))
			return p
		}
	}
	return p
}

func isC(name string) bool { return slices.Contains(CSources, path.Ext(name)) }

// CSources are the extensions of the files that C and C++ compilers make an object of.
var CSources = []string{".c", ".cc", ".cpp", ".cxx"}

// isProject reports whether a folder has another stack's manifest.
func (r recipes) isProject(f folder) bool {
	return slices.ContainsFunc(stacks, func(s stack) bool { return s != r && f.first(s.layout().manifests...) != "" })
}

// These match a rule's names and its indented lines. They match no assignment, and no recipe that needs an argument.
var (
	makeRule = lazy.Regexp(`(?m)^([^\s#:=][^#:=\n]*)::?((?:[^:=\n].*)?$(?:\n\t.*)*)`)
	justRule = lazy.Regexp(`(?m)^@?([\w-]+)(?: +(?:\*\$?[\w-]+|[+*]?\$?[\w-]+=(?:"[^"]*"|'[^']*'|\w+)))* *:((?:[^=\n].*)?$(?:\n[ \t].*)*)`)
)

func makeRecipes(text string) map[string]string { return rules(makeRule(), text) }
func justRecipes(text string) map[string]string { return rules(justRule(), text) }

func rules(rule *regexp.Regexp, text string) map[string]string {
	found := map[string]string{}
	for _, match := range rule.FindAllStringSubmatch(text, -1) {
		for name := range strings.FieldsSeq(match[1]) {
			found[name] += match[2]
		}
	}
	return found
}

func taskRecipes(text string) map[string]string {
	var file struct{ Tasks map[string]any }
	_ = yaml.Unmarshal([]byte(text), &file) // Fixing it may be the task.
	found := map[string]string{}
	for name, task := range file.Tasks {
		recipe, _ := yaml.Marshal(task)
		found[name] = string(recipe)
	}
	return found
}
