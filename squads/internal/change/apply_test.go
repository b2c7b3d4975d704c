package change

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/tasks"
)

type memory map[string][]byte

func (m memory) Put(_ context.Context, sum string, data []byte) error {
	m[sum] = data
	return nil
}

func (m memory) Get(_ context.Context, sum string) ([]byte, error) { return m[sum], nil }

// fakeEditor holds the buffers that its project sees.
type fakeEditor struct {
	buffers map[string]tasks.Buffer
	before  func(path string) error // runs before each edit
}

func (e fakeEditor) Replace(ctx context.Context, path, from, to string) error {
	err := ctx.Err()
	if err == nil && e.before != nil {
		err = e.before(path)
	}
	if err == nil && e.buffers[path].Text != from {
		err = errors.New("stale edit")
	}
	if b := e.buffers[path]; err == nil {
		b.Text, b.Edited = to, true
		e.buffers[path] = b
	}
	return err
}

func (e fakeEditor) project(root string) Project {
	p := Project{Folder: Folder(paths.Real(root)), Buffers: map[string]tasks.Buffer{}, Editor: e, Blobs: memory{}}
	maps.Copy(p.Buffers, e.buffers)
	return p
}

func edits(files []File) (all []Edit) {
	for _, f := range files {
		all = append(all, Edit{f.Path, f.After.Mode == Absent, func(present Version) (Version, []LineRange, error) {
			merged, conflicts := Merge(f, present)
			return merged, conflicts, nil
		}})
	}
	return all
}

// apply returns the change that takes the files back.
func (e fakeEditor) apply(ctx context.Context, root string, files ...File) (undo []File, err error) {
	p := e.project(root)
	if p.Pending, err = StoreAll(ctx, p.Blobs, files); err != nil {
		return nil, err
	}
	plan, err := p.Plan(ctx, edits(files))
	if err == nil && len(plan.Conflicts) > 0 {
		err = errors.New("conflict in " + plan.Conflicts.String())
	}
	if err != nil {
		return nil, err
	}
	for _, u := range plan.Updates {
		if f, _ := u.Change.Reverse().Load(ctx, p.Blobs); !u.Change.Empty() {
			undo = append(undo, f)
		}
	}
	return undo, p.Apply(ctx, plan, io.Discard)
}

var noEditor fakeEditor

func TestApplyThenReverseRestores(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"a", "a/x", "a/y/z", "b"}
		before, after := drawTree(t, "before", names...), drawTree(t, "after", names...)
		root := before.create(t, parent)
		undo, err := noEditor.apply(t.Context(), root, between(before, after)...)
		must(t, err)
		after.check(t, root)
		if again, err := noEditor.apply(t.Context(), root, between(before, after)...); again != nil || err != nil {
			t.Fatalf("applying again gave %v, %v", again, err)
		}
		_, err = noEditor.apply(t.Context(), root, undo...)
		must(t, err)
		before.check(t, root)
	})
}

// fatalLog ends an Apply after some steps, with no chance to undo them.
type fatalLog struct {
	bytes.Buffer
	steps int
}

func (l *fatalLog) Write(line []byte) (int, error) {
	if l.steps--; l.steps < 0 {
		panic("killed")
	}
	return l.Buffer.Write(line)
}

func TestRecoveryLeavesAllOrNothing(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"a", "a/x", "a/y/z", "b", "c"}
		before, after := drawTree(t, "before", names...), drawTree(t, "after", names...)
		root := before.create(t, parent)
		p, log := noEditor.project(root), &fatalLog{steps: rapid.IntRange(0, 4).Draw(t, "steps")}
		plan, err := p.Plan(t.Context(), edits(between(before, after)))
		must(t, err)
		func() {
			defer func() { _ = recover() }()
			must(t, p.Apply(t.Context(), plan, log))
		}()
		r, err := p.Recover(t.Context(), plan, Log{log.String(), time.Now()}, func(string) bool { return false })
		must(t, err)
		if len(r.Done) == len(plan.Updates) {
			after.check(t, root)
		} else if before.check(t, root); len(r.Done)+len(r.Doubtful) > 0 {
			t.Fatalf("got %+v", r)
		}
	})
}

