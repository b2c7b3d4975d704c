package install

import (
	"os"
	"path/filepath"
	"testing"

	"squadls/internal/paths"
	"squadls/internal/testing/need"
)

func TestRemove(t *testing.T) {
	w := newWorld(t)
	text := skill("a", "")
	w.write("", files{
		"home/skills/a/SKILL.md": text, "project/.squadls/skills/a/SKILL.md": text, "home/skills/group/nested/SKILL.md": text,
		"mine/linked/SKILL.md": text, "home/skills/linked": "-> $WORLD/mine/linked", "home/skills/dangling": "-> none",
		"theirs/far/SKILL.md": text, "home/skills/theirs": "-> $WORLD/theirs", "home/x/SKILL.md": text,
	})
	for slug, want := range map[string]string{"../x": "not a skill's slug", ".": "not a skill's slug", "": "not a skill's slug", "group": "no skill", "far": "delete ", w.path("home/x"): "no skill"} {
		_, err := w.Remove(t.Context(), slug)
		w.wantError(err, want)
	}
	for _, slug := range []string{"a", "A", "nested", "linked", "dangling"} {
		report, err := w.Remove(t.Context(), slug)
		w.must(err)
		if removed := report.Skills[0]; exists(removed.Path) {
			t.Errorf("%s is still there", removed.Path)
		}
	}
	if trashed := w.read(w.path("home/trash")); len(trashed) != 3 {
		t.Errorf("the trash holds %q, want three skills", trashed)
	}
	w.wantNames(w.path("mine"), "linked/SKILL.md")
	w.wantNames(w.path("theirs"), "far/SKILL.md")
}

func TestTrashOnAnotherFileSystem(t *testing.T) {
	w := newWorld(t)
	other, err := os.MkdirTemp("/dev/shm", "squadls-test-")
	if err != nil {
		need.Lacking(t, "there is no second file system")
	}
	defer os.RemoveAll(other)
	w.Home = paths.Real(other)
	w.write("a", files{"SKILL.md": skill("a", ""), "run": "#!/bin/sh\n"})
	w.mustAdd("../a", Options{Project: true})
	w.write("project/.squadls/skills/a", files{"link": "-> run"})
	report, err := w.Remove(t.Context(), "a")
	w.must(err)
	trash := report.Skills[0].Trash
	if info, err := os.Stat(filepath.Join(trash, "link")); err != nil || info.Mode()&0o100 == 0 || !isLink(filepath.Join(trash, "link")) {
		t.Errorf("the trash lost a link or a mode: %v, %v", info, err)
	}
	w.wantNames(w.projectRoot(), "")
}

// Each case is what a run leaves if it is killed while replacing a and adding b.
func TestInterruptedRuns(t *testing.T) {
	const stage = stagePrefix + "1/"
	before, after := files{"a/x": "old"}, files{"a/x": "new", "b/x": "new"}
	for name, test := range map[string]struct{ left, want files }{
		"staging":     {files{"a/x": "old", stage + "partial/a/x": "ne"}, before},
		"staged":      {files{"a/x": "old", stage + "ready/a/x": "new", stage + "ready/b/x": "new"}, after},
		"moved aside": {files{stage + "old/a/x": "old", stage + "ready/a/x": "new", stage + "ready/b/x": "new"}, after},
		"half way":    {files{stage + "old/a/x": "old", "a/x": "new", stage + "ready/b/x": "new"}, after},
		"swapped":     {files{stage + "old/a/x": "old", "a/x": "new", "b/x": "new"}, after},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("home/skills", test.left)
			w.write("home", files{ownPrefix + "download/x": ""})
			w.wantUpdate(false)
			w.wantFiles(w.homeRoot(), test.want)
			w.wantNames(w.path("home/"+ownPrefix+"download"), "")
			if kept, _ := filepath.Glob(w.path("home/trash/*/skills/a/x")); len(kept) != len(test.want)-1 {
				t.Errorf("the trash holds %q", kept)
			}
		})
	}
}

func TestFalseStageMovesNothing(t *testing.T) {
	w := newWorld(t)
	w.write("", files{"documents/letter/x": "", "project/.squadls/skills/" + stagePrefix + "1/old": "-> $WORLD/documents"})
	w.wantUpdate(false)
	w.wantNames(w.path("documents"), "letter/x")
}
