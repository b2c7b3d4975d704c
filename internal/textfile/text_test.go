package textfile

import "testing"

func TestText(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffa\r\nb\r\n":          "a\nb\n",
		"\xff\xfea\x00\r\x00\n\x00": "a\n",
		"\xfe\xff\x00a":             "a",
		"a\rb\r":                    "a\nb\n",
		"10%\r99%\n":                "10%\r99%\n",
		"caf\xe9":                   "café",
		"\xa9 déjà été":             "\ufffd déjà été",
		"\x1b[31mFAIL\x1b[0m":       "\x1b[31mFAIL\x1b[0m",
		"\x7fELF\x02\x01\x01\x00":   "",
		"\x01\x02\xf0\x03":          "",
		"%PDF-1.4\n1 0 obj\n":       "",
	} {
		if got, isText := Text([]byte(saved)); got != want || isText != (want != "") {
			t.Errorf("%q gives %q, %t; want %q", saved, got, isText, want)
		}
	}
}
