package markdown

import (
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gtext "github.com/yuin/goldmark/text"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// An Outline is where things are in a Markdown text. Each list is in order, and
// has nothing from code, comments or math, and from frontmatter only quoted links.
type Outline struct {
	Body       int // where the frontmatter ends
	Headings   []Heading
	Blocks     []Block
	WikiLinks  []WikiLink
	Links      []Link
	Tags       []Link // HTML tags, up to the end of their href or src
	References []Reference
	Anchors    []Anchor
	Brackets   []int // each "[[", closed or not

	verbatim []assist.Span // code
	comments []assist.Span
}

// A Heading starts a section.
type Heading struct {
	Level int
	Text  string      // without markup
	ID    string      // from a trailing {#id}, or the like
	Span  assist.Span // of its words
	Lines assist.Span // of its whole lines
}

// A Block is a passage that ends with ^ID.
type Block struct {
	ID   string
	Span assist.Span
}

// A Link is [label](destination), an image, or the definition [label]: destination.
type Link struct {
	Span, Label  assist.Span
	Destination  assist.Span // without angle brackets
	IsDefinition bool
}

// A Reference is [text][label], [label][] or [label]. It is a link if the label has a definition.
type Reference struct{ Span, Label assist.Span }

// An Anchor is a place that an HTML tag or a list of attributes, {#id}, gives a name.
type Anchor struct {
	ID string
	At int
}

// IsProse reports whether an offset is outside code and comments.
func (o *Outline) IsProse(offset int) bool {
	holds := func(spans []assist.Span) bool {
		i := sort.Search(len(spans), func(i int) bool { return spans[i].End > offset })
		return i < len(spans) && spans[i].Start <= offset
	}
	return offset >= o.Body && !holds(o.verbatim) && !holds(o.comments)
}

// blockParser leaves out goldmark's inline parsers and link definitions, which
// take quadratic time on hostile text and know nothing of wiki syntax.
var blockParser = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))

// Parse outlines a text, in time proportional to its length.
func Parse(text string) *Outline { return parse(text, nestContainers) }

// ParseMDX is [Parse] for MDX, in which indentation makes no code, and tags hold Markdown.
func ParseMDX(text string) *Outline { return parse(text, flatten) }

func parse(text string, adapt func(source []byte)) *Outline {
	s := scanner{text: text, Outline: &Outline{}, absent: map[string]int{}}
	_, s.Body = frontmatter(text)
	s.properties()
	source := []byte(text[s.Body:])
	adapt(source)
	root := blockParser.Parse(gtext.NewReader(shallow(source)))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Type() == ast.TypeBlock && node.Lines().Len() > 0 {
			s.block(node)
		}
		return ast.WalkContinue, nil
	})
	return s.Outline
}

// properties finds the links in frontmatter, which Obsidian writes as whole quoted values.
func (s *scanner) properties() {
	for _, match := range quotedBrackets().FindAllStringIndex(s.text[:s.Body], -1) {
		s.at = match[0] + len(`"`)
		s.wikiLink(s.Body)
	}
}

func (s *scanner) block(node ast.Node) {
	lines := node.Lines()
	span := assist.Span{Start: s.Body + lines.At(0).Start, End: s.Body + lines.At(lines.Len()-1).Stop}
	switch node := node.(type) {
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		s.verbatim = append(s.verbatim, span)
	case *ast.HTMLBlock:
		if node.HasClosure() {
			span.End = s.Body + node.ClosureLine.Stop
		}
		if node.HTMLBlockType != ast.HTMLBlockType1 { // script, style or pre
			s.inline(span)
		}
	case *ast.Heading:
		if span.Start >= s.at {
			s.heading(node.Level, span)
		}
		s.inline(span)
	default:
		s.paragraph(lines, span)
	}
}

