package change

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// treeOf reads "a/x.go b/y.go=x.go": each file has the text of its own base name, or of the
// name after the sign. A trailing + adds a line to that.
func treeOf(spec string) tree {
	files := tree{}
	for field := range strings.FieldsSeq(spec) {
		field, edited := strings.CutSuffix(field, "+")
		name, _, _ := strings.Cut(field, "=")
		text := strings.ReplaceAll("N1 N2 N3", "N", field[strings.LastIndexAny(field, "/=")+1:])
		if edited {
			text += " more"
		}
		files[name] = words(text)
	}
	return files
}

func placed(before, after tree) []File {
	files := between(before, after)
	NoteFolders(files, slices.Collect(maps.Keys(before)))
	return files
}

func TestFilesStayWithTheirFolders(t *testing.T) {
	for name, c := range map[string]struct{ before, after, present, conflicts string }{
		"added, and the folder renamed":     {"u/a", "u/a u/n", "h/a", "u/n (you moved or deleted u/)"},
		"added below a renamed folder":      {"u/a", "u/a u/v/n", "h/a", "u/v/n (you moved or deleted u/)"},
		"replaced, and the folder renamed":  {"u/a", "u/n", "h/a", "u/n (you moved or deleted u/)"},
		"moved into a deleted folder":       {"a u/b", "u/a u/b", "a", "u/a (you moved or deleted u/), a (it stays until it can move)"},
		"renamed by both":                   {"a", "s=a", "m=a", "s (you moved or deleted a)"},
		"renamed by both, and edited":       {"a", "s=a+", "m=a", "s (you moved or deleted a)"},
		"added to a folder that moves":      {"u/a.go", "h/a.go", "u/a.go u/m.go", "h/a.go (u/m.go would be left behind), u/a.go (it stays until it can move)"},
		"edited, and moved":                 {"a", "a+", "m=a", "a (you moved or deleted it)"},
		"renamed alike by both":             {"a", "s=a", "s=a", ""},
		"deleted by both, and another new":  {"a b", "b n", "b", ""},
		"added in a new folder":             {"u/a", "u/a v/w/n", "h/a", ""},
		"added, and a neighbour renamed":    {"u/a", "u/a u/n", "u/b=a", ""},
		"output in a folder that moves":     {"u/a.c", "h/a.c", "u/a.c u/a.o", ""},
		"added to a folder that one leaves": {"u/a u/b", "h/a u/b", "u/a u/b u/m", ""},
		"deleted, and the rest by the user": {"u/a u/b", "u/b", "u/a", ""},
	} {
		t.Run(name, func(t *testing.T) {
			present := treeOf(c.present)
			root := present.create(t, t.TempDir())
			undo, err := noEditor.apply(t.Context(), root, placed(treeOf(c.before), treeOf(c.after))...)
			if c.conflicts == "" {
				must(t, err)
				_, err = noEditor.apply(t.Context(), root, undo...)
				must(t, err)
			} else if err == nil || err.Error() != "conflict in "+c.conflicts {
				t.Errorf("got %v, want a conflict in %s", err, c.conflicts)
			}
			present.check(t, root)
		})
	}
}

func TestAnEmptyFolderCountsAsGone(t *testing.T) {
	root := treeOf("u/a").create(t, t.TempDir())
	must(t, os.Rename(Folder(root).Path("u/a"), Folder(root).Path("a")))
	if _, err := noEditor.apply(t.Context(), root, placed(treeOf("u/a"), treeOf("u/a u/n"))...); err == nil {
		t.Error("no conflict")
	}
}
