package builtin

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEdit(t *testing.T) {
	for _, c := range []struct {
		name, content, old, new string
		all                     bool
		want, wantErr           string
	}{
		{name: "CRLF and BOM", content: bom + "a\r\nb\r\nc\r\n", old: "a\nb", new: "x\ny\nz", want: bom + "x\r\ny\r\nz\r\nc\r\n"},
		{name: "mixed endings", content: "a\nb\r\nc\r\nd\r\n", old: "a\nb\nc", new: "a\nB\nc", want: "a\nB\r\nc\r\nd\r\n"},
		{name: "no final newline", content: "a\r\nb", old: "b\n", new: "c\n", want: "a\r\nc"},
		{name: "final newline asked for", content: "a", old: "a", new: "a\n", want: "a\n"},
		{name: "Latin-1", content: "caf\xe9\nb\n", old: "b", new: "c", want: "caf\xe9\nc\n"},
		{name: "all", content: "a\r\na\r\n", old: "a", new: "aa", all: true, want: "aa\r\naa\r\n"},
		{name: "several", content: "a\nb\na\n", old: "a", wantErr: "lines 1, 3."},
		{name: "several from a line's end", content: "\na\nb\na\n", old: "\na", wantErr: "lines 1, 3."},
		{name: "overlapping", content: "aaa", old: "aa", wantErr: "more than once"},
		{name: "near miss", content: "package p\nif x {\n\treturn total\n}\n", old: "if x {\n    return totals\n", wantErr: "line 2:\nif x {\n\treturn total"},
		{name: "spaces for tabs", content: "if x {\r\n\treturn 12\r\n}\r\n", old: "if x {\n    return 12\n", new: "if x {\n    return 13\n", want: "if x {\r\n\treturn 13\r\n}\r\n"},
		{name: "joined lines", content: "if x {\n\ty()\n}\n", old: "if x { y() }", new: "if x && z { y() }", want: "if x && z {\n\ty()\n}\n"},
		{name: "joined lines that change", content: "a\n\tb\n", old: "a b", new: "c d", wantErr: "not in the file"},
		{name: "other spacing, and a new line", content: "a\n\tb\n", old: "a\n  b", new: "a\n  b\n  c", wantErr: "not in the file"},
		{name: "other spacing, and an indent", content: "a\n\tb\n", old: "a\n  b", new: "a\n    b", wantErr: "not in the file"},
		{name: "other spacing, twice", content: "a\tb\na  b\n", old: "a b", new: "a c", wantErr: "not in the file"},
		{name: "near miss of what changes", content: "setLimit(a, 10)\nlimit = max(a, 25)\n", old: "setLimit(a, 25)", new: "setLimit(a, 30)", wantErr: "line 2:\nlimit"},
		{name: "curly quotes", content: "a\nsay “it’s”\n", old: `say "it's"`, wantErr: `has ’ (U+2019), “ (U+201C), ” (U+201D) where yours has " (U+0022), ' (U+0027). Copy it exactly from line 2:` + "\nsay “it’s”"},
		{name: "no-break space", content: "10\u00a0kg\n", old: "10 kg", wantErr: "a special space (U+00A0) where yours has spaces"},
		{name: "zero width", content: "a\u200bb\n", old: "ab", wantErr: "has an invisible character (U+200B) that yours lacks"},
		{name: "accent apart", content: "cafe\u0301 x\n", old: "café x", wantErr: "a combining mark (U+0301) where yours has é"},
		{name: "indent", content: "a\n\tb\n\tc\n", old: "  b\n  c", wantErr: "has tabs where yours has spaces. Copy it exactly from line 2:\n\tb\n\tc"},
		{name: "space at a line's end", content: "a \nb\n", old: "a\nb", wantErr: "has spaces that yours lacks"},
		{name: "far miss", content: "abc\n", old: "xyz", wantErr: "Read the file again"},
		{name: "empty old", content: "a", new: "b", wantErr: "is empty"},
		{name: "no change", content: "a", old: "a", new: "a", wantErr: "the same"},
		{name: "too large", content: strings.Repeat("a", 1<<16), old: "a", new: strings.Repeat("b", 1<<10), all: true, wantErr: "grow past"},
	} {
		got, _, err := edit(c.content, c.old, c.new, c.all)
		if got != c.want || (err == nil) != (c.wantErr == "") || err != nil && !strings.Contains(err.Error(), c.wantErr) {
			t.Errorf("%s: got %q, %v; want %q, %q", c.name, got, err, c.want, c.wantErr)
		}
	}
}

func TestEditIsTheSameHoweverTheFileWasSaved(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("abéè\n")))
	rapid.Check(t, func(t *rapid.T) {
		old, replacement := text.Draw(t, "old"), text.Draw(t, "new")
		if old == "" || old == replacement {
			t.Skip()
		}
		content := text.Draw(t, "before") + old + text.Draw(t, "after") + "\n"
		start := rapid.SampledFrom([]string{"", bom}).Draw(t, "BOM")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		save := func(text string) string { return start + strings.ReplaceAll(text, "\n", ending) }

		got, _, err := edit(save(content), old, replacement, true)
		if want := save(strings.ReplaceAll(content, old, replacement)); err != nil || got != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}