func TestRecoveryTouchesOnlyItsOwnBytes(t *testing.T) {
	old, fresh := file(strings.Repeat("old\n", 1000)), file(strings.Repeat("new line\n", 1000))
	before, after := tree{}, tree{}
	for name := range strings.FieldsSeq("1-ours 2-committed 3-edited 4-written-again 5-torn 6-by-hand 7-not-reached") {
		before[name], after[name] = old, fresh
	}
	root := before.create(t, t.TempDir())
	p, log := noEditor.project(root), &fatalLog{steps: 4}
	plan, err := p.Plan(t.Context(), edits(between(before, after)))
	must(t, err)
	func() {
		defer func() { _ = recover() }()
		must(t, p.Apply(t.Context(), plan, log))
	}()
	edited := file("mine\n")
	for name, v := range (tree{"3-edited": edited, "5-torn": file(string(fresh.Data[:1024]) + string(old.Data[1024:])), "6-by-hand": fresh}) {
		must(t, p.Folder.Write(name, v))
	}
	must(t, os.Chtimes(p.Folder.Path("4-written-again"), time.Time{}, time.Now().Add(time.Minute)))
	r, err := p.Recover(t.Context(), plan, Log{log.String(), time.Now()}, func(path string) bool { return path == "2-committed" })
	must(t, err)
	tree{"1-ours": old, "2-committed": fresh, "3-edited": edited, "4-written-again": fresh, "5-torn": old, "6-by-hand": fresh, "7-not-reached": old}.check(t, root)
	if got := strings.Join(r.Undone, " ") + "; " + strings.Join(r.Doubtful, " "); got != "1-ours 5-torn; 3-edited" || len(r.Done) != 3 {
		t.Errorf("got %s, and %d done", got, len(r.Done))
	}
}

func TestApplyToAnOpenFile(t *testing.T) {
	only := func(v Version) tree {
		if v.Mode == Absent {
			return tree{}
		}
		return tree{"f": v}
	}
	check := func(name string, before, after, saved Version, buffer tasks.Buffer, wantSaved Version, want string) {
		t.Run(name, func(t *testing.T) {
			root := paths.Real(only(saved).create(t, t.TempDir()))
			editor := fakeEditor{buffers: map[string]tasks.Buffer{filepath.Join(root, "f"): buffer}}
			_, err := editor.apply(t.Context(), root, File{"f", before, after})
			only(wantSaved).check(t, root)
			if got := editor.buffers[filepath.Join(root, "f")].Text; err == nil && got != want || err != nil && (want == "" || !strings.Contains(err.Error(), want) || got != buffer.Text) {
				t.Errorf("got %q, %v, want %q", got, err, want)
			}
		})
	}
	clean := func(text string) tasks.Buffer { return tasks.Buffer{Text: text, HadFile: true} }
	typed := func(text string) tasks.Buffer { return tasks.Buffer{Text: text, HadFile: true, Edited: true} }
	ab, aB, none := words("a b"), words("a B"), Version{}
	check("clean", ab, aB, ab, clean("a\nb\n"), ab, "a\nB\n")
	check("typed meanwhile", ab, aB, ab, typed("A\nb\n"), ab, "A\nB\n")
	check("changed under a clean buffer", ab, aB, words("A b"), clean("a\nb\n"), words("A B"), "A\nB\n")
	check("the editor ends the last line", file("a\nb"), file("A\nb"), file("a\nb"), clean("a\nb\n"), file("a\nb"), "A\nb\n")
	check("hidden BOM", words("\ufeffa b"), words("\ufeffA b"), words("\ufeffa b"), typed("a\nB\n"), words("\ufeffa b"), "A\nB\n")
	check("shown BOM", words("\ufeffa b"), words("\ufeffA b"), words("\ufeffa b"), typed("\ufeffa\nB\n"), words("\ufeffa b"), "\ufeffA\nB\n")
	check("UTF-16", utf16("é\nb\n"), utf16("é\nè\n"), utf16("é\nb\n"), typed("É\nb\n"), utf16("é\nb\n"), "É\nè\n")
	check("Latin-1", words("a\xe9 b"), words("a\xe9 b\xe8"), words("a\xe9 b"), typed("aÉ\nb\n"), words("a\xe9 b"), "aÉ\nbè\n")
	check("beyond Latin-1", words("\xe9 b"), words("\xe9 B"), words("\xe9 b"), typed("😀\nb\n"), words("\xe9 b"), "save it first")
	check("another encoding, clean", words("\x82\xa0 b"), words("\x82\xa0 B"), words("\x82\xa0 b"), tasks.Buffer{Text: "あ\nb\n", Undecoded: true}, words("\x82\xa0 B"), "あ\nb\n")
	check("made CRLF, clean", ab, file("a\r\nb\r\n"), ab, clean("a\nb\n"), file("a\r\nb\r\n"), "a\r\nb\r\n")
	check("made CRLF, typed", ab, file("a\r\nb\r\n"), ab, typed("A\nb\n"), ab, "save it first")
	check("never saved", ab, aB, none, tasks.Buffer{Text: "a\nb\n", Edited: true}, none, "a\nB\n")
	check("added", none, ab, none, tasks.Buffer{}, ab, "a\nb\n")
	check("added again", none, aB, none, clean("a\nb\n"), aB, "a\nB\n")
	check("moved away, clean", ab, aB, none, clean("a\nb\n"), none, "conflict in f")
	check("moved away, typed", ab, aB, none, typed("A\nb\n"), none, "has been moved or deleted")
	check("typed in another editor", ab, aB, ab, tasks.Buffer{Text: "A\nb\n", Edited: true, Elsewhere: "Helix"}, ab, "unsaved edits in Helix")
	check("deleted", ab, none, ab, clean("a\nb\n"), none, "a\nb\n")
	check("deleted, and typed", ab, none, ab, typed("A\nb\n"), ab, "conflict in f")
	check("turned binary", ab, file("\x00"), ab, clean("a\nb\n"), file("\x00"), "a\nb\n")
	check("made executable", ab, script("a\nB\n"), ab, typed("A\nb\n"), script("a\nb\n"), "A\nB\n")
}

