package teamfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

const (
	entryLevel = 3
	// firstSection holds a history's entries until a heading names another.
	firstSection = "learnings"
	// verbatim marks a body that is fenced because it would not read back bare.
	verbatim = "<!-- verbatim -->\n"
)

var (
	datePrefix     = lazy.Regexp(`^\[?(\d{4}-\d\d-\d\d)(?:T[\d:.+-]*\dZ?)?\]?(?:\s*[:—–-]\s*|\s+|$)`)
	decisionPrefix = lazy.Regexp(`(?i)^decision:\s*`)
	sectionName    = lazy.Regexp(`(?i)^(?:\w+ )?(learnings|decisions|context)$`)
	field          = lazy.Regexp(`(?i)^(?:- )?\*\*(by|author|date)(?::\*\*|\*\*:)(.*)`)
	titleOnly      = lazy.Regexp(`^(>.*\n?)*$`)
)

// A part is a heading and the text up to the next, as offsets into the document.
type part struct {
	level     int // 0 before the first heading
	title     string
	body, end int
}

// parseEntries reads a log. section is a history's default, or "" for decisions.
func parseEntries(document, section string) []Entry {
	var entries []Entry
	parts, current := split(document), section
	for i := 0; i < len(parts); i++ {
		p := parts[i]
		e, signed := p.entry(document)
		if name := sectionName().FindStringSubmatch(p.title); name != nil && section != "" && p.level < entryLevel {
			current = strings.ToLower(name[1])
		}
		if signed || p.level >= entryLevel {
			for ; i+1 < len(parts) && parts[i+1].belongsTo(p, document); i++ {
				p.end = parts[i+1].end
			}
			e, _ = p.entry(document)
		} else if titleOnly().MatchString(e.Body) {
			continue
		}
		if p.level == 0 {
			e.Summary, e.Body, _ = strings.Cut(e.Body, "\n")
			e.Summary, e.Body = strings.TrimSpace(e.Summary), strings.TrimSpace(e.Body)
		}
		e.Section = current
		entries = append(entries, e)
	}
	return entries
}

// belongsTo reports whether p is a subheading of parent and no entry of its own.
func (p part) belongsTo(parent part, document string) bool {
	_, signed := p.entry(document)
	return p.level > parent.level && !signed
}

// entry reads p as an entry; signed says that a date, author or title marks it as one.
func (p part) entry(document string) (e Entry, signed bool) {
	title := p.title
	if m := datePrefix().FindStringSubmatch(title); m != nil {
		e.Date, title = m[1], title[len(m[0]):]
	}
	if p.level < entryLevel {
		title = decisionPrefix().ReplaceAllString(title, "")
	}
	e.Summary = unescape(title)

	// Fields stand among the bold lines that open the body.
	var kept strings.Builder
	rest := strings.TrimSpace(document[p.body:p.end])
	for strings.HasPrefix(strings.TrimPrefix(rest, "- "), "**") {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if !e.takeField(line) {
			kept.WriteString(line + "\n")
		}
	}
	e.Body = unfence(strings.TrimSpace(strings.TrimSuffix("\n"+kept.String()+rest, "\n---")))
	return e, title != p.title || e.Date != "" || e.Author != ""
}

// takeField fills e's date or author from line, unless it has one.
func (e *Entry) takeField(line string) bool {
	m := field().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	value := strings.TrimSpace(m[2])
	if !strings.EqualFold(m[1], "date") {
		taken := e.Author == ""
		e.Author = cmp.Or(e.Author, unescape(value))
		return taken
	}
	date := datePrefix().FindStringSubmatch(value)
	if date == nil || e.Date != "" {
		return false
	}
	e.Date = date[1]
	return date[0] == value
}

func unfence(body string) string {
	fenced, ok := strings.CutPrefix(body, verbatim)
	fence, rest, _ := strings.Cut(fenced, "\n")
	if inner, closed := strings.CutSuffix(rest, "\n"+fence); ok && closed {
		return inner
	}
	return body
}

// split cuts a document at its "#" headings. Underlined ones are left alone: in
// a log they are nearly always a rule typed straight under a paragraph.
func split(document string) []part {
	source, parts := []byte(document), []part{{end: len(document)}}
	for n := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); n != nil; n = n.NextSibling() {
		h, ok := n.(*ast.Heading)
		if !ok || source[h.Pos()] != '#' {
			continue
		}
		line, _, _ := bytes.Cut(source[h.Pos():], []byte("\n"))
		parts[len(parts)-1].end = h.Pos()
		parts = append(parts, part{
			level: h.Level, title: strings.TrimSpace(string(h.Lines().Value(source))),
			body: h.Pos() + len(line), end: len(document),
		})
	}
	return parts
}

// formatEntries returns text to put in a section of a log.
func formatEntries(section string, entries []Entry) string {
	var b strings.Builder
	for _, e := range entries {
		if e.Section != section && e.Section != "" {
			b.WriteString("\n## " + strings.ToUpper(e.Section[:1]) + e.Section[1:] + "\n")
		}
		section, e.Section = e.Section, ""
		// Reading it twice over shows whether the body also swallows what follows.
		entry := formatEntry(e)
		if !slices.Equal(parseEntries(entry+entry, ""), []Entry{e, e}) {
			e.Body = verbatim + strings.TrimSpace(markdown.Fence("", e.Body))
			entry = formatEntry(e)
		}
		b.WriteString(entry)
	}
	return b.String()
}

func formatEntry(e Entry) string {
	title := escape(e.Summary)
	if e.Date != "" {
		title = e.Date + ": " + title
	} else if datePrefix().MatchString(title) {
		title = strings.Replace(title, "-", `\-`, 1)
	}
	entry := "\n### " + title + "\n"
	if e.Author != "" {
		entry += "**By:** " + escape(e.Author) + "\n"
	}
	if e.Body != "" {
		entry += "\n" + e.Body + "\n"
	}
	return entry
}
