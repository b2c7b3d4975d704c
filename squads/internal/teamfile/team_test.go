package teamfile

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"squadls/internal/fault"
	"squadls/internal/testing/need"
)

const smallRoster = "# Crew\n## Members\n| Name | Role |\n|-|-|\n| Ann | Lead |\n"

var tiers = rapid.SampledFrom([]string{"high", "medium", "low"})

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := keep(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func checkRead(t rapid.TB, dir string, want Team) {
	t.Helper()
	if got, err := Read(dir); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("error %v\n got %#v\nwant %#v", err, got, want)
	}
}

func checkRoundTrip(t rapid.TB, dir string, team Team) {
	t.Helper()
	for range 2 {
		if replaced, err := Write(dir, dir+"-backup", team); err != nil || replaced != nil {
			t.Fatalf("replaced %v, error %v", replaced, err)
		}
	}
	checkRead(t, dir, team)
}

func TestReadHandWrittenFiles(t *testing.T) {
	files := map[string]string{
		"Team.md": "# Crew\n## Coordinator\n| Name | Role |\n|-|-|\n| Squad | Lead |\n\n## MEMBERS\n| name | ROLE | Charter |\n|-|-|-|\n" +
			"| Bo | 🧪 QA Lead | [charter](agents/b/charter.md) |\n| **Ann** | 🏗️ Tech Lead | — |\n| Scribe |\n",
		"agents/b/charter.md":   "Test.\n",
		"agents/Ann/HISTORY.md": "# Ann\n## Core Context\nA shop.\n## Learnings\n### 2026-01-02T10:00:00Z — Cache\nWarm it.\n#### How\nTwice.\n",
		"routing.md":            "| Work Type | Route To |\n|-|-|\n| `a_b` | Bo 🧪 |\n\n| Label | Action |\n|-|-|\n| x | y |\n",
		"decisions.md":          "# Decisions\n> Ours.\n\n---\n### 2026-03-01: Late\n**By:** Ann\nWhy.\n\n---\n",
		"decisions/inbox/a.md":  "# Decision: Early\n**Date:** 2026-02-01\n**Author:** Bo\n## Why\nBecause.\n",
		"decisions/inbox/b.md":  "### 2026-03-01: Late\n**By:** Ann\nWhy.\n",
	}
	for name, text := range files {
		files[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	checkRead(t, folderWith(t, files), Team{
		Name: "Crew",
		Members: []Member{
			{Name: "Bo", Role: "QA Lead", Tier: "medium", QA: true, Charter: "Test.\n"},
			{Name: "Ann", Role: "Tech Lead", Tier: "medium", Lead: true, History: []Entry{
				{Section: "context", Summary: "Core Context", Body: "A shop."},
				{Section: "learnings", Date: "2026-01-02", Summary: "Cache", Body: "Warm it.\n#### How\nTwice."},
			}},
			{Name: "Scribe", Tier: "medium", Housekeeping: true},
		},
		Routes: []Route{{Work: "a_b", Agent: "Bo"}},
		Decisions: []Entry{
			{Date: "2026-02-01", Author: "Bo", Summary: "Early", Body: "## Why\nBecause."},
			{Date: "2026-03-01", Author: "Ann", Summary: "Late", Body: "Why."},
		},
	})
}

func TestReadRefuses(t *testing.T) {
	for kind, files := range map[fault.Kind]map[string]string{
		fault.NotFound: nil,
		fault.Invalid:  {"team.md": "# Crew\n"},
		fault.TooLarge: {"team.md": strings.Repeat("x", maxFileBytes+1)},
	} {
		if _, err := Read(folderWith(t, files)); fault.KindOf(err) != kind || !strings.Contains(err.Error(), "team.md") {
			t.Errorf("got %v, want %s", err, kind)
		}
	}
}

func TestLinksToTheOutsideAreRefused(t *testing.T) {
	dir := folderWith(t, map[string]string{"team.md": smallRoster})
	if err := os.Symlink(folderWith(t, map[string]string{"ann/charter.md": "outside"}), filepath.Join(dir, "agents")); err != nil {
		need.Lacking(t, err)
	}
	if _, err := Read(dir); err == nil {
		t.Error("Read followed the link")
	}
	if _, err := Write(dir, t.TempDir(), Team{Members: []Member{{Name: "Ann"}}}); err == nil {
		t.Error("Write followed the link")
	}
}

func TestWriteLosesNothing(t *testing.T) {
	dir := folderWith(t, map[string]string{"team.md": smallRoster, "notes.md": "mine"})
	backup := folderWith(t, map[string]string{"team.md": "earlier"})
	if replaced, err := Write(dir, backup, Team{Name: "New"}); err != nil || !slices.Equal(replaced, []string{"team.md"}) {
		t.Fatalf("replaced %v, error %v", replaced, err)
	}
	for name, want := range map[string]string{dir + "/notes.md": "mine", backup + "/team.md": "earlier", backup + "/team.md.1": smallRoster} {
		if got, err := os.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q, error %v", name, got, err)
		}
	}
}

func TestWriteThenReadIsEqual(t *testing.T) {
	piece := rapid.OneOf(rapid.StringMatching(`[ -~é]{0,3}`), rapid.SampledFrom([]string{
		"B.A. Baracus", "Face 2", "Scribe", "Lead", "QA", "|", `\`, "🧪", "&amp;", "&#35;", "..", ".md", " ", "\t", "\n", "\n\n", "\n# ", "\n### ",
		"\n```", "\n~~~", "\n---", "<!--", verbatim, "**By:** ", "**Date:** ", "2026-01-01", "Decision: ", "Context", "- ",
	}))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(p []string) string { return strings.Join(p, "") })
	line := rapid.Map(text, func(s string) string { return strings.Join(strings.Fields(s), " ") })
	entries := func(t *rapid.T, sections ...string) (all []Entry) {
		for range rapid.IntRange(0, 4).Draw(t, "entries") {
			all = append(all, Entry{
				Date:   rapid.SampledFrom([]string{"", "2025-12-31", "2026-01-01"}).Draw(t, "date"),
				Author: line.Draw(t, "author"), Section: rapid.SampledFrom(sections).Draw(t, "section"),
				Summary: line.Draw(t, "summary"), Body: strings.TrimSpace(text.Draw(t, "body")),
			})
		}
		return oldestFirst(all)
	}
	rapid.Check(t, func(r *rapid.T) {
		team := Team{Name: text.Draw(r, "team"), Decisions: entries(r, "")}
		lead := rapid.IntRange(-1, 2).Draw(r, "lead")
		for i := range rapid.IntRange(0, 3).Draw(r, "members") {
			team.Members = append(team.Members, Member{
				Name: text.Filter(func(s string) bool { return s != "" }).Draw(r, "name"),
				Role: text.Draw(r, "role"), Charter: text.Draw(r, "charter"), Tier: tiers.Draw(r, "tier"),
				Lead: i == lead, QA: rapid.Bool().Draw(r, "qa"), Housekeeping: rapid.Bool().Draw(r, "housekeeping"),
				History: entries(r, "learnings", "decisions", "context"),
			})
			team.Routes = append(team.Routes, Route{text.Draw(r, "work"), text.Draw(r, "agent"), text.Draw(r, "examples")})
		}
		checkRoundTrip(r, t.TempDir(), team)
	})
}

// FuzzImport checks that whatever is imported can be exported, and then imports as the same team.
func FuzzImport(f *testing.F) {
	f.Add(smallRoster, "| Work Type | Route To |\n|-|-|\n| `a_b` | Ann 🧪 |\n", "# Decisions\n### 2026-03-01: Late\n**By:** Ann\nWhy.\n\n---\n")
	f.Add(smallRoster+"| **Bo** | 🧪 QA [x](y) |\n| Scribe |\n", "", "# Ann\n## Core Context\nA shop.\n## Learnings\n- One\n### Cache\n```\n# no\n```\n")
	f.Fuzz(func(t *testing.T, roster, routing, log string) {
		if !utf8.ValidString(roster) || !utf8.ValidString(routing) || !utf8.ValidString(log) {
			t.Skip()
		}
		team, err := Read(folderWith(t, map[string]string{
			"team.md": roster, "routing.md": routing, "decisions.md": log, "agents/ann/history.md": log, "agents/ann/charter.md": routing,
		}))
		if err == nil {
			checkRoundTrip(t, t.TempDir(), team)
		} else if !strings.Contains(err.Error(), ".md") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
