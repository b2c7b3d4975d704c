package skills

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"squadls/internal/fault"
	"squadls/skills/internal/skillmd"
)

const hide = "disable-model-invocation: true"

func summaries(skills []Skill) []string {
	var lines []string
	for _, s := range skills {
		lines = append(lines, fmt.Sprintf("%s %s %q %s%s", s.Scope, s.Slug, s.Description, s.ShadowedBy, s.Error))
	}
	return lines
}

func TestFirstRootWins(t *testing.T) {
	roots := strings.Fields("w/.squadls/skills w/.agents/skills w/.claude/skills w/.github/skills w/.squad/skills extra h/skills u/.agents/skills u/.claude/skills u/.io/skills")
	w := newWorld(t, nil)
	for i, root := range slices.Backward(roots) {
		slug := []string{"lint", "Lint"}[i%2]
		w.write(root+"/"+slug+"/SKILL.md", skillText("lint", root))
		list := w.scan().List()
		if len(list) != len(roots)-i || list[0].Description != root || (list[0].Scope == "workspace") != (i < 5) {
			t.Fatalf("with %s: %q", root, summaries(list))
		}
		for _, s := range list[1:] {
			if s.ShadowedBy != list[0].URI || !strings.Contains(s.Problems[0].Message, root) {
				t.Errorf("not shown as shadowed: %+v", s)
			}
		}
	}
}

func TestDiscovery(t *testing.T) {
	files := map[string]string{"h/skills/big/SKILL.md": strings.Repeat("x", maxFileSize+1), "h/skills/low/skill.md": skillText("low", "D")}
	for dir := range strings.FieldsSeq(`extra h/skills/group/a h/skills/group/a/inner h/skills/group/a/assets/no h/skills/.git/no
		h/skills/node_modules/no h/skills/.squadls-1/no h/skills/1/2/3/4/5/6/7/deep elsewhere elsewhere2/no`) {
		files[dir+"/SKILL.md"] = skillText("x", "D")
	}
	w := newWorld(t, files)
	w.link("h/skills/alias", "low")
	w.link("h/skills/up", "../..")
	w.link("h/skills/dead", "nowhere")
	w.link("h/skills/loop", "loop")
	w.link("h/skills/linked/SKILL.md", w.path("elsewhere/SKILL.md"))
	w.link("u/.claude/skills", w.path("h/skills"))
	list := w.scan().List()
	wantLines(t, summaries(list), "user a ", "user deep ", "user extra ", "user inner ", "user linked ", "user low ", "big/SKILL.md is over 1 MiB", "is a link to nowhere", "cannot read")
	wantProblems(t, list[5].Problems, "named skill.md")
	wantProblems(t, list[6].Problems, "error")
}

func TestScanReturnsPreviousUnlessSomethingChanged(t *testing.T) {
	w := newWorld(t, map[string]string{lintPath: with(), "h/skills/b/SKILL.md": skillText("b", "B")})
	first := w.scan()
	w.write(lintPath, with())
	w.write("h/skills/notes.txt", "")
	if w.scan() != first {
		t.Error("saving the same bytes made a new catalogue")
	}
	w.write(lintPath, with()+"More.")
	if second := w.scan(); second == first || second.bySlug["b"] != first.bySlug["b"] {
		t.Error("want a new catalogue that shares the unchanged skill")
	}
}

