package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/skills/internal/skillmd"
)

// IsSkillFile reports whether path names a SKILL.md, in any letter case.
func IsSkillFile(path string) bool { return skillmd.IsSkillFile(path) }

// Check returns the problems in text, which is the content of the SKILL.md at
// an absolute path. Only what keeps the skill from being used is an error.
func Check(path, text string) []assist.Problem {
	if len(text) > maxFileSize {
		return []assist.Problem{wholeFile(assist.Error, "%v", tooLarge(path))}
	}
	document := skillmd.Parse(text)
	return sorted(document.Lint(path), skillmd.CheckReferences(filepath.Dir(path), document.References()))
}

// Complete offers frontmatter fields, or a field's values, at an offset in text.
func Complete(path, text string, offset int) []assist.Completion {
	return skillmd.Parse(text).Complete(filepath.Base(filepath.Dir(path)), offset)
}

// Explain describes the frontmatter field at an offset in the text of a SKILL.md.
func Explain(_, text string, offset int) (assist.Note, bool) {
	return skillmd.Parse(text).Explain(offset)
}

// Links returns the places in text that name a file which exists: Markdown
// links, and paths such as scripts/run.py.
func Links(path, text string) []assist.Link {
	return skillmd.Parse(text).Links(filepath.Dir(path))
}

const template = `---
name: %s
description: Say what this skill does and when to use it. Agents choose it by this line alone.
---

# %s

Write the steps to follow, with an example of the result.

Keep this file short. Put detail in references/, programs in scripts/ and
templates in assets/, and link to them from here.
`

// Scaffold starts a new skill in dir, and returns the path of its SKILL.md. It
// never overwrites one.
func Scaffold(dir, slug string) (path string, err error) {
	if err := checkName(slug); err != nil {
		return "", err
	}
	dir = filepath.Join(dir, slug)
	if existing, found := skillFileIn(dir); found {
		return "", fault.Conflict.Errorf("%s already exists and was left as it is; edit it, or choose another name", existing)
	}
	path = filepath.Join(dir, skillmd.FileName)
	if err := create(path, fmt.Sprintf(template, skillmd.Scalar(slug), slug)); err != nil {
		return "", fmt.Errorf("cannot create the skill %s: %w", slug, err)
	}
	return path, nil
}

func create(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func checkName(name string) error {
	if broken := skillmd.NameFault(name); broken != "" {
		return fault.Invalid.Errorf("%q cannot be a skill's name: it %s; choose one like release-notes", name, broken)
	}
	return nil
}

// skillFileIn returns the path of the SKILL.md in dir, however it is spelt.
func skillFileIn(dir string) (path string, found bool) {
	entries, _ := os.ReadDir(dir) // A folder that cannot be read holds none.
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return IsSkillFile(e.Name()) }); i >= 0 {
		return filepath.Join(dir, entries[i].Name()), true
	}
	return "", false
}

// wholeFile returns a problem that has no particular place.
func wholeFile(severity assist.Severity, format string, args ...any) assist.Problem {
	return severity.At("", assist.Span{}, format, args...)
}

// sorted returns a new list, never nil, of all the problems in order of place.
func sorted(lists ...[]assist.Problem) []assist.Problem {
	problems := append([]assist.Problem{}, slices.Concat(lists...)...)
	skillmd.Sort(problems)
	return problems
}

func describe(path string, problems []assist.Problem) string {
	var lines []string
	for _, problem := range problems {
		lines = append(lines, problem.In(path))
	}
	return strings.Join(lines, "\n")
}