var (
	quotedBrackets = lazy.Regexp(`["']\[\[`)
	headingID      = lazy.Regexp(`\s*(?:\\?\{(?::|/\*)?\s*(?:[^{}#]*\s)?#([^\s{}*]+)[^{}]*\}|<!--\s*#(\S+)\s*-->|\s\{:?\s*(?:\.|[\w-]+=)[^{}]*\})$`)
	blockID        = lazy.Regexp(`(?:^|[\s\p{Zs}\]])\^([A-Za-z0-9-]+)\s*$`)
	definition     = lazy.Regexp(`^\[([^\[\]^][^\[\]]*)\]:\s*(?:<([^<>]*)>|(\S+))(?:[ \t]+["'(].*["')])?\s*$`)
)

func (s *scanner) heading(level int, span assist.Span) {
	h := Heading{Level: level, Span: span, Lines: assist.Span{Start: s.lineStart(span.Start), End: s.lineEnd(span.End)}}
	if isUnderlined := !strings.Contains(s.text[h.Lines.Start:span.Start], "#"); isUnderlined {
		h.Lines.End = s.lineEnd(h.Lines.End)
	}
	words := s.text[span.Start:span.End]
	if strings.HasSuffix(words, "}") || strings.HasSuffix(words, "-->") {
		if match := headingID().FindStringSubmatch(words); match != nil {
			words, h.ID = strings.TrimSuffix(words, match[0]), match[1]+match[2]
			h.Span.End -= len(match[0])
		}
	}
	h.Text = plain(words)
	s.Headings = append(s.Headings, h)
}

func (s *scanner) paragraph(lines *gtext.Segments, span assist.Span) {
	for i := 0; i < lines.Len(); i++ {
		start, end := s.Body+lines.At(i).Start, s.Body+lines.At(i).Stop
		if start <= span.Start && i+1 < lines.Len() && strings.HasSuffix(strings.TrimSpace(s.text[start:end]), "]:") {
			i++ // The destination is on the next line.
			end = s.Body + lines.At(i).Stop
		}
		if start >= s.at && start <= span.Start && s.definition(start, end) {
			span.Start = min(end, span.End)
			if i+1 < lines.Len() {
				span.Start = s.Body + lines.At(i+1).Start
			}
		} else if line := s.text[start:end]; start >= s.at && strings.Contains(line, "^") {
			s.blockID(line, assist.Span{Start: span.Start, End: end})
		}
	}
	s.inline(span)
}

func (s *scanner) definition(start, end int) bool {
	if line := s.text[start:end]; !strings.HasPrefix(line, "[") || !strings.Contains(line, "]:") {
		return false
	}
	match := definition().FindStringSubmatchIndex(s.text[start:end])
	if match == nil {
		return false
	}
	s.Links = append(s.Links, Link{
		Span:         assist.Span{Start: start, End: start + len(strings.TrimRight(s.text[start:end], " \t\r\n"))},
		Label:        assist.Span{Start: start + match[2], End: start + match[3]},
		Destination:  assist.Span{Start: start + max(match[4], match[6]), End: start + max(match[5], match[7])},
		IsDefinition: true,
	})
	return true
}

func (s *scanner) blockID(line string, span assist.Span) {
	match := blockID().FindStringSubmatch(line)
	if match == nil {
		return
	}
	// On its own, an id names the list, quote or table above it.
	if span.End-span.Start == len(match[0]) {
		from := max(s.Body, span.Start-MaxPreviewBytes)
		above := strings.TrimRight(s.text[from:span.Start], " \t\r\n")
		span.Start = from
		if blank := max(strings.LastIndex(above, "\n\n"), strings.LastIndex(above, "\n\r\n")); blank >= 0 {
			span.Start = s.lineEnd(from + blank + 1)
		}
	}
	s.Blocks = append(s.Blocks, Block{match[1], span})
}

func (s *scanner) lineStart(at int) int {
	return max(s.Body, strings.LastIndexByte(s.text[:at], '\n')+1)
}

// lineEnd returns the offset after the next line break.
func (s *scanner) lineEnd(at int) int {
	if n := strings.IndexByte(s.text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(s.text)
}
