package document

import (
	"slices"
	"strings"
	"unicode/utf8"

	"squadls/internal/assist"

	"github.com/aymanbagabas/go-udiff"
)

// An Edit replaces a span with new text.
type Edit struct {
	assist.Span
	New string
}

func (e Edit) growth() int { return len(e.New) - (e.End - e.Start) }

// Diff returns small edits, in order, that turn before into after. None splits
// a character or a CRLF, so each has an LSP range.
func Diff(before, after string) []Edit {
	// Neovim has no line after the final line break, and text inserted there
	// gains a blank line. Inserting before that break suits every editor.
	if end := finalBreak(before); end == finalBreak(after) {
		before, after = strings.TrimSuffix(before, end), strings.TrimSuffix(after, end)
	}
	var edits []Edit
	for _, hunk := range udiff.Lines(before, after) {
		edits = append(edits, narrow(before[hunk.Start:hunk.End], hunk.New, hunk.Start))
	}
	return edits
}

// Follow returns where the text in span is after edits, which are in order and
// relative to one text. The span is empty if all its text was deleted.
func Follow(span assist.Span, edits []Edit) assist.Span {
	for _, edit := range slices.Backward(edits) {
		switch {
		case edit.End <= span.Start:
			span = assist.Span{Start: span.Start + edit.growth(), End: span.End + edit.growth()}
		case edit.Start < span.End:
			span = assist.Span{Start: min(span.Start, edit.Start), End: max(span.End, edit.End) + edit.growth()}
		}
	}
	return span
}

// Refine splits an edit of t into the parts that change something. Editors
// report a reload or a formatter's run as one replacement of everything.
func (t Text) Refine(edit Edit) []Edit {
	parts := Diff(t.Slice(edit.Span), edit.New)
	for i := range parts {
		parts[i].Start += edit.Start
		parts[i].End += edit.Start
	}
	return parts
}

// narrow replaces old, which lies at offset, leaving out what both texts start and end with.
func narrow(old, replacement string, offset int) Edit {
	head := 0
	for head < min(len(old), len(replacement)) && old[head] == replacement[head] {
		head++
	}
	for head > 0 && (splits(old, head) || splits(replacement, head)) {
		head--
	}
	old, replacement = old[head:], replacement[head:]

	tail := 0
	for tail < min(len(old), len(replacement)) && old[len(old)-tail-1] == replacement[len(replacement)-tail-1] {
		tail++
	}
	for tail > 0 && (splits(old, len(old)-tail) || splits(replacement, len(replacement)-tail)) {
		tail--
	}
	start := offset + head
	return Edit{assist.Span{Start: start, End: start + len(old) - tail}, replacement[:len(replacement)-tail]}
}

func splits(text string, i int) bool {
	return i < len(text) && !utf8.RuneStart(text[i]) || insideCRLF(text, i)
}

func finalBreak(text string) string {
	for _, end := range []string{"\r\n", "\n"} {
		if strings.HasSuffix(text, end) {
			return end
		}
	}
	return ""
}
