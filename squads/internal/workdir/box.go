package workdir

import (
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/toolchain"
	"squadls/squads/settings"
	"squadls/tools/confine"
)

// Box returns the bounds of the commands that an agent runs in the folder or, with no name, of setup and the check.
func (f *Folder) Box(now settings.Snapshot, agent string) confine.Box {
	box := newBox(now, f.Checkout, f.dir, f.Env())
	if !f.Private() {
		box.ReadOnly, box.Write, box.Read = true, nil, func(command string) []string { return skillFolders(now, command) }
		box.Adapt = func(env []string) []string { return append(slices.Clip(env), markerOf(f.dir)) }
	}
	box.ReadOnly = box.ReadOnly || !f.hasFiles()
	adapt := box.Adapt
	box.Adapt = func(env []string) []string { return append(adapt(env), "SQUADLS_TASK="+f.task.Task()) }
	box.Variables = func(command string) []string {
		return append(now.Skills().Variables(command), "CLAUDE_PROJECT_DIR="+box.Dir)
	}
	if agent != "" { // The check must not depend on what an earlier task left.
		box.Shared = func() []string { return now.Skills().TaskData() }
	}
	box.User = user{task: f.task, slot: f.Slot, agent: agent}
	return box
}

// newBox returns the bounds of what runs in a checkout, whose folder is dir.
func newBox(now settings.Snapshot, c checkout.Checkout, dir string, env []string) confine.Box {
	box := confine.Box{
		Policy: now.Policy, Dir: c.Dir, Top: c.Top, Project: c.Project, Scratch: scratchIn(dir), Env: withoutSecrets(now, env),
		Read: func(command string) []string {
			return slices.Concat(c.GitFolders(), []string{c.Region()}, c.Around.Read, skillFolders(now, command))
		},
		Hide: c.Around.Hide, Write: []string{toolchainHome(dir)},
	}
	forToolchain := copyIn(c, box)
	box.Adapt = func(env []string) []string { return append(toolchain.Env(forToolchain, c.Env(env)), markerOf(dir)) }
	return box
}

func withoutSecrets(now settings.Snapshot, env []string) []string {
	return now.Policy.Withhold(now.Models.WithoutKeys(env))
}

const toolchainFolder = "env"

func toolchainHome(dir string) string { return filepath.Join(dir, toolchainFolder) }

func copyIn(c checkout.Checkout, box confine.Box) toolchain.Copy {
	return toolchain.Copy{Top: c.Top, Dir: c.Dir, UserTop: c.Project, Siblings: c.SiblingCopies(), Home: toolchainHome(filepath.Dir(box.Scratch)), Env: box.Env}
}

// skillFolders returns those whose scripts a command may mean. With no command, that is all.
func skillFolders(now settings.Snapshot, command string) (folders []string) {
	if command != "" && !strings.Contains(command, "/") {
		return nil
	}
	_, workspace := now.Policy.Places()
	for _, skill := range now.Skills().Usable() {
		folder := paths.Real(filepath.Dir(string(skill.URI)))
		name, inProject := paths.Within(workspace, folder)
		// A project's link could lead anywhere, in the project too.
		isSafe := skill.Scope == "user" || inProject && slices.Contains(strings.Split(name, "/"), "skills")
		if isSafe && (command == "" || strings.Contains(command, skill.Slug)) {
			folders = append(folders, folder)
		}
	}
	return folders
}
