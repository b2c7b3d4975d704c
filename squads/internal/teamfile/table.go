package teamfile

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

type table struct {
	heading string   // the nearest above, in lower case
	columns []string // in lower case
	rows    [][]cell
	line    int // of the header, from 0
}

// A heading is on the lines from start up to end.
type heading struct {
	text       string
	start, end int
}

type cell struct{ text, source string }

// column returns the index of the first column with one of names, or -1.
func (t table) column(names ...string) int {
	return slices.IndexFunc(t.columns, func(c string) bool { return slices.Contains(names, c) })
}

func (t table) text(row []cell, names ...string) string {
	if i := t.column(names...); i >= 0 {
		return row[i].text
	}
	return ""
}

// parseTables returns a document's first top-level heading and its tables.
func parseTables(document string) (title heading, tables []table) {
	source, above := []byte(document), ""
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	for n := parser.Parse(text.NewReader(source)).FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Heading:
			above = label(n, source)
			if n.Level == 1 && title.text == "" && above != "" {
				title = heading{above, lineAt(document, n.Pos()), lineAt(document, n.Lines().At(n.Lines().Len()-1).Start) + 1}
				if !strings.HasPrefix(document[n.Pos():], "#") {
					title.end++ // It is underlined.
				}
			}
		case *extast.Table:
			t := table{heading: strings.ToLower(above)}
			if first := n.FirstChild().FirstChild(); first != nil && first.Lines().Len() > 0 {
				t.line = lineAt(document, first.Lines().At(0).Start)
			}
			for _, c := range cells(n.FirstChild(), source) {
				t.columns = append(t.columns, strings.ToLower(c.text))
			}
			for row := n.FirstChild().NextSibling(); row != nil; row = row.NextSibling() {
				t.rows = append(t.rows, cells(row, source))
			}
			tables = append(tables, t)
		}
	}
	return title, tables
}

func cells(row ast.Node, source []byte) []cell {
	var all []cell
	for c := row.FirstChild(); c != nil; c = c.NextSibling() {
		all = append(all, cell{label(c, source), string(c.Lines().Value(source))})
	}
	return all
}