func TestConflictsAreNamed(t *testing.T) {
	outside := t.TempDir()
	present := tree{"a": words("1"), "calc.go": words("1 x y"), "dir/mine": words("1"), "dir/old": words("1"), "out": link(outside)}
	plan, err := noEditor.project(present.create(t, t.TempDir())).Plan(t.Context(), edits([]File{
		{"a", words("1"), words("2")},
		{"calc.go", words("1 2 3"), words("1 2 z")},
		{Path: "dir", After: words("1")},
		{Path: "dir/old", Before: words("1")},
		{Path: "out/new", After: words("1")},
	}))
	if must(t, err); plan.Conflicts.String() != "calc.go:2-3, dir, out/new" || len(plan.Updates) != 1 {
		t.Errorf("got %v, and %d updates", plan.Conflicts, len(plan.Updates))
	}
}

func TestApplyRefusesPathsOutsideTheProject(t *testing.T) {
	parent := t.TempDir()
	root := tree{}.create(t, parent)
	for _, path := range []string{"", ".", "../x", "a/../../x", filepath.Join(parent, "x"), ".git/config", "sub/.GIT/x"} {
		if _, err := noEditor.apply(t.Context(), root, File{Path: path, After: words("x")}); fault.KindOf(err) != fault.Invalid {
			t.Errorf("%q: got %v", path, err)
		}
	}
}

func TestFailureUndoesTheRest(t *testing.T) {
	for _, failure := range []string{"refused", "cancelled", "saved meanwhile"} {
		t.Run(failure, func(t *testing.T) {
			one, two := words("1"), words("2")
			before := tree{"a": one, "b": one, "gone/c": one, "z": one}
			root := paths.Real(before.create(t, t.TempDir()))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			a, b := filepath.Join(root, "a"), filepath.Join(root, "b")
			editor := fakeEditor{map[string]tasks.Buffer{a: {Text: "1\n"}, b: {Text: "1\n"}}, func(path string) error {
				switch {
				case path == a:
				case failure == "refused":
					return errors.New("no")
				case failure == "cancelled":
					cancel()
				default:
					before["z"] = words("mine")
					return os.WriteFile(filepath.Join(root, "z"), before["z"].Data, 0o644)
				}
				return nil
			}}
			if _, err := editor.apply(ctx, root, between(before, tree{"a": two, "b": two, "new/d": two, "z": two})...); err == nil {
				t.Error("no error")
			}
			before.check(t, root)
			if editor.buffers[a].Text != "1\n" || editor.buffers[b].Text != "1\n" {
				t.Errorf("the buffers are %v", editor.buffers)
			}
		})
	}
}

func TestApplyKeepsPermissions(t *testing.T) {
	for was, want := range map[os.FileMode]os.FileMode{0o640: 0o750, 0o444: 0o555} {
		root := tree{"f": words("1")}.create(t, t.TempDir())
		must(t, os.Chmod(filepath.Join(root, "f"), was))
		_, err := noEditor.apply(t.Context(), root, File{"f", words("1"), script("2\n")})
		must(t, err)
		if got, _ := Folder(root).Read("f"); got.Access.Perm != want {
			t.Errorf("got %v, want %v", got.Access.Perm, want)
		}
	}
}
