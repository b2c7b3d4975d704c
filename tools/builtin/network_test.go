//go:build unix

package builtin

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"squadls/tools"
)

func (p project) with(tool tools.Tool) project {
	var err error
	p.registry, err = p.registry.With(tool)
	p.must(err)
	return p
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func TestWebFetch(t *testing.T) {
	const page = "text/html"
	cases := map[string]struct{ kind, body, want string }{
		"docs/a": {page, `<style>p{}</style><h1>Hi</h1><script>x()</script><a href="b">next</a><img src="data:,x">`, "# Hi\n\n[next](URL/docs/b)"},
		"base":   {page, `<base href="/v2/"><a href="b">next</a>`, "[next](URL/v2/b)"},
		"table":  {page, `<table><tr><th>a<th>b<tr><td>1<td>2</table>`, "| a | b |\n|---|---|\n| 1 | 2 |"},
		"pipe":   {page, `<table><tr><th>a_b<tr><td>x|y<!-- c --></table>`, "| a_b |\n|---|\n| x\\|y |"},
		"header": {page + "; charset=iso-8859-1", "caf\xe9", "café"},
		"meta":   {page, "<meta charset=shift_jis>\x93\xfa\x96\x7b", "日本"},
		"bom":    {page, bom + "<title>t</title>é", "é"},
		"json":   {"application/json", strings.Repeat(" ", 2000) + `"<b>é"`, strings.Repeat(" ", 2000) + `"<b>é"`},
		"empty":  {page, "", "[the page has no text; it may need JavaScript]"},
		"image":  {"image/png", "\x89PNG\r\n\x1a\n", "!binary"},
		"deep":   {page, strings.Repeat("<div>", 100_000), "!too deeply"},
		"quotes": {page, strings.Repeat("<blockquote>", 100), "!too deeply"},
		"spans":  {page, `<table><tr><td colspan=999999999 rowspan=999999999>`, "!too many"},
		"large":  {page, strings.Repeat("x", maxFetchBytes+1), "!10 MiB"},
		"words":  {"text/plain", "één twee drie", "één twee drie"},
	}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		c, found := cases[r.URL.Path[1:]]
		switch {
		case r.URL.Query().Has("to"):
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case !found:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", c.kind)
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			_, _ = io.WriteString(zipped, c.body)
			_ = zipped.Close()
		}
	})
	p := newProject(t, nil).with(WebFetch())
	for name, c := range cases {
		arguments := fmt.Sprintf(`{"url":"%s/?to=/%s"}`, url, name)
		if refusal, fails := strings.CutPrefix(c.want, "!"); fails {
			p.check("web_fetch", arguments, false, refusal)
		} else {
			p.gives("web_fetch", arguments, strings.ReplaceAll(c.want, "URL", url))
		}
	}
	p.check("web_fetch", `{"url":"`+url+`/words","max_length":11}`, true, "één twee \n[truncated at 9 of 13 characters")
	p.gives("web_fetch", `{"url":"`+url+`/words","offset":9}`, "drie")
	p.check("web_fetch", `{"url":"`+url+`/words","offset":13}`, false, "past the end")
	p.check("web_fetch", `{"url":"`+url+`/gone"}`, false, "404")
	p.check("web_fetch", `{"url":"`+url+`/loop"}`, false, "redirects")
	p.check("web_fetch", `{"url":"file://`+p.path("a")+`"}`, false, "http://")
}

func TestGitHub(t *testing.T) {
	p := newProject(t, files{"bin/gh": "#!/bin/sh\nprintf '<%s>' \"$GH_PROMPT_DISABLED\" bin/* \"$@\"; [ \"$1\" != fail ]"}).with(GitHub())
	p.caller.Env = []string{"PATH=" + p.path("bin")}
	p.check("github", `{"command":"issue list"}`, false, "install the GitHub CLI")
	p.must(os.Chmod(p.path("bin/gh"), 0o700))
	p.gives("github", `{"command":"gh issue view #12 -t 'a b' $(id); *"}`, "<1><bin/gh><issue><view><#12><-t><a b><$(id);><*>\n[exit status 0]")
	p.check("github", `{"command":"fail"}`, false, "exit status 1")
	p.check("github", `{"command":"gh"}`, false, "give its arguments")
	p.check("github", `{"command":"issue 'open"}`, false, "quote")
}
