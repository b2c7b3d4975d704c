package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
)

func skillText(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\nThe body of %[1]s.\n", name, description)
}

// hasSkills compares the list with "slug: description" entries.
func (w *window) hasSkills(want ...string) func() bool {
	return func() bool {
		var list struct {
			Skills []struct{ Slug, Description string }
		}
		w.call("squadls/skills/list", nil, &list)
		var got []string
		for _, skill := range list.Skills {
			got = append(got, skill.Slug+": "+skill.Description)
		}
		return slices.Equal(got, want)
	}
}

func TestLSPSkillsReload(t *testing.T) {
	s := newScene(t, "", nil)
	w, other := s.window(s.Project), s.window(s.Project)
	root := s.path(".claude/skills")
	file := filepath.Join(root, "lint", "SKILL.md")

	// Into a root that does not exist yet, and for every window.
	other.reloaded("skills", func() {
		w.reloaded("skills", func() { s.save(file, skillText("lint", "One")) }, w.hasSkills("lint: One"))
	}, other.hasSkills("lint: One"))
	w.reloaded("skills", func() { s.save(file, skillText("lint", "Two")) }, w.hasSkills("lint: Two"))

	// A folder made again, as git does, is still watched afterwards.
	w.reloaded("skills", func() {
		s.must(os.RemoveAll(s.path(".claude")))
		s.save(file, skillText("lint", "Three"))
	}, w.hasSkills("lint: Three"))
	w.reloaded("skills", func() { s.must(os.WriteFile(file, []byte(skillText("lint", "Four")), 0o600)) }, w.hasSkills("lint: Four"))

	// The root, the folder and the file may each be a link.
	for i, link := range []string{file, filepath.Dir(file), root} {
		target := filepath.Join(s.Dir, fmt.Sprint("elsewhere", i), filepath.Base(link))
		s.must(os.Mkdir(filepath.Dir(target), 0o700))
		s.must(os.Rename(link, target))
		s.must(os.Symlink(target, link))
		saved, err := filepath.EvalSymlinks(file)
		s.must(err)
		description := fmt.Sprint("Linked ", i)
		w.reloaded("skills", func() { s.save(saved, skillText("lint", description)) }, w.hasSkills("lint: "+description))
	}

	// A folder named in the config counts as soon as that is saved.
	s.save(s.path("extra/deploy/SKILL.md"), skillText("deploy", "Ship"))
	w.reloaded("skills", func() {
		s.must(os.Remove(root))
		s.save(s.path(".squadls/config.toml"), "[skills]\ndirs = [\"extra\"]\n")
	}, w.hasSkills("deploy: Ship"))
}

func TestLSPSkillsFollowAGitCheckout(t *testing.T) {
	files := map[string]string{}
	for i := range 1000 {
		name := fmt.Sprintf("skill-%04d", i)
		files[".agents/skills/"+name+"/SKILL.md"] = skillText(name, "Many")
		files[".agents/skills/"+name+"/references/notes.md"] = "Notes"
	}
	s := newScene(t, "", files)
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.invalid"}, args...)...)
		cmd.Dir, cmd.Env = s.Project, s.Env
		s.must(cmd.Run())
	}
	git("checkout", "--orphan", "bare")
	git("rm", "-rf", ".")
	git("commit", "--allow-empty", "--message=Nothing")
	w := s.window(s.Project)
	w.reloaded("skills", func() { git("checkout", "main") }, func() bool { return len(w.symbols("skill-099")) >= 10 })
	var list struct{ Skills []object }
	if w.call("squadls/skills/list", nil, &list); len(list.Skills) != 1000 {
		t.Errorf("%d skills are listed, want 1000", len(list.Skills))
	}
	w.reloaded("skills", func() { git("checkout", "bare") }, w.hasSkills())
}

