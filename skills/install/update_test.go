package install

import (
	"os"
	"strings"
	"testing"
)

func (w *world) wantUpdate(force bool, want ...Status) Report {
	w.Helper()
	report, err := w.Update(w.Context(), nil, Options{Force: force, Env: w.env})
	w.must(err)
	for i, status := range want {
		if len(report.Skills) != len(want) || report.Skills[i].Status != status {
			w.Fatalf("got:\n%v\nwant %q", report, want)
		}
	}
	return report
}

func TestUpdate(t *testing.T) {
	w := newWorld(t)
	w.publish("acme/kit", files{"a/SKILL.md": skill("a", "1"), "b/SKILL.md": skill("b", "1"), "c/SKILL.md": skill("c", "1"), "c/run": ""})
	w.mustAdd("acme/kit", Options{})
	w.write("home/skills", files{"a/SKILL.md": skill("a", "mine"), "b/__pycache__/x.pyc": ""})
	w.wantUpdate(false, UpToDate, UpToDate, UpToDate)

	w.publish("acme/kit", files{"a/SKILL.md": skill("a", "2"), "b/SKILL.md": skill("b", "2")})
	w.wantUpdate(false, Edited, Updated, UpToDate)
	_, err := w.add("acme/kit", Options{})
	w.wantError(err, "local edits")
	w.wantFiles(w.wantUpdate(true, Updated, UpToDate, UpToDate).Skills[0].Trash, files{"SKILL.md": skill("a", "mine")})

	w.must(os.RemoveAll(w.path("hub/acme/kit/a")))
	w.must(os.Chmod(w.path("hub/acme/kit/c/run"), 0o700))
	w.publish("acme/kit", files{"b/SKILL.md": ""})
	w.wantUpdate(true, Failed, Failed, Updated)
	w.wantFiles(w.homeRoot(), files{"a/SKILL.md": skill("a", "2"), "b/SKILL.md": skill("b", "2"), "c/SKILL.md": skill("c", "1"), "c/run": ""})
}

func TestUpdateOfSeveral(t *testing.T) {
	w := newWorld(t)
	w.write("kit", files{"a/SKILL.md": skill("a", "1"), "b/SKILL.md": skill("b", "1"), "c/SKILL.md": skill("c", "1")})
	w.mustAdd("$WORLD/kit", Options{})
	w.write("kit", files{"a/SKILL.md": skill("a", "2"), "b/SKILL.md": skill("b", "2"), "c/SKILL.md": skill("c", "2")})
	_, err := w.Update(t.Context(), []string{"b", "nope"}, Options{})
	w.wantError(err, "nothing was updated")
	report, err := w.Update(t.Context(), []string{"c", "a", "c"}, Options{})
	if w.must(err); len(report.Skills) != 2 {
		t.Errorf("got %v", report)
	}
	w.wantFiles(w.homeRoot(), files{"a/SKILL.md": skill("a", "2"), "b/SKILL.md": skill("b", "1"), "c/SKILL.md": skill("c", "2")})
}

func TestUpdateFromAFolderInAProjectThatMoved(t *testing.T) {
	w := newWorld(t)
	w.write("project", files{"vendor/a/SKILL.md": skill("a", "1")})
	w.mustAdd("vendor/a", Options{Project: true})
	w.must(os.Rename(w.Workspace, w.path("moved")))
	w.Workspace = w.path("moved")
	w.write("moved", files{"vendor/a/SKILL.md": skill("a", "2")})
	w.wantUpdate(false, Updated)
}

func TestUpdateDistrustsRecords(t *testing.T) {
	w := newWorld(t)
	w.publish("acme/kit", files{"SKILL.md": skill("kit", "")})
	w.env = append(w.env, "GIT_ALLOW_PROTOCOL=file:ext")
	for _, text := range []string{
		`{"url": "ext::touch RAN"}`,
		`{"url": "--upload-pack=touch RAN"}`,
		`{"url": "ssh://-oProxyCommand=touch RAN/x"}`,
		`{"url": "file:///$(touch RAN)"}`,
		`{"url": "https://github.com/acme/kit", "ref": "--upload-pack=touch RAN"}`,
		`{"url": "https://github.com/acme/kit", "subpath": "../.."}`,
		`{}`,
		`<<<<<<< HEAD`,
	} {
		w.write("project/.squadls/skills/kit", files{"SKILL.md": "mine", recordFile: strings.Replace(text, "RAN", w.path("ran"), 1)})
		if w.wantUpdate(true, Failed); exists(w.path("ran")) {
			t.Fatalf("%s ran a command", text)
		}
	}
}

func TestARecordWithNoListOfOffersLearnsThemInSilence(t *testing.T) {
	w := newWorld(t)
	w.publish("acme/kit", files{"a/SKILL.md": skill("a", ""), "old/SKILL.md": skill("old", "")})
	dir := w.mustAdd("acme/kit@a", Options{}).Skills[0].Path
	r, err := readRecord(dir)
	w.must(err)
	r.Offered = nil
	w.must(r.write(dir))
	if news := w.wantUpdate(false, UpToDate).New; len(news) > 0 {
		t.Errorf("got %v", news)
	}
	w.publish("acme/kit", files{"fresh/SKILL.md": skill("fresh", "")})
	if report := w.wantUpdate(false, UpToDate); !strings.Contains(report.String(), "kit: fresh. ") {
		t.Errorf("got %v", report)
	}
}
