package client

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/internal/walk"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/proposal"
	"squadls/squads/tasks"
)

// Tests returns those that a task's proof names, each with its declaration if that can be found.
func (c *Client) Tests(ctx context.Context, id string) (found []tasks.Test, err error) {
	s, r, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	diff, err := proposal.Diff(ctx, s.DB.Read(), r)
	if err != nil {
		return nil, err
	}
	sources := testSources{diff: diff, project: os.DirFS(r.Workspace), under: map[string][]testSource{}}
	for _, list := range r.Result.Proof.Lists() {
		for _, name := range list.Names {
			test, origin := tasks.Test{Name: name, Group: list.Title}, r.Result.Proof.Origins[name]
			found = append(found, sources.locate(test, cmp.Or(origin.Name, name), origin.Path))
		}
	}
	return found, ctx.Err()
}

// maxSourceBytes bounds what is read of the project to find tests.
const maxSourceBytes = 32 << 20

// testSources reads each place that tests are said to be in once.
type testSources struct {
	diff    tasks.Diff
	project fs.FS
	under   map[string][]testSource
	read    int
}

type testSource struct {
	path, text string
	inDiff     bool
}

// locate looks for a test in the file or folder that its runner named, and then in the folder around such a file.
func (s *testSources) locate(test tasks.Test, name, place string) tasks.Test {
	place = cmp.Or(place, ".")
	near, declaration := s.in(place), proof.DeclarationOf(name)
	isFile := slices.ContainsFunc(near, func(f testSource) bool { return f.path == place })
	if isFile && path.Ext(place) == ".rs" { // Cargo names a crate's first file.
		near = slices.Concat(near, s.in(path.Dir(place)))
	}
	for _, f := range near {
		if test.Line = declaration.LineIn(f.text); test.Line > 0 {
			test.Path, test.InDiff = f.path, f.inDiff
			return test
		}
	}
	if isFile {
		test.Path, test.Line, test.InDiff = place, 1, near[0].inDiff
	}
	return test
}

// in returns the sources at a place: the nearest first, and the change's version of a file before the project's.
func (s *testSources) in(place string) []testSource {
	if files, known := s.under[place]; known {
		return files
	}
	var files []testSource
	for _, f := range s.diff.Files {
		if _, inside := paths.Within(place, f.Path); inside && f.After != nil {
			files = append(files, testSource{f.Path, *f.After, true})
		}
	}
	read := func(name string) {
		if info, err := fs.Lstat(s.project, name); err == nil && info.Mode().IsRegular() && proof.MayHoldTests(name) && int64(s.read)+info.Size() <= maxSourceBytes {
			data, _ := fs.ReadFile(s.project, name) // One that cannot be read has no tests to show.
			text, _ := textfile.Decode(data)
			files, s.read = append(files, testSource{path: name, text: text}), s.read+len(data)
		}
	}
	read(place)
	for name := range walk.Descendants(s.project, place) {
		read(name)
	}
	slices.SortStableFunc(files, func(a, b testSource) int { return strings.Count(a.path, "/") - strings.Count(b.path, "/") })
	s.under[place] = files
	return files
}
