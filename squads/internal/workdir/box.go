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
	box := NewBox(now, f.Checkout, f.scratch(), f.Env())
	if !f.Private() {
		box.ReadOnly, box.Adapt, box.Read = true, slices.Clip, func(command string) []string { return skillFolders(now, command) }
	}
	adapt := box.Adapt
	box.Adapt = func(env []string) []string { return append(adapt(env), f.marker()) }
	box.User = user{task: f.task, slot: f.Slot, agent: agent}
	return box
}

// NewBox returns the bounds of what runs in a copy.
func NewBox(now settings.Snapshot, c checkout.Checkout, scratch string, env []string) confine.Box {
	return confine.Box{
		Policy: now.Policy, Dir: c.Dir, Top: c.Top, Project: c.Project, Scratch: scratch, Env: now.Policy.Withhold(now.Models.WithoutKeys(env)),
		Adapt: func(env []string) []string { return toolchain.Env(c.Dir, c.Env(env)) },
		Read:  func(command string) []string { return append(c.GitFolders(), skillFolders(now, command)...) },
	}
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
