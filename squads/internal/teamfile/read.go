package teamfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/lazy"
)

var (
	leadRole     = lazy.Regexp(`(?i)\blead(er)?\b`)
	qaRole       = lazy.Regexp(`(?i)\b(qa|quality|test(s|er|ing)?)\b`)
	housekeeper  = lazy.Regexp(`(?i)^(scribe|ralph)$`)
	charterPlace = lazy.Regexp(`(?i)\bagents/[^\x60()\[\]]+?\.md`)
)

// ErrNoMembers is why a team.md with no table of members cannot be read.
var ErrNoMembers = errors.New("lists no members")

// Read returns the team in dir, a .squad folder. It opens nothing outside dir.
func Read(dir string) (Team, error) {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Team{}, noTeam(dir)
	} else if err != nil {
		return Team{}, fault.Invalid.Errorf("cannot read a team: %w (name the .squad folder)", err)
	}
	defer root.Close()
	f := folder{root}

	team, err := f.roster()
	if err != nil {
		return Team{}, err
	}
	if team.Routes, err = f.routes(); err != nil {
		return Team{}, err
	}
	if team.Decisions, err = f.decisions(); err != nil {
		return Team{}, err
	}
	return team, nil
}

func noTeam(dir string) error {
	return fault.NotFound.Errorf("there is no team.md in %s (name the .squad folder that holds one)", dir)
}

func (f folder) roster() (Team, error) {
	name := f.spelling("team.md")
	if _, err := f.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return Team{}, noTeam(f.Name())
	}
	text, err := f.text(name)
	if err != nil {
		return Team{}, err
	}
	title, tables := parseTables(text)
	at := slices.IndexFunc(tables, table.isRoster)
	switch {
	case at < 0 && strings.ContainsRune(text, 0):
		return Team{}, fault.Invalid.Errorf("%s is not text, or is UTF-16 with no byte order mark (save it as UTF-8)", f.path(name))
	case at < 0:
		return Team{}, fault.Invalid.Errorf(`%s %w (add a "## Members" heading and a table with Name and Role columns)`, f.path(name), ErrNoMembers)
	}
	team, roster := Team{Name: title.text}, tables[at]
	lead := roster.lead()
	for i, row := range roster.rows {
		m, charter := roster.member(row), f.charterOf(roster, row)
		if m.Name == "" {
			continue
		}
		if m.Charter, err = f.text(charter); err != nil {
			return Team{}, err
		}
		history, err := f.text(historyBeside(charter))
		if err != nil {
			return Team{}, err
		}
		m.Lead, m.History = i == lead, oldestFirst(parseEntries(history, firstSection))
		team.Members = append(team.Members, m)
	}
	return team, nil
}

func (t table) isRoster() bool {
	return slices.Contains([]string{"members", "team members"}, t.heading) && t.column("name") >= 0
}

// lead returns the row with the best claim to lead, or -1.
func (t table) lead() int {
	lead, best := -1, 0
	for i, row := range t.rows {
		m := t.member(row)
		if rank := claimToLead(m, t.text(row, "lead")); rank > best && m.Name != "" {
			lead, best = i, rank
		}
	}
	return lead
}

// claimToLead ranks a stated lead over a "Tech Lead", and that over a "QA Lead".
func claimToLead(m Member, cell string) int {
	switch {
	case stated(cell, false):
		return 3
	case !stated(cell, leadRole().MatchString(m.Role)):
		return 0
	case m.QA:
		return 1
	}
	return 2
}

// stated reads a yes or no cell; any other leaves what the role implies.
func stated(cell string, implied bool) bool {
	return strings.EqualFold(cell, "yes") || implied && !strings.EqualFold(cell, "no")
}

// member returns what a row says by itself.
func (t table) member(row []cell) Member {
	m := Member{Name: t.text(row, "name"), Role: t.text(row, "role"), Tier: cmp.Or(strings.ToLower(t.text(row, "tier")), "medium")}
	m.QA = stated(t.text(row, "qa"), qaRole().MatchString(m.Role))
	m.Housekeeping = stated(t.text(row, "housekeeping"), housekeeper().MatchString(m.Name))
	return m
}

func (f folder) charterOf(roster table, row []cell) string {
	if i := roster.column("charter"); i >= 0 {
		if named := charterPlace().FindString(row[i].source); named != "" {
			if _, err := f.Stat(f.spelling(named)); !errors.Is(err, fs.ErrNotExist) {
				return named
			}
		}
	}
	return path.Join("agents", folderName(roster.text(row, "name")), "charter.md")
}

func historyBeside(charter string) string { return path.Join(path.Dir(charter), "history.md") }

var (
	workColumns  = []string{"work type", "work", "module", "domain", "area"}
	agentColumns = []string{"agent", "route to", "primary", "owner"}
)

func (t table) isRouting() bool {
	return t.column(workColumns...) >= 0 && t.column(agentColumns...) >= 0
}

func (f folder) routes() ([]Route, error) {
	text, err := f.text("routing.md")
	if err != nil {
		return nil, err
	}
	var routes []Route
	_, tables := parseTables(text)
	for _, t := range tables {
		if !t.isRouting() {
			continue
		}
		for _, row := range t.rows {
			routes = append(routes, Route{t.text(row, workColumns...), t.text(row, agentColumns...), t.text(row, "examples")})
		}
	}
	return routes, nil
}

// decisions returns the log, and the entries of the inbox that it lacks.
func (f folder) decisions() ([]Entry, error) {
	text, err := f.text("decisions.md")
	if err != nil {
		return nil, err
	}
	entries := parseEntries(text, "")
	seen := map[Entry]bool{}
	for _, e := range entries {
		seen[e] = true
	}
	inbox := f.spelling("decisions/inbox")
	files, err := fs.ReadDir(f.FS(), inbox)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list %s: %w (make it a plain folder)", f.path(inbox), err)
	}
	for _, file := range files {
		if file.IsDir() || !strings.EqualFold(path.Ext(file.Name()), ".md") {
			continue
		}
		if text, err = f.text(path.Join(inbox, file.Name())); err != nil {
			return nil, err
		}
		for _, e := range parseEntries(text, "") {
			if !seen[e] {
				seen[e] = true
				entries = append(entries, e)
			}
		}
	}
	return oldestFirst(entries), nil
}

// oldestFirst sorts by date. An undated entry stays behind the one it followed.
func oldestFirst(entries []Entry) []Entry {
	byDate, last := map[string][]Entry{}, ""
	for _, e := range entries {
		last = cmp.Or(e.Date, last)
		byDate[last] = append(byDate[last], e)
	}
	sorted := entries[:0]
	for _, date := range slices.Sorted(maps.Keys(byDate)) {
		sorted = append(sorted, byDate[date]...)
	}
	return sorted
}
