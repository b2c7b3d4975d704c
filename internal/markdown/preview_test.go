package markdown

import (
	"strings"
	"testing"
)

var previews = map[string]string{
	"*a* `<b>` [c](https://example.com/(d))":      "*a* `<b>` [c](https://example.com/%28d%29)",
	"```html\n<b>[a](command:x)\n```":             "```html\n<b>[a](command:x)\n```",
	"<script>x</script> <img src=x> \\<b>":        `\<script>x\</script> \<img src=x> \<b>`,
	"[a](command:x) [b](javascript:x) <vscode:x>": `a b \<vscode:x>`,
	"[a](file://host/x) <https://example.com>":    "a <https://example.com>",
	"![a](https://example.com/a.png) ![[p|*]]":    `[a](https://example.com/a.png) [\*](file:///p)`,
	"[a][r]\n\n[r]: command:x":                    "[a][r]",
	"[a][r]\n\n[r]:\ncommand:x":                   "[a][r]",
	"a<!-- b -->%%c%%":                            "a",
	"a|b\n-|-\n`|<b>`":                            "```\na|b\n-|-\n`|<b>`\n```",
}

var testTargets = Targets{
	OfWikiLink:    func(target string) string { return "file:///" + target },
	OfDestination: func(destination string) string { return destination },
}

func TestPreview(t *testing.T) {
	for text, want := range previews {
		if got := Preview(text, testTargets); got != want {
			t.Errorf("%q\ngot  %q\nwant %q", text, got, want)
		}
	}
}

func FuzzPreviewIsInert(f *testing.F) {
	for text := range previews {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if shown := Preview(text, testTargets); !isInert(shown) {
			t.Errorf("%q is not inert", shown)
		}
	})
}

func BenchmarkParseHostileMegabyte(b *testing.B) {
	for _, unit := range []string{"[", "[[", "[[a]]", "[a](", "[a]((b)", "> ", "- ", "- a\n", "a <!--", "$a ", "`a``", "[a]: b\n", "# *a*\n", "a ^b\n", "a\n", "\n"} {
		b.Run(unit, func(b *testing.B) {
			text := strings.Repeat(unit, 1<<20/len(unit))
			for b.Loop() {
				Parse(text)
			}
		})
	}
}
