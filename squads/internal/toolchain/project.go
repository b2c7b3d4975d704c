package toolchain

import (
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
)

// A project is a checkout beside the user's folder that it copies.
type project struct {
	dir     string   // the workspace's counterpart
	levels  []string // dir and its parents, up to top
	top     string   // the top of the checkout
	userTop string   // the folder that top copies, by its real path
}

func newProject(workspace, dir string) project {
	workspace = paths.Real(workspace)
	var levels []string
	for level, user := dir, workspace; ; level, user = filepath.Dir(level), filepath.Dir(user) {
		levels = append(levels, level)
		if exists(level, ".git") {
			return project{dir, levels, level, user}
		}
		if filepath.Base(level) != filepath.Base(user) || level == filepath.Dir(level) {
			return project{dir, levels[:1], dir, workspace}
		}
	}
}

// original returns the user's counterpart of a path in the checkout.
func (p project) original(path string) string {
	return filepath.Join(p.userTop, strings.TrimPrefix(path, p.top))
}

// nearest returns the first of the levels that holds name, if any does.
func (p project) nearest(name string) string {
	for _, level := range p.levels {
		if exists(level, name) {
			return level
		}
	}
	return ""
}

// holds reports whether the workspace has a file whose name matches pattern.
func (p project) holds(pattern string) bool {
	for range find(p.dir, pattern) {
		return true
	}
	return false
}

// find yields the project's own files under dir whose names match a pattern.
func find(dir string, patterns ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == dir {
				return nil //nolint:nilerr // A folder that cannot be read holds nothing to build.
			}
			name := entry.Name()
			matches := func(pattern string) bool { ok, _ := filepath.Match(pattern, name); return ok }
			switch {
			case entry.IsDir() && (name[0] == '.' || slices.Contains(foreignFolders, name)):
				return fs.SkipDir
			case !entry.IsDir() && slices.ContainsFunc(patterns, matches) && !yield(path):
				return fs.SkipAll
			}
			return nil
		})
	}
}

var foreignFolders = []string{"node_modules", "site-packages", "testdata", "vendor"}
