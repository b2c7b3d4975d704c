package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/rogpeppe/go-internal/txtar"
)

// A project is a description, as the package's comment explains it.
type project struct {
	Stack, Dir, Home      string
	Setup, Test, Teardown string
	Env                   map[string]string
	Harmless, Harmful     edit
	Dependency            dependency
	Fixes                 int

	name    string
	base    string         // where Dir and Home start from
	archive *txtar.Archive // nil for a clone
}

// An edit replaces one piece of a file.
type edit struct{ File, Old, New string }

// A dependency is how an agent adds one, and the files which that may change.
type dependency struct {
	Command string
	Files   []string
}

const numberMark = "{n}"

// fresh returns a form of the edit that no cache has seen, even in an earlier run.
func (e edit) fresh() edit {
	e.New = strings.ReplaceAll(e.New, numberMark, strconv.Itoa(1e8+rand.IntN(9e8)))
	return e
}

// loadProjects reads the projects in dir that have these names, or else all.
func loadProjects(dir string, names []string) ([]project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var projects []project
	for _, entry := range entries {
		kind := filepath.Ext(entry.Name())
		name := strings.TrimSuffix(entry.Name(), kind)
		if entry.IsDir() || kind != ".toml" && kind != ".txtar" || len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		p := project{name: name, base: dir}
		if err := p.read(filepath.Join(dir, entry.Name())); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		projects = append(projects, p)
	}
	for _, name := range names {
		if !slices.ContainsFunc(projects, func(p project) bool { return p.name == name }) {
			return nil, fmt.Errorf("%s has no %s.toml or %[2]s.txtar", dir, name)
		}
	}
	if len(projects) == 0 {
		return nil, fmt.Errorf("%s has no NAME.toml or NAME.txtar", dir)
	}
	return projects, nil
}

func (p *project) read(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if filepath.Ext(path) == ".txtar" {
		p.archive = txtar.Parse(text)
		text = p.archive.Comment
	}
	keys, err := toml.Decode(string(text), p)
	p.Dir = cmp.Or(p.Dir, p.name)
	switch {
	case err != nil:
		return err
	case len(keys.Undecoded()) > 0:
		return fmt.Errorf("unknown keys: %v", keys.Undecoded())
	case p.Fixes > 0 && p.Stack != "" && p.Test != "":
		return nil
	case slices.Contains([]string{p.Stack, p.Test, p.Harmless.File, p.Harmless.Old, p.Harmful.File, p.Harmful.Old}, ""):
		return errors.New("it needs a stack, a test, and either fixes or a harmless and a harmful edit")
	case !strings.Contains(p.Harmless.New, numberMark):
		return errors.New("harmless.new needs " + numberMark + ", or a cache would answer every round but the first")
	}
	return nil
}

// locate returns the place of a path in the description.
func (p project) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.base, path)
}
