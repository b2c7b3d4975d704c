//go:build conformance

package teamfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestConformanceSquad(t *testing.T) {
	if os.Getenv("CORPUS") == "" {
		t.Fatal("set CORPUS to the folder that holds squad/expected.json")
	}
	dir := filepath.Join(os.Getenv("CORPUS"), "squad")
	content := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var want struct {
		Team    string
		Members []struct {
			Name, Role, Status string
			Charter            string `json:"charter_on_disk"`
		}
		Others   []struct{ Name string } `json:"not_members"`
		Retired  []string                `json:"charters_not_on_roster"`
		Routing  []struct{ Rows int }    `json:"routing_tables"`
		Headings struct{ H2, H3 int }    `json:"decisions_headings"`
	}
	if err := json.Unmarshal([]byte(content("expected.json")), &want); err != nil {
		t.Fatal(err)
	}
	team, err := Read(filepath.Join(dir, ".squad"))
	if err != nil || team.Name != want.Team || len(team.Members) != len(want.Members) {
		t.Fatalf("team %q of %d, error %v", team.Name, len(team.Members), err)
	}
	for i, w := range want.Members {
		m := team.Members[i]
		if m.Name != w.Name || m.Role != w.Role || m.Charter != content(w.Charter) ||
			m.Housekeeping != (w.Status != "Active") || m.Lead != (w.Role == "Lead") {
			t.Errorf("got %+v, want %+v", m, w)
		}
	}
	for _, other := range want.Others {
		if slices.ContainsFunc(team.Members, func(m Member) bool { return m.Name == other.Name }) {
			t.Errorf("%s is a member", other.Name)
		}
	}
	for _, name := range want.Retired {
		if slices.ContainsFunc(team.Members, func(m Member) bool { return m.Charter == content(name) }) {
			t.Errorf("%s belongs to a member", name)
		}
	}
	rows := 0
	for _, table := range want.Routing {
		rows += table.Rows
	}
	if len(team.Routes) != rows {
		t.Errorf("%d routes, want %d", len(team.Routes), rows)
	}
	levels := map[int]int{}
	for _, p := range split(content(".squad/decisions.md")) {
		levels[p.level]++
		kept := slices.ContainsFunc(team.Decisions, func(e Entry) bool {
			return e.Summary == unescape(p.title) || strings.Contains(e.Body, "# "+p.title)
		})
		if p.level == entryLevel && !kept {
			t.Errorf("no decision holds %q", p.title)
		}
	}
	if levels[2] != want.Headings.H2 || levels[3] != want.Headings.H3 {
		t.Errorf("headings by level %v, want %+v", levels, want.Headings)
	}
	t.Logf("%d members, %d routes, %d decisions", len(team.Members), rows, len(team.Decisions))
	checkRoundTrip(t, t.TempDir(), team)
	inPlace := t.TempDir()
	if err := os.CopyFS(inPlace, os.DirFS(filepath.Join(dir, ".squad"))); err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, inPlace, team)
}
