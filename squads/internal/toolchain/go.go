package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"squadls/internal/paths"
)

type golang struct{ asIs }

func (golang) layout() layout {
	return layout{manifests: []string{"go.mod"}, lockfiles: []string{"go.sum", "go.work", "go.work.sum"}}
}

func (g golang) detect(f folder) (p part) {
	modules := f.projects("go.mod")
	outer, inModule := f.nearest("go.mod")
	tested := slices.Clone(modules)
	if inModule && outer != f {
		modules, tested = append(modules, outer), slices.Insert(tested, 0, f)
	}
	if len(modules) == 0 || !inModule && !f.hasLockfile("go.work") {
		return p
	}
	p.program = "go"
	for _, module := range modules {
		p.because("Go: %s", module.join("go.mod"))
		if file, err := modfile.Parse("go.mod", []byte(module.read("go.mod")), anyVersion); err == nil {
			g.followReplacements(&p, f.survey, module.abs("go.mod"), file.Replace)
		}
	}
	work, used := g.followWorkspace(&p, f)
	var checks []string
	for _, module := range tested {
		test := "go test ./..."
		if owner, _ := module.nearest("go.mod"); work != "" && !slices.Contains(used, owner.abs("")) {
			test = "GOWORK=off " + test // Go refuses a module that the workspace leaves out.
		}
		// With no package, as in a module that only lists tools, go test fails.
		if g.hasPackages(module) {
			checks = append(checks, f.run(module, test))
		}
	}
	if len(checks) == 0 && f.has("go.mod") {
		checks = []string{"go test ./..."} // Writing the first package may be the task.
	}
	p.Check, p.Compiles = chain(checks...), len(checks) > 0
	p.Build = strings.ReplaceAll(p.Check, "go test ./...", "go test -exec=true ./...")
	return p
}

func (golang) hasPackages(f folder) bool {
	inner := slices.DeleteFunc(f.all("go.mod"), func(module folder) bool { return module == f })
	return slices.ContainsFunc(f.files(), func(name string) bool {
		return strings.HasSuffix(name, ".go") && !strings.HasSuffix("/"+name, "/tools.go") &&
			!slices.ContainsFunc(inner, func(module folder) bool { return strings.HasPrefix(name, module.name+"/") })
	})
}

// followWorkspace returns the go.work that applies in a folder, if any, and the real paths of its modules.
func (g golang) followWorkspace(p *part, f folder) (work string, used []string) {
	if environment(f.Env).get("GOWORK") == "off" {
		return "", nil
	}
	if level, found := f.nearest("go.work"); found {
		work = level.abs("go.work")
	} else {
		work = findAbove(f.Top, "go.work")
	}
	if work == "" {
		return "", nil
	}
	file, err := modfile.ParseWork("go.work", []byte(read(work)), anyVersion)
	if err != nil {
		return "", nil
	}
	for _, use := range file.Use {
		used = append(used, paths.Real(paths.From(filepath.Dir(work), use.Path)))
	}
	if _, inside := paths.Within(f.Top, work); !inside {
		if !slices.ContainsFunc(used, func(module string) bool { _, ours := paths.Within(f.Top, module); return ours }) {
			return "", nil // It is about other projects.
		}
		p.Needs.Siblings = append(p.Needs.Siblings, work)
		if paths.Exists(work + ".sum") {
			p.Needs.Siblings = append(p.Needs.Siblings, work+".sum")
		}
	}
	p.because("Go workspace: %s", f.show(work))
	for _, use := range file.Use {
		p.follow(f.survey, work, use.Path, "go.mod")
	}
	g.followReplacements(p, f.survey, work, file.Replace)
	return work, used
}

func (golang) followReplacements(p *part, s *survey, manifest string, replacements []*modfile.Replace) {
	for _, replace := range replacements {
		if replace.New.Version == "" {
			p.follow(s, manifest, replace.New.Path, "go.mod")
		}
	}
}

// anyVersion lets a file be read whose versions the go command would first have to resolve.
func anyVersion(_, version string) (string, error) { return version, nil }

// flags returns the user's GOFLAGS. The variable hides what "go env -w" has set.
func (golang) flags(env environment) string {
	flags := env.get("GOFLAGS")
	for _, folder := range []string{env.get("XDG_CONFIG_HOME"), env.get("APPDATA"), env.home() + "/.config", env.home() + "/Library/Application Support"} {
		if flags == "" && filepath.IsAbs(folder) {
			flags = environment(strings.Split(read(folder, "go", "env"), "\n")).get("GOFLAGS")
		}
	}
	return flags
}

func (g golang) adapt(c Copy, env *environment) {
	// Go would repeat a test's last result although a program that it runs, or a file outside its module, has changed.
	flags := "-count=1 " + g.flags(*env)
	// It also looks past a .git file, and would stamp or trip over an enclosing repository.
	if findAbove(c.Top, ".git") != "" {
		flags += " -buildvcs=false"
	}
	env.set("GOFLAGS", strings.Join(strings.Fields(flags), " "))

	isCopied := func(work string) bool {
		for _, copied := range c.Siblings {
			if copied == work {
				return true
			}
		}
		return c.holds(work)
	}
	if work := env.get("GOWORK"); work == "off" || isCopied(work) {
		return
	}
	env.unset("GOWORK")
	// Go looks in every folder above, where it might find one of the user's.
	if work := findAbove(filepath.Join(c.Dir, "go.work"), "go.work"); work != "" && !isCopied(work) {
		env.set("GOWORK", "off")
	}
}
