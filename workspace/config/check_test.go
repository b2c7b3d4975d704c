package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"squadls/internal/assist"
)

// checkProblems wants one problem, at what «» marks, and the text that its fix
// gives, if it has one. It wants the same with a byte order mark and CRLF.
func checkProblems(t *testing.T, marked, message, fixed string) {
	t.Helper()
	places := Places{Home: t.TempDir()}
	for _, saved := range []func(string) string{
		func(text string) string { return text },
		func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(saved(marked))
		problems := places.Check(HomeFile(places.Home), text)
		if len(problems) != 1 {
			t.Errorf("%q has the problems %+v", text, problems)
			continue
		}
		p := problems[0]
		if got := text[:p.Span.Start] + "«" + text[p.Span.Start:p.Span.End] + "»" + text[p.Span.End:]; got != saved(marked) || !strings.Contains(p.Message, message) {
			t.Errorf("got %q in %q, want %q in %q", p.Message, got, message, saved(marked))
		}
		got := saved("")
		for _, fix := range p.Fixes {
			got = text[:fix.Span.Start] + fix.Text + text[fix.Span.End:]
		}
		if got != saved(fixed) {
			t.Errorf("the fix of %q gives %q, want %q", text, got, saved(fixed))
		}
	}
}

func TestProblems(t *testing.T) {
	for _, c := range [][3]string{
		{"«model = “ollama/x”»\n", "curly quotes", "model = \"ollama/x\"\n"},
		{"«model =\u00a0'ollama/x'»\n", "no-break spaces", "model = 'ollama/x'\n"},
		{"[tasks]\n[policy]\n[«tasks»]\n", "move these lines up", ""},
		{"# é\nmodel = «ollama/x» # mine\n", "needs quotes", "# é\nmodel = \"ollama/x\" # mine\n"},
		{"model = \"ollama/x«»\n[tasks]\n", "new lines"},
		{"[tasks«»\n", "]"},
		{"[tasks]\nparallel = 1\n«parallel» = 2\n", "already"},
		{"[tasks]\nparallel = «\"4\"»\n", "tasks.parallel must be a whole number", "[tasks]\nparallel = 4\n"},
		{"tasks = { parallel = «0» }\n", "at least 1"},
		{"tasks.copy = «\".env\"»\n", "a list of strings", "tasks.copy = [\".env\"]\n"},
		{"tasks.copy = «[\n  \"a\", 1,\n]»\n", "a list of strings"},
		{"[[«tasks»]]\n", "must be a table"},
		{"model = «\"qwen\"»\n", "provider/name"},
		{"[«model»]\nname = \"x\"\n", "provider/name"},
		{"[providers]\nbase_url = «\"http://x\"»\n", "[providers.NAME]"},
		{"[providers.x]\napi = «\"OpenAI\"»\n", `"openai" or "anthropic"`, "[providers.x]\napi = \"openai\"\n"},
		{"[providers.\"a.b\"]\nbase_url = «\"localhost:80\"»\n", `providers."a.b".base_url must be an address`},
		{"[providers.x]\napi_key_env = «\"sk-123\"»\n", "not be the key itself"},
		{"[providers.my-x]\n«api_key» = \"sk-123\"\n", "api_key_env", "[providers.my-x]\napi_key_env = \"MY_X_API_KEY\"\n"},
		{"«Model» = \"ollama/x\"\n", "did you mean model?", "model = \"ollama/x\"\n"},
		{"[tasks]\n«max-token» = 1\n", "did you mean max_tokens?", "[tasks]\nmax_tokens = 1\n"},
		{"[«provider».x]\napi = \"openai\"\n", "did you mean providers?", "[providers.x]\napi = \"openai\"\n"},
		{"«appearance» = 1\n", "the keys here are model, models"},
		{"# Mine\n\n# Limits\n[tasks]\n«model» = \"ollama/x\" # fast\n", "top of the file", "# Mine\n\nmodel = \"ollama/x\" # fast\n\n# Limits\n[tasks]\n"},
		{"«parallel» = 2\n[tasks]\n", "under [tasks]", "[tasks]\nparallel = 2\n"},
		{"model = «\"antropic/x\"»\n", `did you mean "anthropic"?`, "model = \"anthropic/x\"\n"},
		{"models.low = «\"house/x\"»\n", "base_url under [providers.house]"},
	} {
		checkProblems(t, c[0], c[1], c[2])
	}
}

