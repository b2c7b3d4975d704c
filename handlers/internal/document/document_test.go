package document

import (
	"strings"
	"testing"

	"squadls/internal/assist"

	"go.lsp.dev/protocol"
)

const utf8Units, utf16Units = protocol.PositionEncodingKindUTF8, protocol.PositionEncodingKindUTF16

func TestPositionsThatDoNotExist(t *testing.T) {
	tests := []struct {
		name            string
		encoding        protocol.PositionEncodingKind
		line, character uint32
		before          string
	}{
		{"half a surrogate pair", utf16Units, 0, 2, "a"},
		{"inside a character's bytes", utf8Units, 0, 3, "a"},
		{"past the end of a CRLF line", utf16Units, 0, 99, "a😀"},
		{"past the end of a CR line", utf8Units, 1, 1 << 31, "a😀\r\nb"},
		{"past the last line", utf16Units, 1 << 31, 0, "a😀\r\nb\rc"},
	}
	for _, test := range tests {
		text := New("a😀\r\nb\rc", test.encoding)
		span := text.Span(protocol.Range{End: protocol.Position{Line: test.line, Character: test.character}})
		if got := text.Slice(span); got != test.before {
			t.Errorf("%s: lies after %q, want %q", test.name, got, test.before)
		}
	}
}

func TestFollow(t *testing.T) {
	const before = "a\n[bb\ncc]\nd\n"
	for name, after := range map[string]string{
		"lines above":  "x\ny\na\n[bb\ncc]\nd\n",
		"lines below":  "a\n[bb\ncc]\nx\nd\n",
		"on each side": "a\nx[bb\ncc]\nd\ny\n",
		"inside":       "a\n[bb\nx\ncc]\nd\n",
		"above gone":   "[bb\ncc]\nd\n",
		"deleted":      "a\n[]d\n",
	} {
		unmark := strings.NewReplacer("[", "", "]", "").Replace
		span := func(marked string) assist.Span {
			return assist.Span{Start: strings.Index(marked, "["), End: strings.Index(marked, "]") - 1}
		}
		if got := Follow(span(before), Diff(unmark(before), unmark(after))); got != span(after) {
			t.Errorf("%s: got %v, want %v", name, got, span(after))
		}
	}
}

func TestDiffTouchesOnlyWhatChanged(t *testing.T) {
	edits := Diff("one é\r\ntwo\r\nthree\r\n", "one è\r\ntwo\r\nthree\r\nfour\r\n")
	if len(edits) != 2 || edits[0] != (Edit{assist.Span{Start: 4, End: 6}, "è"}) || edits[1] != (Edit{assist.Span{Start: 18, End: 18}, "\r\nfour"}) {
		t.Errorf("got %+v", edits)
	}
}

func BenchmarkKeystrokeIn10000Lines(b *testing.B) {
	text := New(strings.Repeat("\tresult, err := fetch(ctx, \"héllo\") // and so on\n", 10_000), utf16Units)
	at := protocol.Position{Line: 5000, Character: 30}
	for b.Loop() {
		text.Apply(Edit{text.Span(protocol.Range{Start: at, End: at}), "x"})
	}
}
