package markdown

import (
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// MaxLinkBytes bounds what is between a link's brackets or parentheses.
const MaxLinkBytes = 1000

// A WikiLink is [[target]] or [[target|label]].
type WikiLink struct {
	Span   assist.Span // with the brackets
	Target assist.Span // the page and any #heading, without spaces around
	Label  string
}

// WikiLinkAt reads the link whose brackets start at an offset, in text of any language.
func WikiLinkAt(text string, at int) (WikiLink, bool) {
	rest, found := strings.CutPrefix(text[at:min(len(text), at+MaxLinkBytes)], "[[")
	if !found || strings.HasPrefix(rest, "[") {
		return WikiLink{}, false
	}
	rest, _, _ = strings.Cut(rest, "[[")
	inner, _, closed := strings.Cut(rest, "]]")
	target, label, labelled := strings.Cut(inner, "|")
	if labelled {
		target = strings.TrimSuffix(target, `\`) // In a table the pipe is escaped.
	}
	name, _, _ := strings.Cut(target, "#")
	if !closed || strings.TrimSpace(target) == "" || strings.ContainsAny(inner, "\r\n") || strings.Count(name, "[") != strings.Count(name, "]") {
		return WikiLink{}, false
	}
	start := at + len("[[") + len(target) - len(strings.TrimLeft(target, " \t"))
	return WikiLink{
		Span:   assist.Span{Start: at, End: at + len(inner) + len("[[]]")},
		Target: assist.Span{Start: start, End: start + len(strings.Trim(target, " \t"))},
		Label:  strings.TrimSpace(label),
	}, true
}

// A scanner fills an outline, in one pass.
type scanner struct {
	*Outline
	text string
	at   int // A %% comment can take this past the end of a block.
	// absent holds, for each closer, the offset up to which a search has failed.
	absent map[string]int
	// lastTicks holds where each length of backtick run last starts before ticksEnd.
	lastTicks map[int]int
	ticksEnd  int
}

// inline finds the links in a block.
func (s *scanner) inline(block assist.Span) {
	var labels []int // the brackets that are open
	for s.at = max(s.at, block.Start); s.at < block.End; {
		n := strings.IndexAny(s.text[s.at:block.End], "\\`<%$[]{")
		if n < 0 {
			return
		}
		s.at += n
		start, rest := s.at, s.text[s.at:block.End]
		switch {
		case rest[0] == '\\':
			s.at = min(s.at+2, block.End)
		case rest[0] == '`':
			s.codeSpan(block.End)
		case strings.HasPrefix(rest, "<!--") && s.skip("<!", "-->", block.End),
			strings.HasPrefix(rest, "{/*") && s.skip("{/*", "*/}", s.commentLimit(block)),
			strings.HasPrefix(rest, "%%") && s.skip("%%", "%%", s.commentLimit(block)):
			s.comments = append(s.comments, assist.Span{Start: start, End: s.at})
		case rest[0] == '<' || rest[0] == '{':
			s.attributes(rest)
		case strings.HasPrefix(rest, "$$") && s.skip("$$", "$$", block.End):
		case rest[0] == '$':
			s.at += max(1, mathLength(rest))
		case strings.HasPrefix(rest, "[[") && s.wikiLink(block.End):
		case rest[0] == '[':
			labels = append(labels, start)
			s.at++
		case rest[0] == ']' && len(labels) > 0:
			s.link(labels[len(labels)-1], block.End)
			labels = labels[:len(labels)-1]
		default:
			s.at++
		}
	}
}

// commentLimit returns how far a %% comment that starts here can reach. Only one
// that starts a line can leave its block: elsewhere, an odd %% is likely a percent sign.
func (s *scanner) commentLimit(block assist.Span) int {
	if s.at == block.Start || s.text[s.at-1] == '\n' {
		return len(s.text)
	}
	return block.End
}

// skip moves past a closer, if there is one before end.
func (s *scanner) skip(opener, closer string, end int) bool {
	if s.absent[closer] >= end {
		return false
	}
	n := strings.Index(s.text[s.at+len(opener):end], closer)
	if n < 0 {
		s.absent[closer] = end
		return false
	}
	s.at += len(opener) + n + len(closer)
	return true
}

func (s *scanner) codeSpan(end int) {
	start, length := s.ticks(s.at, end)
	s.at += length
	if s.ticksEnd == end && s.lastTicks[length] < s.at {
		return
	}
	seen := map[int]int{}
	for at, n := s.ticks(s.at, end); n > 0; at, n = s.ticks(at+n, end) {
		if seen[n] = at; n == length {
			s.at = at + n
			s.verbatim = append(s.verbatim, assist.Span{Start: start, End: s.at})
			return
		}
	}
	s.lastTicks, s.ticksEnd = seen, end
}

// ticks finds the next run of backticks.
func (s *scanner) ticks(from, end int) (start, length int) {
	n := strings.IndexByte(s.text[from:end], '`')
	if n < 0 {
		return end, 0
	}
	run := s.text[from+n : end]
	return from + n, len(run) - len(strings.TrimLeft(run, "`"))
}

// mathLength measures the $math$ that text starts with, if it does. Prices are not math.
func mathLength(text string) int {
	n := 1 + strings.IndexAny(text[1:], "$`\n")
	if n < 2 || text[n] != '$' || text[1] == ' ' || text[n-1] == ' ' || n+1 < len(text) && '0' <= text[n+1] && text[n+1] <= '9' {
		return 0
	}
	return n + 1
}

func (s *scanner) wikiLink(end int) bool {
	s.Brackets = append(s.Brackets, s.at)
	link, ok := WikiLinkAt(s.text[:end], s.at)
	// A citation such as [[1]](https://example.com) is an ordinary link.
	if !ok || destinationAt(s.text[link.Span.End:end]) != nil {
		return false
	}
	s.WikiLinks, s.at = append(s.WikiLinks, link), link.Span.End
	return true
}

var (
	destination = lazy.Regexp(`^\(\s*(?:<([^<>\n]*)>|((?:[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*\))*\))*))(?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?\s*\)`)
	tagID       = lazy.Regexp(`^<[A-Za-z][^<>]*?\s(?i:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>{]+))`)
	tagAddress  = lazy.Regexp(`^<(?i:a|img|source|video|audio)\s(?:[^<>]*?\s)?(?i:href|src)\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)')`)
	attributeID = lazy.Regexp(`^\{:?\s*(?:[^{}#]*\s)?(?:#|id=["']?)([^\s{}"']+)[^{}]*\}`)
)

func destinationAt(text string) []int {
	if text = text[:min(len(text), MaxLinkBytes)]; !strings.HasPrefix(text, "(") {
		return nil
	}
	end := strings.IndexByte(text, ')')
	switch {
	case end < 0:
		return nil
	case !strings.ContainsAny(text[1:end], " \t\r\n\f(<\\"): // Most are this simple.
		return []int{0, end + 1, -1, -1, 1, end}
	}
	return destination().FindStringSubmatchIndex(text)
}

// LinkAt reads the link whose label closes at an offset, in text of any language.
func LinkAt(text string, at int) (Link, bool) {
	from := max(0, at-MaxLinkBytes)
	opened := from + strings.LastIndexAny(text[from:at], "[\n")
	if opened < from || text[opened] != '[' {
		return Link{}, false
	}
	return inlineLink(text, opened, at)
}

func inlineLink(text string, opened, closed int) (Link, bool) {
	at := closed + 1
	match := destinationAt(text[at:])
	if match == nil {
		return Link{}, false
	}
	return Link{
		Span: assist.Span{Start: opened, End: at + match[1]}, Label: assist.Span{Start: opened + 1, End: closed},
		Destination: assist.Span{Start: at + max(match[2], match[4]), End: at + max(match[3], match[5])},
	}, true
}

// link reads what follows the bracket that closes a label.
func (s *scanner) link(opened, end int) {
	if link, ok := inlineLink(s.text[:end], opened, s.at); ok {
		s.Links, s.at = append(s.Links, link), link.Span.End
		return
	}
	label := assist.Span{Start: opened + 1, End: s.at}
	s.at++
	if rest, found := strings.CutPrefix(s.text[s.at:min(end, s.at+MaxLinkBytes)], "["); found {
		if n := strings.IndexAny(rest, "[]"); n >= 0 && rest[n] == ']' && !strings.HasPrefix(rest[n:], "](") && rest[0] != '^' {
			if n > 0 {
				label = assist.Span{Start: s.at + 1, End: s.at + 1 + n}
			}
			s.at += n + len("[]")
		}
	}
	if label.End-label.Start <= MaxLinkBytes {
		s.References = append(s.References, Reference{assist.Span{Start: opened, End: s.at}, label})
	}
}

// attributes notes any id and address in the tag or list of attributes that text starts with.
func (s *scanner) attributes(text string) {
	text = text[:min(len(text), MaxLinkBytes)]
	if next := strings.IndexByte(text[1:], text[0]); next >= 0 {
		text = text[:1+next]
	}
	if strings.ContainsAny(text, "=#") {
		pattern := tagID
		if text[0] == '{' {
			pattern = attributeID
		}
		if match := pattern().FindStringSubmatch(text); match != nil {
			s.Anchors = append(s.Anchors, Anchor{strings.Join(match[1:], ""), s.at})
		}
		if match := tagAddress().FindStringSubmatchIndex(text); match != nil {
			s.Tags = append(s.Tags, Link{
				Span:        assist.Span{Start: s.at, End: s.at + match[1]},
				Destination: assist.Span{Start: s.at + max(match[2], match[4]), End: s.at + max(match[3], match[5])},
			})
		}
	}
	s.at++
}
