package process

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPlain(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[1;31mred\x1b[m\x1b(B\n":                                     "red\n",
		"\x1b]8;;file:///a\x1b\\a\x1b]8;;\a":                              "a",
		"\x1b]a title that never ends\nnext":                              "a title that never ends\nnext",
		"10%\r20%\r\x1b[Kerror\n30%\x1b[2K\x1b[1Gdone\r\x1b[K":            "10%\n20%\nerror\n30%\ndone\n",
		"secret line\rharmless":                                           "secret line\nharmless",
		"line 1\rline 2\r":                                                "line 1\nline 2\n",
		strings.Repeat("\r[=> ] 1 kB", 50) + "\r[==>] 2 kB\r   \rerror\n": "[50 earlier states of the next line are left out]\n[==>] 2 kB\nerror\n",
		"one\r\ntwo\r\n":                                                  "one\r\ntwo\r\n",
		"\xff\x1b":                                                        "\xff",
	} {
		if got := string(Plain([]byte(output))); got != want {
			t.Errorf("Plain(%q) = %q, want %q", output, got, want)
		}
	}
}

func TestPlainHoweverOutputArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		writes := rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("\x1b[]1Gm\a\\\r\né")))).Draw(t, "writes")
		var got strings.Builder
		w := plainWriter{to: &got}
		for _, text := range writes {
			_, _ = w.Write([]byte(text))
		}
		w.flush()
		if want := string(Plain([]byte(strings.Join(writes, "")))); got.String() != want || strings.Contains(want, "\x1b") {
			t.Fatalf("got %q, and %q at once", got.String(), want)
		}
	})
}
