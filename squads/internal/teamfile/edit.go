package teamfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"squadls/internal/fault"
)

// An edit holds the files of a folder while they are changed in memory.
type edit struct {
	folder
	documents []*document
}

func (e *edit) open(name string) (*document, error) {
	name = e.spelling(name)
	if i := slices.IndexFunc(e.documents, func(d *document) bool { return d.name == name }); i >= 0 {
		return e.documents[i], nil
	}
	d, err := e.document(name)
	if err == nil {
		e.documents = append(e.documents, d)
	}
	return d, err
}

// apply changes what the files do not say of team already.
func (e *edit) apply(team Team) error {
	roster, err := e.open("team.md")
	if err != nil {
		return err
	}
	isNew := roster.saved == nil
	if err := e.editRoster(roster, team); err != nil {
		return err
	}
	if err := e.addRoutes(team.Routes, isNew); err != nil {
		return err
	}
	known, err := e.decisions()
	if err != nil {
		return err
	}
	return e.addEntries("decisions.md", "Decisions", "", without(team.Decisions, known), isNew)
}

func without[T comparable](all, known []T) []T {
	isKnown := map[T]bool{}
	for _, item := range known {
		isKnown[item] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return isKnown[item] })
}

// editTable returns the first table that is wanted. If there is none, it ends the document with blank.
func (e *edit) editTable(d *document, wanted func(table) bool, blank string) (*tableEditor, error) {
	_, tables := parseTables(d.text())
	if !slices.ContainsFunc(tables, wanted) {
		d.append(blank)
		_, tables = parseTables(d.text())
	}
	if i := slices.IndexFunc(tables, wanted); i >= 0 {
		return &tableEditor{tables[i], d}, nil
	}
	return nil, e.unclosed(d)
}

func (e *edit) unclosed(d *document) error {
	return fault.Invalid.Errorf("cannot add to %s: it ends inside a code block or a comment (close that)", e.path(d.name))
}

func (e *edit) addRoutes(routes []Route, isNew bool) error {
	known, err := e.routes()
	if routes = without(routes, known); err != nil || len(routes) == 0 && !isNew {
		return err
	}
	d, err := e.open("routing.md")
	if err != nil {
		return err
	}
	if d.saved == nil {
		d.append("# Routing\n")
	}
	t, err := e.editTable(d, table.isRouting, "\n"+formatHeader("Work Type", "Agent", "Examples"))
	if err != nil {
		return err
	}
	for _, route := range routes {
		row := t.addRow()
		t.set(row, t.columns[t.column(workColumns...)], route.Work)
		t.set(row, t.columns[t.column(agentColumns...)], route.Agent)
		if route.Examples != "" {
			t.set(row, "Examples", route.Examples)
		}
	}
	return nil
}

// editFiles brings a member's charter and history up to date.
func (e *edit) editFiles(charter string, m Member, isNew bool) error {
	d, err := e.open(charter)
	if err != nil {
		return err
	}
	if d.text() != m.Charter || isNew && d.saved == nil {
		d.replace(0, len(d.lines), m.Charter)
	}
	if d, err = e.open(historyBeside(charter)); err != nil {
		return err
	}
	return e.addEntries(d.name, "History", firstSection, without(m.History, parseEntries(d.text(), firstSection)), isNew)
}

// addEntries adds to a log, as near its end as leaves every entry reading as it should.
func (e *edit) addEntries(name, title, section string, entries []Entry, isNew bool) error {
	if len(entries) == 0 && !isNew {
		return nil
	}
	d, err := e.open(name)
	if err != nil {
		return err
	}
	if d.saved == nil && !d.edited {
		d.append("# " + title + "\n" + formatEntries("", entries))
		return nil
	}
	if len(entries) == 0 {
		return nil
	}
	text := d.text()
	want := append(parseEntries(text, section), entries...)
	// The log may end in another section, within an entry of a higher level, or in an open code block.
	additions := []string{formatEntries(entries[0].Section, entries), formatEntries("", entries), "\n# " + title + "\n" + formatEntries("", entries)}
	const maxPlaces = 20
	parts := split(text)
	for _, p := range slices.Backward(parts[max(0, len(parts)-maxPlaces):]) {
		for _, addition := range additions {
			trial, line := *d, len(d.lines)
			if p.end < len(text) {
				line, addition = lineAt(text, p.end), addition[1:]+"\n"
			}
			trial.lines = slices.Clone(d.lines)
			trial.replace(line, line, addition)
			if got := parseEntries(trial.text(), section); len(got) == len(want) && len(without(want, got)) == 0 {
				*d = trial
				return nil
			}
		}
	}
	return e.unclosed(d)
}

// newCharter returns a place for a new member's charter that holds no one else's files.
func (e *edit) newCharter(m Member, taken []string) (string, error) {
	home := path.Join("agents", folderName(m.Name))
	for n, dir := 2, home; ; n, dir = n+1, fmt.Sprintf("%s-%d", home, n) {
		charter := path.Join(dir, "charter.md")
		if slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(path.Dir(other), dir) }) {
			continue
		}
		if text, err := e.text(charter); err != nil || cmp.Or(text, m.Charter) == m.Charter {
			return charter, err
		}
	}
}
