package teamfile

import (
	"slices"
	"strings"
)

// A tableEditor keeps a table and its document in step.
type tableEditor struct {
	table
	doc *document
}

func (t *tableEditor) lineOf(row int) int { return t.line + 2 + row }

// set writes words into a cell, and adds the column if the table lacks it.
func (t *tableEditor) set(row int, title, words string) {
	t.setCell(row, title, cell{words, escape(words)})
}

func (t *tableEditor) setCell(row int, title string, c cell) {
	column := t.column(strings.ToLower(title))
	if column < 0 {
		column = t.addColumn(title)
	}
	t.rows[row][column] = c
	t.write(t.lineOf(row), column, c.source)
}

// addColumn leaves the rows alone, since a row may have fewer cells than the header.
// One that has more must not lend them to the new column.
func (t *tableEditor) addColumn(title string) (column int) {
	column = len(t.columns)
	for row := range t.rows {
		column = max(column, len(splitRow(t.doc.line(t.lineOf(row))))-2)
	}
	for len(t.columns) <= column {
		t.write(t.line+1, len(t.columns), "---")
		t.columns = append(t.columns, "")
		for row := range t.rows {
			t.rows[row] = append(t.rows[row], cell{})
		}
	}
	t.write(t.line, column, title)
	t.columns[column] = strings.ToLower(title)
	return column
}

// addRow adds an empty row at the end.
func (t *tableEditor) addRow() (row int) {
	row = len(t.rows)
	t.doc.replace(t.lineOf(row), t.lineOf(row), formatRow(make([]string, len(t.columns))...))
	t.rows = append(t.rows, make([]cell, len(t.columns)))
	return row
}

func (t *tableEditor) removeRow(row int) {
	t.doc.replace(t.lineOf(row), t.lineOf(row)+1, "")
	t.rows = slices.Delete(t.rows, row, row+1)
}

// write keeps a cell's width where the new text fits, for tables that are aligned.
func (t *tableEditor) write(line, column int, source string) {
	pieces := splitRow(t.doc.line(line))
	for len(pieces)-2 <= column {
		pieces = slices.Insert(pieces, len(pieces)-1, " ")
	}
	padding := len([]rune(pieces[column+1])) - len([]rune(source)) - 1
	pieces[column+1] = " " + source + strings.Repeat(" ", max(padding, 1))
	t.doc.setLine(line, strings.Join(pieces, "|"))
}

// splitRow returns what is before a row's first bar, its cells, and what is after its last.
func splitRow(line string) (pieces []string) {
	start := 0
	for i := range len(line) {
		if line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			pieces, start = append(pieces, line[start:i]), i+1
		}
	}
	if pieces = append(pieces, line[start:]); strings.TrimSpace(pieces[0]) != "" {
		pieces = slices.Insert(pieces, 0, "")
	}
	if strings.TrimSpace(pieces[len(pieces)-1]) != "" {
		pieces = append(pieces, "")
	}
	return pieces
}

func formatHeader(columns ...string) string {
	return formatRow(columns...) + strings.Repeat("|---", len(columns)) + "|\n"
}

func formatRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
