package skills

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/atomicfile"
	"squadls/internal/fault"
	"squadls/internal/fileguard"
	"squadls/internal/paths"
	"squadls/skills/internal/skillmd"
	"squadls/tools"
)

type skillArgs struct {
	Name      string  `json:"name" jsonschema:"The skill's name, as listed."`
	Operation string  `json:"operation,omitempty" enum:"read,write" jsonschema:"The default is read."`
	Path      string  `json:"path,omitempty" jsonschema:"A file of the skill, such as references/guide.md. The default is its instructions, SKILL.md."`
	Content   *string `json:"content,omitempty" jsonschema:"For write: the whole text. A SKILL.md starts with YAML frontmatter that has name and description."`
	Offset    int     `json:"offset,omitempty" jsonschema:"Line to start at, from 1."`
}

type readArgs struct {
	Name      string `json:"name" jsonschema:"The skill's name, as listed."`
	Operation string `json:"operation,omitempty" enum:"read"`
	Path      string `json:"path,omitempty" jsonschema:"A file of the skill, such as references/guide.md. The default is its instructions."`
	Offset    int    `json:"offset,omitempty" jsonschema:"Line to start at, from 1."`
}

func skillTool(catalogue func() *Catalogue) tools.Tool {
	const name, reads = "squad_skill", "Load a skill's instructions, or one of its files, before work that it covers."
	readOnly := tools.Define(tools.Spec{Name: name, Description: reads, Effect: tools.Read},
		func(ctx context.Context, args readArgs) (string, error) {
			return catalogue().read(tools.CallerFrom(ctx), skillArgs{Name: args.Name, Path: args.Path, Offset: args.Offset})
		})
	return tools.Define(tools.Spec{Name: name, Description: reads + " Or write a skill into the project, for later tasks.", Effect: tools.Write},
		func(ctx context.Context, args skillArgs) (string, error) {
			switch {
			case args.Operation == "write":
				return catalogue().write(tools.CallerFrom(ctx), args)
			case args.Operation == "" && args.Content != nil && *args.Content != "":
				return "", fault.Invalid.Errorf(`nothing was written: to save "content", set "operation" to "write"`)
			}
			return catalogue().read(tools.CallerFrom(ctx), args)
		}).OrReadOnly(readOnly)
}

func (c *Catalogue) read(caller tools.Caller, args skillArgs) (string, error) {
	e := c.lookup(args.Name)
	file, found := c.callersCopy(caller, args.Name)
	if !found && e != nil {
		file = e.path
	}
	// A skill's text names its files by their full paths, once its variables are filled in.
	if name, inside := paths.Within(filepath.Dir(file), args.Path); inside && filepath.IsAbs(args.Path) {
		args.Path = name
	}
	name, err := resourceName(cmp.Or(args.Path, skillmd.FileName))
	if err != nil {
		return "", err
	}
	// The files and later pages of a hidden skill stay readable, for when a person has named it.
	if e != nil && e.hidden && caller.Agent != "" && isMainFile(name) && (args.Offset <= 1 || !e.paged) {
		return "", fault.Invalid.Errorf("the skill %s is used only when a person names it; go on without it", e.Slug)
	}
	scope, workspace := workspaceScope, caller.Dir
	switch {
	case found:
	case e == nil:
		return "", notFound(args.Name, c.visible(), "find one with skill_list")
	case e.Error != "":
		return "", e.unusable()
	default:
		scope, workspace = e.Scope, c.workspace
	}
	wanted := file
	if !isMainFile(name) {
		wanted = filepath.Join(filepath.Dir(file), name)
	}
	if err := fileguard.Check(caller.Protected, wanted, name); err != nil {
		return "", err
	}
	data := c.dataFolder(caller.Task != "")
	if isMainFile(name) {
		return instructions(readSource(file, scope, workspace), args.Offset, data)
	}
	return readResource(filepath.Dir(file), name, args.Offset, data)
}

