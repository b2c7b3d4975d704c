package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"github.com/pelletier/go-toml/v2/unstable"

	"squadls/internal/assist"
)

const (
	maxSize = 1 << 20
	// The decoder's work for each key grows with the key's depth and length.
	maxDepth     = 32
	maxKeyLength = 1024
	maxProblems  = 100

	byteOrderMark = "\ufeff"
)

var errTooLarge = errors.New("the file is over the limit of 1 MiB")

// A document is TOML text, which may be broken, and where everything in it is.
type document struct {
	text    string
	entries []*entry       // in order, less the lines that do not parse
	values  map[string]any // nil if there is a flaw
	flaw    *flaw          // the first syntax error
}

type flaw struct {
	span    assist.Span
	message string
}

// An entry is a [header] or a key with its value.
type entry struct {
	path     []string      // from the top; an item of an array is named by its index
	names    []assist.Span // the last parts of path, which are written here
	kind     unstable.Kind // of the header or the value
	value    assist.Span   // for a header, empty and at the end of its name
	comments []string      // inside the value, if that is an array
	table    *entry        // the header or inline table that it is in; nil at the top
}

func (e *entry) isHeader() bool { return e.kind == unstable.Table || e.kind == unstable.ArrayTable }

func (e *entry) isInline() bool { return e != nil && e.kind == unstable.InlineTable }

func (e *entry) span() assist.Span { return assist.Span{Start: e.names[0].Start, End: e.value.End} }

// scope returns the path that the keys in a table start from.
func (e *entry) scope() []string {
	if e == nil {
		return nil
	}
	return e.path
}

// parse uses one library for positions, which the other lacks, and the other for values.
func parse(text string) *document {
	d := &document{text: text}
	if len(text) > maxSize {
		d.flaw = &flaw{message: errTooLarge.Error()}
		return d
	}
	o := outliner{document: d, data: []byte(text), lengths: map[string]int{}}
	for from, tries := d.start(), 0; from < len(text) && tries < maxProblems; tries++ {
		from = o.outline(from)
	}
	if d.flaw != nil {
		return d
	}
	values := map[string]any{}
	// The decoder would leave carriage returns in a command of many lines.
	_, err := toml.Decode(strings.ReplaceAll(text[d.start():], "\r\n", "\n"), &values)
	if err != nil {
		_, err = toml.Decode(text[d.start():], new(map[string]any)) // for its offsets
	}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		d.fail(d.start()+syntax.Position.Start, syntax.Position.Len, strings.TrimSuffix(syntax.Message, "."))
	} else if err != nil {
		d.fail(0, 0, err.Error())
	} else {
		d.values = values
	}
	return d
}

// fail notes a syntax error, on one line, unless there is an earlier one.
func (d *document) fail(start, length int, message string) {
	if d.flaw != nil {
		return
	}
	start = min(max(start, d.start()), len(d.text))
	last := d.lineEnd(d.lineStart(start))
	span := assist.Span{Start: min(start, last), End: min(start+max(length, 0), last)}
	for span.Start > 0 && span.Start < last && !utf8.RuneStart(d.text[span.Start]) {
		span.Start--
	}
	for span.End < last && !utf8.RuneStart(d.text[span.End]) {
		span.End++
	}
	d.flaw = &flaw{span, message}
}

// find returns the first entry that mentions path, and the place of its last name there.
func (d *document) find(path []string) (*entry, assist.Span) {
	for _, e := range d.entries {
		if hasPrefix(e.path, path) {
			return e, e.names[max(0, len(e.names)-1-(len(e.path)-len(path)))]
		}
	}
	return nil, assist.Span{}
}

func (d *document) start() int { return len(d.text) - len(strings.TrimPrefix(d.text, byteOrderMark)) }

func (d *document) lineStart(offset int) int {
	return max(d.start(), strings.LastIndexByte(d.text[:offset], '\n')+1)
}