func TestLimits(t *testing.T) {
	var many strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&many, "key%d = 1\n", i)
	}
	for text, want := range map[string]string{
		strings.Repeat("#", maxSize+1):                                         "1 MiB",
		strings.Repeat("a.", 400_000) + "a = 1":                                "32 levels",
		"[" + strings.Repeat("a", 400_000) + "]":                               "1024 bytes",
		"a = " + strings.Repeat("[", 900_000):                                  "nested",
		"a = " + strings.Repeat("{a=", 5000) + "1" + strings.Repeat("}", 5000): "32 levels",
		"skills.dirs = [" + strings.Repeat("'a',", 1001) + "]":                 "1000 folders",
		many.String(): "unknown key",
	} {
		if r := read(text); r.good() || len(r.problems) > maxProblems || !strings.Contains(r.problems[0].Message, want) {
			t.Errorf("%.20q… gives %d problems, %.200v; want %q", text, len(r.problems), r.problems, want)
		}
	}
}

func TestComplete(t *testing.T) {
	places := Places{Home: t.TempDir()}
	for _, c := range [][3]string{ // a label of "" wants no offers
		{"mo|", "model", "model = "},
		{"oops\n[tasks]\nbroken = [\nmax_|\n", "max_turns", "oops\n[tasks]\nbroken = [\nmax_turns = \n"},
		{"\ufeff[tasks]\r\n  pa|ra = 3\r\n", "parallel", "\ufeff[tasks]\r\n  parallel = 3\r\n"},
		{"providers.x.b|", "base_url", "providers.x.base_url = "},
		{"[|]", "tasks", "[tasks]"},
		{"[pro|", "providers.NAME", "[providers.NAME]"},
		{"[providers.x]\napi = \"|\"", `"openai"`, "[providers.x]\napi = \"openai\""},
		{"model = |\n[providers.x]\nbase_url = \"http://x\"", `"x/"`, "model = \"x/\"\n[providers.x]\nbase_url = \"http://x\""},
		{"model = \"a/b\"\n|", ""},
		{"# mo|", ""},
		{"[tasks]\ncheck = '''\nmax|\n'''", ""},
	} {
		text := strings.Replace(c[0], "|", "", 1)
		offers := places.Complete(HomeFile(places.Home), text, strings.Index(c[0], "|"))
		i := slices.IndexFunc(offers, func(o assist.Completion) bool { return o.Label == c[1] })
		if c[1] == "" && len(offers) == 0 {
			continue
		}
		if i < 0 || text[:offers[i].Span.Start]+offers[i].Text+text[offers[i].Span.End:] != c[2] {
			t.Errorf("%q offers %+v, want %q", c[0], offers, c[2])
		}
	}
}

func TestExplain(t *testing.T) {
	places := Places{Home: t.TempDir()}
	for marked, want := range map[string]string{
		"[tasks]\nmax_tu|rns = 5":             "Default: `200`",
		"broken\n[tasks]\nch|eck = \"half":    "Default: detected",
		"[ta|sks]":                            "How tasks are run",
		"providers = { x = { a|pi = \"\" } }": "`providers.NAME.api`",
		"[tasks]\nnons|ense = 1":              "",
		"[tasks]\ncheck = \"max_t|urns = 1\"": "",
	} {
		note, ok := places.Explain(HomeFile(places.Home), strings.Replace(marked, "|", "", 1), strings.Index(marked, "|"))
		if ok != (want != "") || !strings.Contains(note.Markdown, want) {
			t.Errorf("%q is explained as %q, want %q", marked, note.Markdown, want)
		}
	}
}

func TestAnyTextGivesSpansInsideIt(t *testing.T) {
	places := Places{Home: t.TempDir(), Workspace: t.TempDir()}
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", "\r\n", "\r", " ", "=", " = ", ".", ",", "[", "]", "[[", "]]", "{", "}", `"`, "'", `"""`, `\`, "#", "é", byteOrderMark, "\x00",
		"model", "tasks", "providers", "api_key", "1", `"a/b"`, "[tasks]\n", "[providers.x]\n", "model = \"x/y\"\n", "copy = [", "parallel = 1", "skills.dirs = [\"..\"]\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 8), 3, 3).Draw(t, "texts") {
			text, path := strings.Join(parts, ""), places.WorkspaceFile()
			var spans []assist.Span
			for _, problem := range places.Check(path, text) {
				spans = append(spans, problem.Span)
				for _, fix := range problem.Fixes {
					spans = append(spans, fix.Span)
				}
			}
			for offset := range text + " " {
				note, _ := places.Explain(path, text, offset)
				spans = append(spans, note.Span)
				for _, offer := range places.Complete(path, text, offset) {
					spans = append(spans, offer.Span)
				}
			}
			for _, span := range spans {
				if span.Start < 0 || span.End < span.Start || span.End > len(text) || !utf8.ValidString(text[span.Start:span.End]) {
					t.Fatalf("%q gives the span %v", text, span)
				}
			}
		}
	})
}