// callersCopy returns the SKILL.md in the caller's own folder, which in a task
// may be newer than the catalogue's.
func (c *Catalogue) callersCopy(caller tools.Caller, name string) (file string, found bool) {
	folder, err := c.folderInProject(name)
	if err != nil || caller.Dir == "" {
		return "", false
	}
	if file, found = skillFileIn(filepath.Join(caller.Dir, folder)); !found {
		return "", false
	}
	_, inside := paths.Within(paths.Real(caller.Dir), paths.Real(file))
	return file, inside
}

// folderInProject returns where, relative to the project, a skill is or would be written.
func (c *Catalogue) folderInProject(name string) (string, error) {
	if e := c.lookup(name); e != nil {
		if folder, inside := paths.Within(c.workspace, filepath.Dir(e.path)); inside && e.Scope == workspaceScope {
			return folder, nil
		}
		return path.Join(ownFolder, e.Slug), nil
	}
	return path.Join(ownFolder, name), checkName(name)
}

func (c *Catalogue) write(caller tools.Caller, args skillArgs) (string, error) {
	folder, err := c.folderInProject(args.Name)
	if err != nil {
		return "", err
	}
	name, err := resourceName(cmp.Or(args.Path, skillmd.FileName))
	switch {
	case err != nil:
		return "", err
	case caller.Dir == "":
		return "", fault.Invalid.Errorf("nothing was written: there is no project to put the skill in; open a folder first")
	case caller.ReadOnly:
		return "", fmt.Errorf("nothing was written: %w", fileguard.ErrReadOnly)
	case args.Content == nil:
		return "", fault.Invalid.Errorf(`nothing was written: give the whole text of %s as "content"`, name)
	case len(*args.Content) > maxFileSize:
		return "", fault.TooLarge.Errorf("nothing was written: %s would be over 1 MiB; split it into smaller files", name)
	}
	project := paths.Real(caller.Dir)
	dir := filepath.Join(project, folder)
	mainFile, exists := skillFileIn(dir)
	switch {
	case isMainFile(name) && exists:
		name = filepath.Base(mainFile)
	case isMainFile(name):
		name = skillmd.FileName
	case !exists:
		return "", fault.Invalid.Errorf(`nothing was written: the project has no skill in %s; write its SKILL.md first, with no "path"`, folder)
	}
	shown, target := path.Join(folder, name), paths.Real(filepath.Join(dir, name))
	inProject, inside := paths.Within(project, target)
	_, inSkill := paths.Within(paths.Real(dir), target)
	if !inside || !inSkill && !IsSkillFile(target) || slices.Contains(strings.Split(strings.ToLower(inProject), "/"), ".git") {
		return "", fault.Invalid.Errorf("nothing was written: a link takes %s out of the project's skills; use another name", shown)
	}
	if err := fileguard.Check(caller.Protected, filepath.Join(dir, name), shown); err != nil {
		return "", err
	}
	content, err := fileguard.Restore(caller.Restore, *args.Content, func() string {
		present, _ := readText(target, os.Stat, os.Open) // The file may be new.
		return present
	})
	if err != nil {
		return "", err
	}
	if err := replace(project, inProject, content); err != nil {
		return "", fmt.Errorf("cannot write %s, so it is as it was: %w", shown, err)
	}
	if caller.Wrote != nil {
		if err := caller.Wrote(target); err != nil {
			return "", fmt.Errorf("%s was written, but may be missing from the task's change: %w", shown, err)
		}
	}
	if isMainFile(name) {
		if problems := Check(filepath.Join(dir, name), content); len(problems) > 0 {
			return fmt.Sprintf("Wrote %s. It has problems:\n%s", shown, describe(shown, problems)), nil
		}
	}
	return fmt.Sprintf("Wrote %s.", shown), nil
}

// replace gives a file in dir new content all at once. It keeps the file's mode,
// and makes a new script executable.
func replace(dir, name, content string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	mode := fs.FileMode(0o666)
	if strings.HasPrefix(content, "#!") {
		mode = 0o777
	}
	return atomicfile.WriteIn(root, name, []byte(content), mode)
}
