package toolchain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

// A part is one stack's share of a plan, with commands to run in its folder.
type part struct {
	Plan
	// program must be installed for a subfolder to be tested. Without it, the user does not work there.
	program string
	// enter readies the shell for the check, and for any that stands for it.
	enter string
	// stale names something built from the user's code that the tests can load. rebuild, if any, builds it again.
	stale, rebuild string
	// isUntried marks a subfolder whose dependencies no stack can install, and that shows no sign of the user having them.
	isUntried bool
	// checkRebuilds says that the part's own check does so.
	checkRebuilds bool
	// spoils marks a check whose output could mislead a later one, and so must not be kept.
	spoils bool
	// standsForAll marks the project's own way to test, which replaces the others in and below its folder.
	standsForAll bool

	folder folder
	stack  stack
}

func (p *part) because(format string, args ...any) {
	p.Reasons = append(p.Reasons, fmt.Sprintf(format, args...))
}

func (p part) isReplaced(parts []part) bool {
	return slices.ContainsFunc(parts, func(other part) bool {
		return other.standsForAll && other.folder.holds(p.folder) && (other.folder != p.folder || other.stack != p.stack)
	})
}

func (p part) rebuildsIn(parts []part) bool { return p.checkRebuilds && !p.isReplaced(parts) }

func (p part) staleDoubt() string {
	return fmt.Sprintf("the tests can load %s, which was built from your code, and nothing builds it again; set tasks.check to a command that builds first", p.stale)
}

// parts finds the projects in the workspace. One that has a check stands for those of its stack below it.
func (s *survey) parts() (parts []part) {
	maxDepth := 3
	for _, f := range s.projectFolders() {
		if f.depthIn(s.dir) > maxDepth {
			continue
		}
		for _, stack := range stacks {
			covers := func(p part) bool { return p.stack == stack && p.Check != "" && p.folder.holds(f) }
			if f != s.dir && (f.first(stack.layout().manifests...) == "" || slices.ContainsFunc(parts, covers)) {
				continue
			}
			p := stack.detect(f)
			p.folder, p.stack = f, stack
			switch {
			case f == s.dir:
				if p.Check != "" && !p.standsForAll && f.first(stack.layout().manifests...) != "" {
					maxDepth = 1 // What lies deeper in a project is its plugins, bindings and the like.
				}
			case p.Check == "":
				p = part{Plan: Plan{Needs: p.Needs}, folder: f, stack: stack}
			case p.program != "" && environment(s.Env).program(p.program) == "":
				p = part{Plan: Plan{Reasons: []string{fmt.Sprintf("not %s: %s is not installed", f.name, p.program)}}, folder: f, stack: stack}
			}
			parts = append(parts, p)
		}
	}
	for i, p := range parts {
		if p.isUntried && slices.ContainsFunc(parts, func(other part) bool { return other.Check != "" && !other.isUntried }) {
			parts[i] = part{Plan: Plan{Reasons: []string{fmt.Sprintf("not %s: it seems never to have been built here", p.folder.name)}}, folder: p.folder, stack: p.stack}
		}
	}
	return parts
}

// projectFolders returns the workspace, and then the folders in it that have a manifest, parents first.
func (s *survey) projectFolders() []folder {
	var manifests []string
	for _, stack := range stacks {
		manifests = append(manifests, stack.layout().manifests...)
	}
	return slices.Compact(append([]folder{s.dir}, s.dir.projects(manifests...)...))
}

