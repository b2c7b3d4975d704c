package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/skills/internal/skillmd"
)

const (
	maxResources = 200      // names in a list
	maxVisited   = 5000     // files and folders looked at to make one
	pageSize     = 64 << 10 // bytes that an agent gets at once
)

// instructions returns the skill with this SKILL.md, for an agent, from a line of its body.
func instructions(file source, offset int, dataFolder string) (string, error) {
	if file.err != nil {
		return "", file.err
	}
	dir := filepath.Dir(file.path)
	var text strings.Builder
	body := withFolders(strings.TrimRight(skillmd.Parse(file.text).Body(), "\n"), dir, dataFolder)
	fmt.Fprintf(&text, "Skill: %s\n\n%s", filepath.Base(dir), page(body, offset))
	if strings.Contains(body, filepath.ToSlash(dataFolder)) {
		fmt.Fprintf(&text, "\n\nRead and write in %s with shell commands, since it is outside the project.", dataFolder)
	}
	folder := scriptsFolder(dir)
	if files, complete := resources(folder); len(files) > 0 {
		fmt.Fprintf(&text, "\n\nThe skill has these files. Read one, when you need it, by giving squad_skill its \"path\". "+
			"To run a script, use its full path: the skill's folder is %s\n- %s", folder, strings.Join(files, "\n- "))
		if !complete {
			text.WriteString("\n(There are more.)")
		}
	}
	return text.String(), nil
}

// resources returns the files of the skill in dir, shallow ones first, and whether that is all.
func resources(dir string) (files []string, complete bool) {
	files = []string{}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return files, true
	}
	defer root.Close()
	visited := 0
	_ = fs.WalkDir(root.FS(), ".", func(name string, e fs.DirEntry, _ error) error { // What cannot be read is left out.
		if visited++; visited > maxVisited || e == nil {
			return fs.SkipAll
		}
		if name != "." && isPrivate(name) {
			if e.IsDir() {
				return fs.SkipDir
			}
		} else if info, err := root.Stat(name); err == nil && info.Mode().IsRegular() && !isMainFile(name) {
			files = append(files, name)
		}
		return nil
	})
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return files[:min(len(files), maxResources)], visited <= maxVisited && len(files) <= maxResources
}

// resourceName returns a path that a caller gave, clean and with slashes, if it stays in the skill.
func resourceName(given string) (string, error) {
	name := filepath.ToSlash(filepath.Clean(given))
	if !filepath.IsLocal(name) || isPrivate(name) {
		return "", fault.Invalid.Errorf("%q is not a file of the skill; give a path relative to the skill's folder, such as references/guide.md", given)
	}
	return name, nil
}

// isPrivate reports whether a path in a skill is no resource. A skill may be a
// whole repository, with hidden files at its top, and scripts keep their keys beside them.
func isPrivate(name string) bool {
	return strings.HasPrefix(name, ".") || slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(step string) bool {
		return isJunk(step) || step == ".env" || strings.HasPrefix(step, ".env.") && step != ".env.example"
	})
}

func isMainFile(name string) bool { return strings.EqualFold(name, skillmd.FileName) }

// readResource returns a file of the skill in dir, for an agent, from a line on.
func readResource(dir, name string, offset int, dataFolder string) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", unreadable(dir, err)
	}
	defer root.Close()
	if target, inside := paths.Within(paths.Real(dir), paths.Real(filepath.Join(dir, name))); inside && isPrivate(target) {
		return "", fault.Invalid.Errorf("%s is not shown: it is a link to %s, which is not a file of the skill", name, target)
	}
	text, err := readText(name, root.Stat, root.Open)
	switch path := filepath.Join(dir, name); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.NotFound.Errorf(`the skill has no file %s; read it with no "path" to see its files`, name)
	case fault.KindOf(err) == fault.TooLarge:
		return fmt.Sprintf("%s is over 1 MiB, so it is not shown. It is at %s", name, path), nil
	case err != nil:
		return "", err
	case strings.ContainsRune(text, 0) || strings.Count(text, "\ufffd") > 8+len(text)/20:
		return fmt.Sprintf("%s is a binary file, so it is not shown. It is at %s", name, path), nil
	}
	if strings.EqualFold(filepath.Ext(name), ".md") {
		text = withFolders(text, dir, dataFolder)
	}
	return page(text, offset), nil
}

// page returns up to pageSize bytes of text from a line on, and says how to get the rest.
func page(text string, offset int) string {
	for range offset - 1 {
		if _, text, _ = strings.Cut(text, "\n"); text == "" {
			return fmt.Sprintf("(There is no line %d.)", offset)
		}
	}
	if len(text) <= pageSize {
		return text
	}
	text = strings.ToValidUTF8(text[:pageSize], "")
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		text = text[:end]
	} else {
		text += "… (the rest of this line is cut)"
	}
	return fmt.Sprintf("%s\n(There is more: call squad_skill with \"offset\": %d.)", text, max(offset, 1)+strings.Count(text, "\n")+1)
}
