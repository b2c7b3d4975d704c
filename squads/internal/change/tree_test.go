package change

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

type tree map[string]Version

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func (files tree) create(t fataler, parent string) string {
	root, err := os.MkdirTemp(parent, "")
	must(t, err)
	for name, v := range files {
		must(t, Folder(root).Write(name, v))
	}
	return root
}

// check fails unless root holds exactly files, and no empty folder.
func (files tree) check(t fataler, root string) {
	t.Helper()
	got := tree{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if inside, _ := os.ReadDir(filepath.Join(root, name)); err == nil && name != "." && (!entry.IsDir() || len(inside) == 0) {
			got[name], err = Folder(root).Read(name)
		}
		return err
	}))
	if !maps.EqualFunc(got, files, Version.Equal) {
		t.Fatalf("got %v, want %v", got, files)
	}
}

func drawTree(t *rapid.T, label string, names ...string) tree {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "c\r\n", "-- d\n", "e"}))
	files := tree{}
	for _, name := range names {
		mode := Mode(rapid.IntRange(0, 3).Draw(t, label+" mode"))
		if parent, _, _ := strings.Cut(name, "/"); mode == Absent || files[parent].Mode != Absent {
			continue
		}
		files[name] = link("target")
		if mode != Symlink {
			files[name] = Version{Mode: mode, Data: []byte(strings.Join(lines.Draw(t, label), ""))}
		}
	}
	return files
}

func between(before, after tree) (files []File) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !before[name].Equal(after[name]) {
			files = append(files, File{name, before[name], after[name]})
		}
	}
	return files
}