func TestRead(t *testing.T) {
	w := newWorld(t, map[string]string{"h/skills/lint/SKILL.md": skillText("linter", "L") + "[a](a.md)", "h/skills/lint/.env": "", "h/skills/ok/SKILL.md": skillText("ok", "O")})
	c := w.scan()
	wantProblems(t, c.List()[0].Problems, "must match", "leads nowhere")
	w.write("h/skills/lint/a.md", "")
	detail, err := c.Read("Linter")
	if err != nil || !strings.HasPrefix(detail.Body, "The body") {
		t.Errorf("got %+v, %v", detail, err)
	}
	wantLines(t, detail.Files, "a.md")
	wantProblems(t, detail.Problems, "must match")
	if _, err := c.Read("lnit"); fault.KindOf(err) != fault.NotFound || !strings.Contains(err.Error(), `did you mean "lint"`) {
		t.Errorf("got %v", err)
	}
	detail, _ = c.Read("ok")
	if data, _ := json.Marshal(detail); !strings.HasSuffix(string(data), `"scope":"user","problems":[],"removable":true,"body":"The body of ok.\n","files":[]}`) {
		t.Errorf("got %s", data)
	}
	w.must(os.RemoveAll(w.path("h/skills/ok")))
	if _, err := c.Load("ok"); err == nil {
		t.Error("loaded a skill that is gone")
	}
}

func TestIndexKeepsToItsBudget(t *testing.T) {
	w := newWorld(t, map[string]string{"h/skills/secret/SKILL.md": skillText("secret", "S", hide)})
	if index := w.scan().Index(1000); index != "" {
		t.Errorf("got %q", index)
	}
	w.write("w/.claude/skills/z/SKILL.md", skillText("z", "|\n  Two\n  lines"))
	for i := range 100 {
		w.write(fmt.Sprintf("h/skills/s%d/SKILL.md", i), skillText("s", strings.Repeat("word ", 60)+"end"))
	}
	c := w.scan()
	for budget, want := range map[int]string{10_000: "end\n", 3000: "…\n", 400: "- s99\n(Shortened", 100: "are not listed. Give skill_list a query"} {
		index := c.Index(budget)
		if skillmd.Tokens(index) > budget || !strings.Contains(index, want) || !strings.HasPrefix(index, "- z") || strings.Contains(index, "\nlines") {
			t.Errorf("in %d tokens, want %q:\n%s", budget, want, index)
		}
	}
}

func TestMentions(t *testing.T) {
	w := newWorld(t, nil)
	for _, slug := range []string{"lint", "home", "1", "5", "next.js", "cafe\u0301"} {
		w.write("h/skills/"+slug+"/SKILL.md", skillText(slug, "D", hide))
	}
	c := w.scan()
	for text, want := range map[string]string{
		"$lint, then ($Lint) and $home.":               "lint home",
		"$HOME $1 US$5 a$lint $lint-more $none $$lint": "",
		"use $next.js or $café":                        "next.js cafe\u0301",
	} {
		if got := strings.Join(c.Mentioned(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	text := "x\n// use $lin now US$"
	if offers := c.CompleteMention(text, 12); len(offers) != 1 || text[offers[0].Span.Start:offers[0].Span.End] != "lin" {
		t.Errorf("got %+v", offers)
	}
	for offset, want := range map[int]int{10: 6, 9: 0, 15: 0, len(text): 0} {
		if got := len(c.CompleteMention(text, offset)); got != want {
			t.Errorf("at %d: %d offers, want %d", offset, got, want)
		}
	}
}

func TestAgents(t *testing.T) {
	c := newWorld(t, map[string]string{
		"h/skills/a/SKILL.md": skillText("a", "A"), "h/skills/a/agents/x.agent.md": skillText("Tester", "Tests"), "h/skills/a/agents/empty.agent.md": "",
		"h/skills/b/SKILL.md": skillText("b", "B"), "h/skills/b/agents/tester.agent.md": "Test it.", "h/skills/b/agents/notes.md": "No.",
		"h/skills/c/SKILL.md": skillText("c", "C", hide), "h/skills/c/agents/y.agent.md": "Hidden.",
	}).scan()
	want := []Agent{{"Tester", "Tests", "The body of Tester.", "a"}, {"b-tester", "Test it.", "Test it.", "b"}}
	if got := c.Agents(); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	wantProblems(t, c.List()[0].Problems, "empty.agent.md is not loaded")
}
