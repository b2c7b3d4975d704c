package markdown

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Fence("go", "a\n"), "```go\na\n```"},
		{Fence("", "`a`\n````"), "`````\n`a`\n````\n`````"},
		{Code("go test"), "`go test`"},
		{Code("`a`\n\n# b``"), "``` `a` # b`` ```"},
		{Unlink("[run](command:x)"), "[run] (command:x)"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
