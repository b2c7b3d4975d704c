package change

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func file(data string) Version   { return Version{Regular, []byte(data)} }
func script(data string) Version { return Version{Executable, []byte(data)} }
func link(target string) Version { return Version{Symlink, []byte(target)} }

// words returns a file with a line for each word.
func words(s string) Version { return file(strings.ReplaceAll(s, " ", "\n") + "\n") }

func TestMerge(t *testing.T) {
	check := func(name string, before, after, present, want Version, wantConflicts ...LineRange) {
		t.Helper()
		got, conflicts := Merge(File{"f", before, after}, present)
		if !got.Equal(want) || !slices.Equal(conflicts, wantConflicts) {
			t.Errorf("%s: got mode %d %q %v, want mode %d %q %v", name, got.Mode, got.Data, conflicts, want.Mode, want.Data, wantConflicts)
		}
	}
	abc, none, whole := words("a b c"), Version{}, LineRange{}
	check("adjacent lines", abc, words("a B c"), words("A b C"), words("A B C"))
	check("insertions around", abc, words("a B c"), words("a x b y c"), words("a x B y c"))
	check("insertions at one point", abc, words("a s b c"), words("a u b c"), words("a u s b c"))
	check("the same change", abc, words("a B c d"), words("a B c"), words("a B c d"))
	check("applied, then typed beside", abc, words("a B c"), words("a B C"), words("a B C"))
	check("inserted, then typed below", abc, words("a s b c"), words("a s u b c"), words("a s u b c"))
	check("inserted, then typed around", abc, words("a s b c"), words("a u s v b c"), words("a u s v b c"), LineRange{2, 4})
	check("a typed blank line", abc, words("a  s b c"), words("a  b c"), words("a   s b c"))
	check("one insertion among repeats", words("a x x b"), words("a x x x b"), words("A x x x b"), words("A x x x b"))
	check("the same line", words("a b c d"), words("a B c D"), words("0 a X c d"), words("0 a X c D"), LineRange{3, 3})
	check("typed inside a rewrite", abc, words("X Y c"), words("a u b c"), words("a u b c"), LineRange{2, 2})
	check("a deleted line", abc, words("a b C"), words("a b"), words("a b"), LineRange{2, 2})

	check("editor chose CRLF", abc, words("a B c d"), file("a\r\nb\r\nc\r\n"), file("a\r\nB\r\nc\r\nd\r\n"))
	check("squad chose CRLF", abc, file("a\r\nb\r\nc\r\n"), words("a B c"), file("a\r\nB\r\nc\r\n"))
	check("mixed endings", file("a\r\nb\nc\n"), file("a\r\nB\nc\n"), file("a\r\nb\nC\n"), file("a\r\nB\nC\n"))
	check("editor added a BOM", abc, words("A b c"), words("\ufeffa b c"), words("\ufeffA b c"))
	check("editor added a newline", file("a\nb"), file("a\nB"), words("a b"), words("a B"))
	check("no final newline", file("a\nb"), file("a\nb\nc"), file("A\nb"), file("A\nb\nc"))

	check("mode and text", abc, script("a\nb\nc\n"), words("a B c"), script("a\nB\nc\n"))
	check("mode and binary", file("\x00a"), script("\x00a"), file("\x00b"), script("\x00b"))
	check("binary", file("\x00a"), file("\x00b"), file("\x00c"), file("\x00c"), whole)
	check("links", link("a"), link("b"), link("c"), link("c"), whole)
	check("deleted and edited", abc, none, words("a"), words("a"), whole)
	check("edited and deleted", abc, words("a"), none, none, whole)
	check("deleted and restyled", abc, none, file("a\r\nb\r\nc"), none)
	check("both added", none, abc, words("x"), words("x"), whole)
	check("added over an empty file", none, abc, file(""), abc)
}

func TestMergeKeepsDisjointEdits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after, present, want string
		for i, who := range rapid.SliceOf(rapid.IntRange(0, 2)).Draw(t, "editors") {
			line := fmt.Sprintf("line %d\n", i)
			edited := rapid.SampledFrom([]string{"", "new " + line, "one " + line + "two " + line}).Draw(t, "edit")
			before += line
			after += [...]string{line, edited, line}[who]
			present += [...]string{line, line, edited}[who]
			want += [...]string{line, edited, edited}[who]
		}
		got, conflicts := Merge(File{"f", file(before), file(after)}, file(present))
		if string(got.Data) != want || conflicts != nil {
			t.Fatalf("got %q %v, want %q", got.Data, conflicts, want)
		}
	})
}

func TestMergeOfManyEditsInALongFile(t *testing.T) {
	for _, distinct := range []int{100_000, 997, 7} {
		var before, after, present, want strings.Builder
		for i := range 100_000 {
			line := fmt.Sprintln(i % distinct)
			squad, user, both := line, line, line
			switch i % 40 {
			case 10:
				squad, both = "squad "+line, "squad "+line
			case 30:
				user, both = "user "+line, "user "+line
			}
			before.WriteString(line)
			after.WriteString(squad)
			present.WriteString(user)
			want.WriteString(both)
		}
		got, conflicts := Merge(File{"f", file(before.String()), file(after.String())}, file(present.String()))
		if string(got.Data) != want.String() || conflicts != nil {
			t.Errorf("%d distinct lines: a wrong merge, with %d conflicts", distinct, len(conflicts))
		}
	}
}

func TestDiffRebuildsTheNewText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a b c d e")), rapid.SampledFrom([]int{0, 300}).Draw(t, "least"), 400)
		a, b := lines.Draw(t, "a"), lines.Draw(t, "b")
		var got []string
		next := 0
		for i, h := range diff(a, b) {
			if i > 0 && h.start <= next {
				t.Fatalf("hunk %d touches the one before", i)
			}
			got, next = slices.Concat(got, a[next:h.start], h.lines), h.end
		}
		if got = append(got, a[next:]...); !slices.Equal(got, b) {
			t.Fatalf("got %q, want %q", got, b)
		}
	})
}
