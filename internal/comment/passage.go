package comment

import (
	"strings"
	"time"

	"squadls/internal/assist"
)

// A passage is a stretch of text that can be lexed with no knowledge of what is before it.
type passage struct {
	assist.Span
	enclosed bool // its end may lie in a string or a block that ends further on
}

// passages returns the stretches to lex, in order and apart, that hold the
// sorted offsets. Each starts where no string or comment seems to be open.
func (s Source) passages(offsets []int, deadline time.Time) []passage {
	var found []passage
	quotes := quoteCount{text: s.Text}
	for _, offset := range offsets {
		if offset >= len(s.Text) || time.Now().After(deadline) {
			break
		}
		floor := max(0, offset-reach)
		start := s.paragraphStart(floor, offset)
		for start > floor && (len(found) == 0 || start >= found[len(found)-1].End) {
			opener := min(quotes.opener(floor, start), s.blockOpener(floor, start))
			if opener == start {
				break
			}
			start = s.paragraphStart(floor, opener)
		}
		for len(found) > 0 && start < found[len(found)-1].End {
			start, found = min(start, found[len(found)-1].Start), found[:len(found)-1]
		}
		from := max(start, floor)
		enclosed := min(quotes.opener(floor, offset), s.blockOpener(from, offset)) < offset || mayOpenText(s.Text[from:offset])
		found = append(found, passage{assist.Span{Start: start, End: offset + 1}, enclosed})
	}
	return found
}

// mayOpenText reports whether code may hold the start of a here-document or a single-quoted string.
func mayOpenText(code string) bool {
	return strings.Contains(code, "<<") || strings.Count(code, "'")%2 != 0
}

// paragraphStart returns the start of the lines that lead up to offset with no
// blank one between, or of the last few if they are many.
func (s Source) paragraphStart(floor, offset int) int {
	const enough = 1 << 10
	near := Source{Text: s.Text[floor:offset]}
	start := near.lineStart(len(near.Text))
	for start > 0 && len(near.Text)-start < enough {
		previous := near.lineStart(len(strings.TrimSuffix(near.Text[:start-1], "\r")))
		if strings.Trim(near.Text[previous:start], space) == "" {
			break
		}
		start = previous
	}
	return floor + start
}

// enclosures can hold blank lines, and change what the text inside them means.
var enclosures = []delimiters{
	{"/*", "*/"}, {"<!--", "-->"}, {"[[", "]]"}, {"[=[", "]=]"}, {"[==[", "]==]"}, {"(*", "*)"}, {"{-", "-}"},
	{"{#", "#}"}, {"<#", "#>"}, {"#|", "|#"}, {"#=", "=#"}, {"=begin", "=end"}, {"\n=head", "\n=cut"},
	{"<script", "</script"}, {"<style", "</style"}, {"#if 0", "#endif"},
}

// blockOpener returns where the first enclosure starts that may be open at
// offset, or else offset.
func (s Source) blockOpener(floor, offset int) int {
	first := offset
	text := s.Text[floor:offset]
	for _, block := range enclosures {
		if !strings.Contains(text, block.open) { // far quicker than LastIndex
			continue
		}
		at := floor + strings.LastIndex(text, block.open)
		ahead := s.Text[offset:min(len(s.Text), offset+reach)]
		if !strings.Contains(s.Text[at:offset], block.close) && strings.Contains(ahead, block.close) {
			first = min(first, at)
		}
	}
	return first
}

var quoteMarks = [...]string{`"""`, `'''`, "`", `"`}

// A quoteCount knows which quote marks have come an odd number of times before
// a place in the text. It counts only what lies between one place and the next.
type quoteCount struct {
	text string
	at   int
	odd  [len(quoteMarks)]bool
}

// opener returns where the first string starts that may be open at offset, or else offset.
func (q *quoteCount) opener(floor, offset int) int {
	between := q.text[min(q.at, offset):max(q.at, offset)]
	q.at = offset
	first := offset
	for i, mark := range quoteMarks {
		count := strings.Count(between, mark)
		if len(mark) == 1 && count > 0 {
			count -= strings.Count(between, `\`+mark) - strings.Count(between, `\\`+mark) + strings.Count(between, "'"+mark+"'")
		}
		q.odd[i] = q.odd[i] != (count%2 != 0)
		if !q.odd[i] {
			continue
		}
		if at := strings.LastIndex(q.text[floor:offset], mark); at >= 0 {
			first = min(first, floor+at)
		}
	}
	return first
}
