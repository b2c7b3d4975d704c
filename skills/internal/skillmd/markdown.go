package skillmd

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// CommonMark takes quadratic time on some input, so it sees a bounded part of a body.
const (
	maxMarkdown = 256 << 10
	maxLine     = 2 << 10
	maxLines    = 10_000
	maxBrackets = 4000
	maxNesting  = 40 // characters of quote and list markers that start a line
)

// markdown knows blocks, code and links, and spends no time on emphasis.
var markdown = parser.NewParser(
	parser.WithBlockParsers(parser.DefaultBlockParsers()...),
	parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
	),
)

// outline parses the body. Positions in the tree count from the body's start.
func (d *Document) outline() ast.Node {
	end := min(len(d.text), d.body+maxMarkdown)
	source := []byte(d.text[d.body:end])
	lines, brackets := 0, 0
	for at, line := range d.lines(d.body, end) {
		seen := maxLine
		if len(line)-len(strings.TrimLeft(line, ">-+*.)0123456789 \t")) > maxNesting && strings.Trim(line, "-* \t") != "" {
			seen = maxNesting
		}
		for i := seen; i < len(line); i++ {
			source[at-d.body+i] = 'x'
		}
		if lines, brackets = lines+1, brackets+strings.Count(line, "["); lines == maxLines || brackets > maxBrackets {
			source = source[:at-d.body+len(line)]
			break
		}
	}
	return markdown.Parse(text.NewReader(source))
}

// opening returns the first # heading and the paragraph after it or, with no
// such heading, the first paragraph.
func (d *Document) opening() (heading, paragraph string) {
	first := d.outline().FirstChild()
	for node := first; node != nil; node = node.NextSibling() {
		if h, ok := node.(*ast.Heading); ok && h.Level == 1 && h.Lines().Len() > 0 {
			line := h.Lines().At(0)
			heading, first = d.text[d.body+line.Start:d.body+line.Stop], node
			break
		}
	}
	for node := first; node != nil && paragraph == ""; node = node.NextSibling() {
		if kind := node.Kind(); node.Pos() >= 0 && (kind == ast.KindParagraph || kind == ast.KindBlockquote || kind == ast.KindList) {
			paragraph = d.paragraph(node)
		}
	}
	return strings.Clone(OneLine(heading)), strings.Clone(paragraph)
}

// paragraph returns a block as it was typed, up to its first blank line.
func (d *Document) paragraph(block ast.Node) string {
	start, end := d.lineAt(min(len(d.text), d.body+block.Pos())).Start, len(d.text)
	if next := block.NextSibling(); next != nil && next.Pos() > block.Pos() {
		end = max(start, d.lineAt(min(end, d.body+next.Pos())).Start)
	}
	var lines []string
	for _, line := range d.lines(start, end) {
		if line = strings.TrimLeft(line, "> \t"); line == "" {
			break
		}
		lines = append(lines, line)
	}
	return OneLine(strings.ToValidUTF8(strings.Join(lines, " "), "\ufffd"))
}
