package teamfile

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"squadls/internal/textfile"
)

func filesOf(t rapid.TB, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(os.DirFS(dir), name)
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// handWritten draws a team as people write one, in any encoding.
func handWritten(t *rapid.T) map[string]string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "text") }
	prose := func() string {
		return pick("", "> Our motto, señor.\n\n", "<!-- mine -->\n\n", "- a | b  \n- c\n\n", "```\n## Members\n```\n\n", "| Name | Age |\n|-|-|\n| Cat | 3 |\n\n")
	}
	log := func() string {
		return "# Log\n\n" + prose() + pick("", "## Context\nA café.\n\n") + pick("", "### 2026-01-01: Old\n**By:** José\n\nWhy.\n\n---\n",
			"# Decision: Big\n## Why\nSo.\n", "### Sample\n```\nnever closed\n")
	}
	files := map[string]string{
		"team.md": pick("# Crew\n\n", "Crew\n====\n\n", "") + prose() + "## Members\n\n" + pick(
			"| Name | Role | Charter | Status |\n|--|--|--|--|\n| José | Tech Lead | [c](agents/josé/charter.md) | Active |\n| **Bo** | QA Lead |\n| Cy | a \\| b | — | Away | extra |\n",
			"Role | Name\n:-- | --:\nLead | José\nTester | Bo\nDev | Cy\n",
			"Us:\n  | Name | Tier   | Lead |\n  |---|---|---|\n  | José | High   |     |  \n  |  | note |\n  | Bo   |        | yes |\n  | Cy | low | YES |\n",
		) + pick("", "\n## Notes\n\n"+prose()+"The end.\n"),
		"routing.md":             "# Routes\n\n" + prose() + pick("", "| Area | Owner | Backup |\n|-|-|-|\n| `ui/` | Bo | Cy |\n\nAsk first.\n"),
		"decisions.md":           log(),
		"decisions/inbox/a.md":   "# Decision: Waiting\n",
		"agents/josé/charter.md": "Señor.\n",
		"agents/josé/history.md": log(),
		"agents/di/charter.md":   "Retired.\n",
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text := strings.Replace(strings.TrimSuffix(files[name], pick("", "\n")), "\n", "\r\n", rapid.SampledFrom([]int{0, 3, -1}).Draw(t, "CRLF"))
		data, _ := textfile.Encoding(rapid.IntRange(0, int(textfile.Windows1252)).Draw(t, "encoding")).Encode(text)
		files[name] = string(data)
	}
	return files
}

func TestWriteChangesOnlyWhatDiffers(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		before := handWritten(r)
		dir := folderWith(t, before)
		team, err := Read(dir)
		if err != nil || len(team.Members) != 3 || team.Members[0].Name != "José" || team.Members[0].Charter == "" {
			r.Fatalf("got %+v, %v", team, err)
		}
		if checkRoundTrip(r, dir, team); !maps.Equal(filesOf(r, dir), before) {
			r.Fatalf("the files became %q", filesOf(r, dir))
		}

		who := rapid.IntRange(0, 2).Draw(r, "member")
		m, entry := &team.Members[who], Entry{Date: "2027-01-01", Summary: "Né", Body: "```\n# open"}
		mayChange := []string{m.Name, "Name", "--"} // A new column changes the header too.
		switch rapid.IntRange(0, 7).Draw(r, "edit") {
		case 0:
			m.QA, m.Tier = !m.QA, tiers.Draw(r, "tier")
		case 1:
			for i := range team.Members {
				team.Members[i].Lead = i == who && !team.Members[i].Lead
			}
			mayChange = append(mayChange, "José", "Bo", "Cy")
		case 2:
			team.Members = slices.Delete(team.Members, who, who+1)
			mayChange = append(mayChange, "Bo", "Cy") // Their roles must not make them the lead.
		case 3:
			team.Members = append(team.Members, Member{Name: "Di", Role: "Test | dev", Tier: "low", Charter: "New.\n"})
			mayChange = mayChange[1:]
		case 4:
			team.Decisions, mayChange = append(team.Decisions, entry), nil
		case 5:
			entry.Section = rapid.SampledFrom([]string{"learnings", "context"}).Draw(r, "section")
			m.History, mayChange = append(m.History, entry), nil
		case 6:
			team.Routes, mayChange = append(team.Routes, Route{"a|b", "Bo", "é"}), []string{"Area", "|-"}
		case 7:
			team.Name, mayChange = "Other", []string{"Crew", "===="}
		}
		if _, err := Write(dir, t.TempDir(), team); err != nil {
			if !strings.Contains(err.Error(), "code block") || entry.Section == "" || !maps.Equal(filesOf(r, dir), before) {
				r.Fatal(err)
			}
			return
		}
		got, _ := Read(dir)
		if len(got.Decisions) == len(team.Decisions) && len(without(team.Decisions, got.Decisions)) == 0 {
			team.Decisions = got.Decisions // Those with no date may move.
		}
		for i, m := range got.Members[:min(len(got.Members), len(team.Members))] {
			if len(m.History) == len(team.Members[i].History) && len(without(team.Members[i].History, m.History)) == 0 {
				team.Members[i].History = m.History
			}
		}
		checkRoundTrip(r, dir, team)
		after := filesOf(r, dir)
		for name := range before {
			checkKeeps(r, before[name], after[name], mayChange)
		}
	})
}

// checkKeeps checks that a file keeps its encoding and its lines, but for those that have one of the words.
func checkKeeps(t *rapid.T, before, after string, words []string) {
	old, encoding := textfile.Decode([]byte(before))
	rest, now := textfile.Decode([]byte(after))
	if now != encoding && (min(now, encoding) != textfile.UTF8 || max(now, encoding) != textfile.Windows1252) { // ASCII is both.
		t.Fatalf("%s became %s", encoding, now)
	}
	for line := range strings.Lines(old) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) }) {
			continue
		}
		var found bool
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("%q is gone from %q", line, after)
		}
	}
}

func TestWriteKeepsStrayBytesAndWidensLatin1(t *testing.T) {
	dir := folderWith(t, map[string]string{"team.md": smallRoster + "| Jos\xe9 | Dev |\n", "decisions.md": "# Café — ours \x81\n"})
	team, _ := Read(dir)
	team.Members = append(team.Members, Member{Name: "Łucja", Role: "Dev", Tier: "medium"})
	team.Decisions = []Entry{{Summary: "Thé"}}
	if _, err := Write(dir, t.TempDir(), team); err != nil {
		t.Fatal(err)
	}
	files := filesOf(t, dir)
	if files["team.md"] != smallRoster+"| José | Dev |\n| Łucja | Dev |\n" || files["decisions.md"] != "# Café — ours \x81\n\n### Thé\n" {
		t.Errorf("got %q", files)
	}
}
