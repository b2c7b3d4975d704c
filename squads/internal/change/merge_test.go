package change

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"squadls/internal/textfile"
)

func file(data string) Version   { return Version{Mode: Regular, Data: []byte(data)} }
func script(data string) Version { return Version{Mode: Executable, Data: []byte(data)} }
func link(target string) Version { return Version{Mode: Symlink, Data: []byte(target)} }

func utf16(text string) Version {
	data, _ := textfile.UTF16LE.Encode(text)
	return Version{Mode: Regular, Data: data}
}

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
	check("insertions at one point", abc, words("a s b c"), words("a u b c"), words("a u b c"), LineRange{2, 2})
	check("the same change", abc, words("a B c d"), words("a B c"), words("a B c d"))
	check("applied, then typed beside", abc, words("a B c"), words("a B C"), words("a B C"))
	check("inserted, then typed below", abc, words("a s b c"), words("a s u b c"), words("a s u b c"), LineRange{2, 3})
	check("neighbours rewritten", abc, words("a X c"), words("Y b Z"), words("Y X Z"))
	check("neighbours deleted", abc, words("a c"), words("a b"), words("a"))
	check("inserted beside a rewritten line", abc, words("a s b c"), words("a X c"), words("a X c"), LineRange{2, 2})
	check("inserted beside a deleted line", abc, words("a s b c"), words("a c"), words("a c"), LineRange{2, 2})
	check("deleted, and moved", words("a b c d"), words("a c d"), words("a c d b"), words("a c d b"), LineRange{4, 4})
	check("added in two places", abc, words("s a b c"), words("a b c s"), words("a b c s"), LineRange{1, 1}, LineRange{4, 4})
	check("one insertion among repeats", words("a x x b"), words("a x x x b"), words("A x x x b"), words("A x x x b"))
	check("the same line", words("a b c d"), words("a B c D"), words("0 a X c d"), words("0 a X c D"), LineRange{3, 3})
	check("typed inside a rewrite", abc, words("X Y c"), words("a u b c"), words("a u b c"), LineRange{1, 3})
	check("a deleted line", abc, words("a b C"), words("a b"), words("a b"), LineRange{2, 2})

	check("editor chose CRLF", abc, words("a B c d"), file("a\r\nb\r\nc\r\n"), file("a\r\nB\r\nc\r\nd\r\n"))
	check("squad chose CRLF", abc, file("a\r\nb\r\nc\r\n"), words("a B c"), file("a\r\nB\r\nc\r\n"))
	check("mixed endings", file("a\r\nb\nc\n"), file("a\r\nB\nc\n"), file("a\r\nb\nC\n"), file("a\r\nB\nC\n"))
	check("editor added a BOM", abc, words("A b c"), words("\ufeffa b c"), words("\ufeffA b c"))
	check("editor added a newline", file("a\nb"), file("a\nB"), words("a b"), words("a B"))
	check("no final newline", file("a\nb"), file("a\nb\nc"), file("A\nb"), file("A\nb\nc"))

	check("UTF-16", utf16("a\né\nc\n"), utf16("A\né\nc\n"), utf16("a\né\nC\n"), utf16("A\né\nC\n"))
	check("editor chose UTF-16", abc, words("a b cé"), utf16("A\nb\nc\n"), utf16("A\nb\ncé\n"))
	check("Latin-1", words("a b \xe9"), words("a\xe8 b \xe9"), words("a B \xe9"), words("a\xe8 B \xe9"))
	check("Latin-1, made UTF-8", words("a b \xe9"), words("a\xe8 b \xe9"), words("a b é"), words("a b é"), whole)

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
		kind := rapid.IntRange(0, 2).Draw(t, "deleted, edited or rewritten")
		for i, who := range rapid.SliceOf(rapid.IntRange(0, 2)).Draw(t, "editors") {
			line := fmt.Sprintf("line%d\n", i)
			edited := [...]string{"", "new " + line, fmt.Sprintf("other%d\n", i)}[kind]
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

func TestMark(t *testing.T) {
	check := func(name string, before, after, present Version, want string) {
		t.Helper()
		if got, ok := Mark(File{"f", before, after}, present, "squad"); ok != (want != "") || ok && string(got.Data) != want {
			t.Errorf("%s: got %q, %v, want %q", name, got.Data, ok, want)
		}
	}
	abc, none := words("a b c"), Version{}
	check("lines", words("a b c d"), words("a X c D"), words("a Y c d"), "a\n<<<<<<< yours\nY\n=======\nX\n>>>>>>> squad\nc\nD\n")
	check("CRLF, with no last one", file("a\r\nb"), file("a\r\nX"), file("a\r\nY"), "a\r\n<<<<<<< yours\r\nY\r\n=======\r\nX\r\n>>>>>>> squad")
	check("both added", none, words("x"), words("y"), "<<<<<<< yours\ny\n=======\nx\n>>>>>>> squad\n")
	check("deleted by the user", abc, words("x"), none, "")
	check("deleted by the squad", abc, none, words("y"), "<<<<<<< yours\ny\n=======\n>>>>>>> squad\n")
	check("binary", file("\x00a"), file("\x00b"), file("\x00c"), "")
	check("links", link("a"), link("b"), link("c"), "")
}