// lineEnd returns the offset of the line's break, and nextLine the one after that.
func (d *document) lineEnd(offset int) int {
	return offset + len(strings.TrimRight(d.text[offset:d.nextLine(offset)], "\r\n"))
}

func (d *document) nextLine(offset int) int {
	if i := strings.IndexByte(d.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.text)
}

// An outliner finds a document's entries.
type outliner struct {
	*document
	data    []byte
	base    int // where the parser started
	header  *entry
	lengths map[string]int // of the arrays of tables so far
}

// outline reads up to the first line that does not parse, and returns the next line's offset.
func (o *outliner) outline(from int) int {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(o.data[from:])
	o.base = from
	end := -1
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table, unstable.ArrayTable:
			o.header = o.addHeader(node)
			end = o.header.value.End
		case unstable.KeyValue:
			o.addPair(node, o.header)
			fallthrough
		default:
			end = o.spanOf(node).End
		}
	}
	failure, failed := errors.AsType[*unstable.ParserError](parser.Error())
	if !failed {
		return len(o.text)
	}
	o.fail(cap(o.data)-cap(failure.Highlight), len(failure.Highlight), failure.Message)
	if end >= 0 {
		from = o.nextLine(end)
	}
	return o.nextLine(len(o.text) - len(strings.TrimLeft(o.text[from:], " \t\r\n")))
}

func (o *outliner) spanOf(node *unstable.Node) assist.Span {
	start := o.base + int(node.Raw.Offset)
	return assist.Span{Start: start, End: start + int(node.Raw.Length)}
}

func (o *outliner) addHeader(node *unstable.Node) *entry {
	e := &entry{kind: node.Kind}
	for names := node.Key(); names.Next() && o.addName(e, names.Node()); {
		name := dotted(e.path...)
		if names.IsLast() && node.Kind == unstable.ArrayTable {
			o.lengths[name]++
		}
		if length := o.lengths[name]; length > 0 {
			e.path, e.names = item(e.path, length-1), append(e.names, o.spanOf(names.Node()))
		}
	}
	end := e.names[len(e.names)-1].End
	e.value = assist.Span{Start: end, End: end}
	o.entries = append(o.entries, e)
	return e
}

func (o *outliner) addPair(node *unstable.Node, table *entry) {
	e := &entry{path: table.scope(), kind: node.Value().Kind, table: table}
	for names := node.Key(); names.Next(); {
		if !o.addName(e, names.Node()) {
			return
		}
	}
	end := o.spanOf(node).End
	e.value = assist.Span{Start: end - len(strings.TrimLeft(o.text[e.names[len(e.names)-1].End:end], " \t=")), End: end}
	o.entries = append(o.entries, e)
	o.addContents(node.Value(), e)
}

func (o *outliner) addContents(node *unstable.Node, e *entry) {
	index := 0
	for children := node.Children(); children.Next(); {
		switch child := children.Node(); child.Kind {
		case unstable.Comment:
			e.comments = append(e.comments, strings.TrimRight(string(child.Data), "\r"))
			o.addContents(child, e) // The comments that follow are its children.
		case unstable.KeyValue:
			o.addPair(child, e)
		default:
			if nested := (&entry{path: item(e.path, index), kind: child.Kind}); o.fits(nested.path, e.value.Start) {
				nested.value = e.value
				o.addContents(child, nested)
			}
			index++
		}
	}
}

func (o *outliner) addName(e *entry, name *unstable.Node) bool {
	e.path, e.names = below(e.path, string(name.Data)), append(e.names, o.spanOf(name))
	return o.fits(e.path, o.spanOf(name).Start)
}

func (o *outliner) fits(path []string, offset int) bool {
	length := 0
	for _, name := range path {
		length += len(name)
	}
	if len(path) > maxDepth || length > maxKeyLength {
		o.fail(offset, 0, fmt.Sprintf("this is over the limit of %d levels and %d bytes for a key", maxDepth, maxKeyLength))
		return false
	}
	return true
}
