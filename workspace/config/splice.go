package config

import (
	"slices"
	"strings"
)

// set returns the text with the key at path given a value. Nothing else changes.
func (d *document) set(path []string, value any) string {
	e, _ := d.find(path)
	if e == nil {
		return d.with(path, literal(value))
	}
	written := literal(value)
	if strings.Contains(d.text[e.value.Start:e.value.End], "\n") && aList.holds(value) {
		// A list of many lines stays one, and keeps its comments.
		lines := slices.Clone(e.comments)
		for _, item := range itemsOf(value) {
			lines = append(lines, literal(item)+",")
		}
		indent := d.indentOf(e)
		written = strings.Join(slices.Insert(lines, 0, "["), d.newline()+indent+"  ") + d.newline() + indent + "]"
	}
	return d.text[:e.value.Start] + written + d.text[e.value.End:]
}

// with returns the text with a new key, placed beside the others of its table
// and written as they are.
func (d *document) with(path []string, value string) string {
	table := path[:len(path)-1]
	pair := func(in *entry) string { return dotted(path[len(in.scope()):]...) + " = " + value }

	var inline, sibling, header *entry
	for _, e := range d.entries {
		switch {
		case e.isInline() && hasPrefix(table, e.path):
			inline = e
		case e.isHeader() && slices.Equal(table, e.path):
			header = e
		case !e.isHeader() && !e.table.isInline() && hasPrefix(e.path, table) && hasPrefix(table, e.table.scope()):
			sibling = e
		}
	}
	switch {
	case inline != nil:
		for _, e := range slices.Backward(d.entries) {
			if e.table == inline {
				return d.insert(e.value.End, ", "+pair(inline))
			}
		}
		return d.insert(inline.value.Start+len("{"), " "+pair(inline)+" ")
	case sibling != nil:
		return d.insert(d.lineEnd(sibling.value.End), d.newline()+d.indentOf(sibling)+pair(sibling.table))
	case header != nil:
		return d.insert(d.lineEnd(header.value.End), d.newline()+d.indentOf(header)+pair(header))
	case len(table) > 0:
		return d.appendBlock("[" + dotted(table...) + "]" + d.newline() + pair(&entry{path: table}))
	case len(d.entries) > 0:
		return d.insert(d.aboveComments(d.entries[0]), pair(nil)+d.newline()+d.newline())
	}
	return d.appendBlock(pair(nil))
}

func (d *document) insert(offset int, text string) string {
	return d.text[:offset] + text + d.text[offset:]
}

// appendBlock adds lines at the end, after a blank one.
func (d *document) appendBlock(lines string) string {
	text := d.text
	for len(text) > d.start() && !strings.HasSuffix(text, d.newline()+d.newline()) {
		text += d.newline()
	}
	return text + lines + d.newline()
}

// aboveComments returns where the comment lines that lead up to an entry begin.
func (d *document) aboveComments(e *entry) int {
	offset := d.lineStart(e.span().Start)
	for offset > d.start() {
		above := d.lineStart(offset - 1)
		if !strings.HasPrefix(strings.TrimSpace(d.text[above:offset]), "#") {
			break
		}
		offset = above
	}
	return offset
}

func (d *document) indentOf(e *entry) string {
	line := d.text[d.lineStart(e.span().Start):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
