package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gtext "github.com/yuin/goldmark/text"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// MaxPreviewBytes is as much as [Preview] shows.
const MaxPreviewBytes = 2000

// Targets says where a page's links lead, as URLs. Either may return "".
type Targets struct {
	LabelFirst    bool // as in a GitHub wiki's [[label|page]]
	OfWikiLink    func(target string) string
	OfDestination func(destination string) string
}

// Preview returns the start of a page's Markdown in a form that cannot run or
// load anything: HTML is text, images are links, and links that lead to
// anything but the web or a local file are only their labels.
func Preview(text string, targets Targets) string {
	text, clipped := Clip(text, MaxPreviewBytes)
	text = "\n" + text // A leading rule is not frontmatter.
	shown := strings.Trim(rewrite(text, targets), "\r\n")
	if !isInert(shown) {
		shown = Fence("", text[1:])
	}
	if clipped {
		shown += "\n\n…"
	}
	return shown
}

// Clip shortens text to at most so many bytes, at the end of a line if one is near.
func Clip(text string, maxBytes int) (start string, clipped bool) {
	if len(text) <= maxBytes {
		return text, false
	}
	text = text[:max(0, maxBytes)]
	if end := strings.LastIndexByte(text, '\n'); end > maxBytes/2 {
		text = text[:end]
	}
	return strings.TrimRight(strings.ToValidUTF8(text, ""), " \r\n"), true
}

// Abridge is [Clip], with "…" after a text that was cut.
func Abridge(text string, maxBytes int) string {
	if start, clipped := Clip(text, maxBytes); clipped {
		return start + "…"
	}
	return text
}

// Text returns words as Markdown that shows just them, on one line.
func Text(words string) string {
	return markup().ReplaceAllString(strings.Join(strings.Fields(words), " "), `\$0`)
}

var (
	markup  = lazy.Regexp("[\\\\`*_\\[\\]<&]")
	opener  = lazy.Regexp(`\\.|<https?://[^\s<>]*>|<|\]\(|\]:`)
	safeURL = lazy.Regexp(`^(?i:https?://|file:///)[^/\\]`)
	inURL   = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60", "|", "%7C")
)

func rewrite(text string, targets Targets) string {
	type piece struct {
		assist.Span
		text string
	}
	var pieces []piece
	cut := func(span assist.Span) string { return text[span.Start:span.End] }
	link := func(span assist.Span, label, url string) {
		if strings.HasSuffix(text[:span.Start], "!") {
			span.Start--
		}
		if safeURL().MatchString(url) {
			label = "[" + cmp.Or(label, "image") + "](" + inURL.Replace(url) + ")"
		}
		pieces = append(pieces, piece{span, label})
	}
	outline := Parse(text)
	for _, span := range outline.verbatim {
		pieces = append(pieces, piece{span, cut(span)})
	}
	for _, span := range outline.comments {
		pieces = append(pieces, piece{span, ""})
	}
	for _, l := range outline.WikiLinks {
		label, target := cmp.Or(l.Label, cut(l.Target)), cut(l.Target)
		if targets.LabelFirst {
			label, target = target, label
		}
		link(l.Span, Text(label), targets.OfWikiLink(target))
	}
	for _, l := range outline.Links {
		label := cut(l.Label)
		if strings.ContainsAny(label, "[<") {
			label = Text(plain(label))
		}
		if l.IsDefinition {
			pieces = append(pieces, piece{l.Span, ""})
		} else {
			link(l.Span, label, targets.OfDestination(cut(l.Destination)))
		}
	}
	slices.SortFunc(pieces, func(a, b piece) int { return a.Start - b.Start })

	var shown strings.Builder
	at := 0
	for _, p := range pieces {
		if p.Start >= at { // or else it is within a label
			shown.WriteString(disarm(text[at:p.Start]) + p.text)
			at = p.End
		}
	}
	return shown.String() + disarm(text[at:])
}

// disarm escapes whatever could start HTML or make a link of prose.
func disarm(prose string) string {
	return opener().ReplaceAllStringFunc(prose, func(found string) string {
		switch found {
		case "<":
			return `\<`
		case "](", "]:":
			return `]\` + found[1:]
		}
		return found
	})
}

// isInert reads Markdown as an editor will, and reports whether all that it can do is show itself.
func isInert(text string) bool {
	source, inert := []byte(text), true
	_ = ast.Walk(wholeParser.Parse(gtext.NewReader(source)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.RawHTML, *ast.HTMLBlock, *ast.Image:
			inert = false
		case *ast.Link:
			inert = inert && safeURL().Match(node.Destination)
		case *ast.AutoLink:
			inert = inert && safeURL().Match(node.URL(source))
		}
		return ast.WalkContinue, nil
	})
	return inert
}
