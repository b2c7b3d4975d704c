package teamfile

import (
	"path"
	"slices"
	"strings"
)

var answers = map[bool]string{true: "yes", false: "no"}

// editRoster gives each member a row and files, and drops the other rows.
func (e *edit) editRoster(d *document, team Team) error {
	editTitle(d, team.Name)
	t, err := e.editTable(d, table.isRoster,
		"\n## Members\n\n"+formatHeader("Name", "Role", "Charter", "Status", "Tier", "Lead", "QA", "Housekeeping"))
	if err != nil {
		return err
	}
	members, newcomers := t.keepRowsOf(team.Members)
	var charters []string
	for _, row := range t.rows {
		charters = append(charters, e.charterOf(t.table, row))
	}
	oldRows := len(t.rows)
	for _, m := range newcomers {
		charter, err := e.newCharter(*m, charters)
		if err != nil {
			return err
		}
		t.addMember(*m, charter)
		members, charters = append(members, m), append(charters, charter)
	}
	for row, m := range members {
		if m == nil {
			continue
		}
		t.editMember(row, *m)
		if err := e.editFiles(charters[row], *m, row >= oldRows); err != nil {
			return err
		}
	}
	t.editLead(slices.IndexFunc(members, func(m *Member) bool { return m != nil && m.Lead }))
	return nil
}

func editTitle(d *document, name string) {
	if title, _ := parseTables(d.text()); name != "" && name != title.text {
		d.replace(title.start, title.end, "# "+escape(name)+"\n")
	}
}

// keepRowsOf removes the rows of all others. It returns whose each row is, with nil
// for one that has no name, and who has none yet.
func (t *tableEditor) keepRowsOf(all []Member) (byRow, newcomers []*Member) {
	for i := range all {
		newcomers = append(newcomers, &all[i])
	}
	for row := 0; row < len(t.rows); row = len(byRow) {
		name := t.text(t.rows[row], "name")
		switch i := slices.IndexFunc(newcomers, func(m *Member) bool { return strings.EqualFold(m.Name, name) }); {
		case name == "":
			byRow = append(byRow, nil)
		case i < 0:
			t.removeRow(row)
		default:
			byRow = append(byRow, newcomers[i])
			newcomers = slices.Delete(newcomers, i, i+1)
		}
	}
	return byRow, newcomers
}

// addMember fills the columns that the table has, in the style of its first row.
func (t *tableEditor) addMember(m Member, charter string) {
	row := t.addRow()
	t.set(row, "Name", m.Name)
	for title, words := range map[string]string{"tier": m.Tier, "lead": answers[m.Lead], "qa": answers[m.QA], "housekeeping": answers[m.Housekeeping]} {
		if t.column(title) >= 0 {
			t.set(row, title, words)
		}
	}
	if i := t.column("status"); i >= 0 && strings.EqualFold(t.rows[0][i].text, "active") {
		t.setCell(row, "Status", t.rows[0][i])
	} else if i >= 0 {
		t.set(row, "Status", "Active")
	}
	place := ".squad/" + charter
	if i := t.column("charter"); i >= 0 && strings.HasPrefix(t.rows[0][i].source, "[") && !strings.Contains(place, " ") {
		t.setCell(row, "Charter", cell{"charter", "[charter](" + place + ")"})
	} else if i >= 0 || path.Base(path.Dir(charter)) != folderName(m.Name) {
		t.setCell(row, "Charter", cell{place, "`" + place + "`"})
	}
}

// editMember states only what the row does not imply.
func (t *tableEditor) editMember(row int, m Member) {
	if t.member(t.rows[row]).Role != m.Role {
		t.set(row, "Role", m.Role)
	}
	now := t.member(t.rows[row])
	if now.Tier != m.Tier {
		t.set(row, "Tier", m.Tier)
	}
	if now.QA != m.QA {
		t.set(row, "QA", answers[m.QA])
	}
	if now.Housekeeping != m.Housekeeping {
		t.set(row, "Housekeeping", answers[m.Housekeeping])
	}
}

// editLead makes a row the lead's, or none if it is -1.
func (t *tableEditor) editLead(row int) {
	former := t.lead()
	if former == row {
		return
	}
	if row >= 0 {
		t.set(row, "Lead", "yes")
	}
	if former >= 0 && stated(t.text(t.rows[former], "lead"), false) {
		t.set(former, "Lead", "no")
	}
	for t.lead() != row {
		t.set(t.lead(), "Lead", "no")
	}
}