func (s *survey) plan(parts []part) Plan {
	plan := Plan{Inputs: s.inputs(), Needs: s.needs()}
	var setups, installs []string
	for _, p := range parts {
		setups, installs = append(setups, s.dir.run(p.folder, p.Setup)), append(installs, s.dir.run(p.folder, p.Install))
		plan.Compiles, plan.SetupRunsScripts = plan.Compiles || p.Compiles, plan.SetupRunsScripts || p.SetupRunsScripts
		if plan.Doubt = cmp.Or(plan.Doubt, p.Doubt); p.stale != "" && p.rebuild == "" && !p.rebuildsIn(parts) {
			plan.Doubt = cmp.Or(plan.Doubt, p.staleDoubt())
		}
		plan.Reasons, plan.Python = append(plan.Reasons, p.Reasons...), append(plan.Python, p.Python...)
		plan.Needs.add(p.Needs)
		if p.Check != "" {
			plan.Tested = sortedSet(plan.Tested, []string{s.dir.to(p.folder.name)})
		}
	}
	plan.Setup, plan.Check, plan.Reasons = chain(unique(setups)...), s.check(parts), unique(plan.Reasons)
	plan.Install = chain(unique(installs)...)
	if build := s.build(parts); build != plan.Check {
		plan.Build = build
	}
	return plan
}

// build joins the commands of the parts that are worth warming up. It returns nothing if the check does that better.
func (s *survey) build(parts []part) string {
	var builds []string
	spoils := slices.ContainsFunc(parts, func(p part) bool { return p.spoils })
	for _, p := range parts {
		if !p.Compiles {
			continue
		}
		if p.isReplaced(parts) && !spoils {
			return "" // The project's own command may build with other flags.
		}
		builds = append(builds, s.dir.run(p.folder, cmp.Or(p.Build, p.Check)))
	}
	return chain(builds...)
}

// check joins the parts' checks, folder by folder, after all that must be built again.
func (s *survey) check(parts []part) string {
	var rebuilds, checks []string
	for _, p := range parts {
		if p.rebuild != "" && !p.rebuildsIn(parts) {
			rebuilds = append(rebuilds, s.dir.run(p.folder, chain(p.enter, p.rebuild)))
		}
		if p.Check == "" || p.isReplaced(parts) {
			continue
		}
		commands := []string{p.Check}
		for _, other := range parts {
			if other.folder == p.folder && (p.standsForAll || other.stack == p.stack) {
				commands = slices.Insert(commands, 0, other.enter)
			}
		}
		checks = append(checks, s.dir.run(p.folder, chain(commands...)))
	}
	return chain(append(unique(rebuilds), checks...)...)
}

// inputs returns the manifests and lockfiles of the repository's own projects.
func (s *survey) inputs() (inputs []string) {
	for _, names := range s.named {
		for _, name := range names {
			if f := s.at(path.Dir(name)); !f.isForeign() {
				inputs = append(inputs, name)
			}
		}
	}
	return sortedSet(inputs)
}

// needs returns the ignored files that are known by their names or their first lines.
func (s *survey) needs() Needs {
	needs := Needs{Ignored: s.generated()}
	for _, stack := range stacks {
		layout := stack.layout()
		for _, name := range s.Ignored {
			switch base := path.Base(name); {
			case base == layout.installed:
				needs.Installed = append(needs.Installed, path.Clean(name))
			case slices.Contains(layout.lockfiles, base):
				needs.Ignored = append(needs.Ignored, name)
			}
		}
	}
	return needs
}

func (n *Needs) add(more Needs) {
	n.Ignored, n.Installed = sortedSet(n.Ignored, more.Ignored), sortedSet(n.Installed, more.Installed)
	n.Siblings, n.Read = sortedSet(n.Siblings, more.Siblings), sortedSet(n.Read, more.Read)
}

var buildWord = lazy.Regexp(`(?:^|[\s&;(])(?:build(?::\S+)?|compile|build_ext|develop|tsup|tsdown|unbuild|rollup|tshy|pip install|tsc -b|tsc --build)(?:$|[\s&;)])`)

// builds reports whether a command evidently builds the project. A plain tsc often only checks types.
func builds(command string) bool { return buildWord().MatchString(command) }

func chain(commands ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return command == "" }), " && ")
}

func sortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// unique keeps the first of each.
func unique(list []string) (kept []string) {
	for _, item := range list {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