func TestLSPBrowsingSkills(t *testing.T) {
	s := newScene(t, "", map[string]string{
		".squadls/skills/code-review/SKILL.md":       skillText("code-review", "Ours"),
		".squadls/skills/code-review/scripts/run.sh": "true",
	})
	s.save(filepath.Join(s.Home, "skills/code-review/SKILL.md"), skillText("code-review", "Mine"))
	s.save(filepath.Join(s.Dir, "user/.claude/skills/deploy/SKILL.md"), "# Deploy\n\nShip it.\n")
	w := s.window(s.Project)

	var read struct {
		URI, Scope, Body string
		Files            []string
	}
	w.call("squadls/skills/read", object{"slug": "code-review"}, &read)
	if read.Scope != "workspace" || !strings.Contains(read.Body, "The body") || !slices.Equal(read.Files, []string{"scripts/run.sh"}) ||
		read.URI != fakeeditor.URI(s.path(".squadls/skills/code-review/SKILL.md")) {
		t.Errorf("read %+v", read)
	}
	wantText(t, w.wantKind("squadls/skills/read", object{"slug": "code-reveiw"}, "not_found"), "code-review")
	if !w.hasSkills("code-review: Ours", "deploy: Ship it.", "code-review: Mine")() {
		t.Error("the shadowed skill is not listed last")
	}
	if got := w.symbols("CRev"); !slices.Equal(got, []string{"code-review"}) {
		t.Errorf("the symbols are %q", got)
	}
}

func TestLSPWritingASkill(t *testing.T) {
	s := newScene(t, "", map[string]string{
		"skills/triage/SKILL.md":      "---\r\nname: sort\r\ndescription: Use when: 😀 tests fail\r\nlic\r\n---\r\nRun [it](scripts/go.sh), not [that](gone.md).\r\n",
		"skills/triage/scripts/go.sh": "true",
	})
	w := s.window(s.Project)
	w.open(s.path("skills/triage/SKILL.md"))
	if got := w.awaitProblem(w.file, "gone.md"); got.Range.Start.Line != 5 {
		t.Errorf("the broken link is reported at %v", got.Range)
	}
	wantText(t, w.hover("description"), "1,024")
	if got := w.hover("Run"); got != "" {
		t.Errorf("prose has the hover %q", got)
	}
	var links []struct{ Target string }
	var definition struct{ URI string }
	w.call("textDocument/documentLink", w.at(fakeeditor.Position{}), &links)
	w.call("textDocument/definition", w.at(w.find("go.sh").Start), &definition)
	if script := fakeeditor.URI(s.path("skills/triage/scripts/go.sh")); len(links) != 1 || links[0].Target != script || definition.URI != script {
		t.Errorf("the links are %v, and the definition %v", links, definition)
	}

	w.complete("lic", "license")
	w.edit("license: ", "license: MIT")
	w.choose("Use when", "Quote")
	w.choose("sort", "Match")
	w.edit(", not [that](gone.md)", "")
	w.awaitNoProblem(w.file)
	w.wantBuffer("---\r\nname: triage\r\ndescription: \"Use when: 😀 tests fail\"\r\nlicense: MIT\r\n---\r\nRun [it](scripts/go.sh).\r\n")
}

func TestLSPCompletesSkillsInSquadComments(t *testing.T) {
	s := newScene(t, "", map[string]string{
		".agents/skills/code-review/SKILL.md": skillText("code-review", "Review"),
		"run.sh":                              "echo $co1\n# costs $co2\n# squad: tidy this\n# and follow $co\ntrue\n",
	})
	w := s.window(s.Project)
	w.open(s.path("run.sh"))
	for _, elsewhere := range []string{"echo $co", "costs $co"} {
		if got := w.completions(elsewhere); len(got) > 0 {
			t.Errorf("after %q, %v is offered", elsewhere, got)
		}
	}
	w.complete("follow $co", "code-review")
	w.choose("squad: tidy", "Delegate to squad")
	w.awaitTask("done")
	w.wantPrompt("The body of code-review.")
}
