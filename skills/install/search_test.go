package install

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestSearch(t *testing.T) {
	const query = "c++ & more"
	pdf := `{"id": "acme/kit/pdf", "name": "pdf", "source": "acme/kit", "installs": 7}`
	hit := Hit{"pdf", "acme/kit", 7, "acme/kit@pdf"}
	for name, test := range map[string]struct {
		status   int
		answer   string
		want     []Hit
		wantFail string
	}{
		"a hit":      {answer: `{"skills": [` + pdf + `]}`, want: []Hit{hit}},
		"none":       {answer: `{"skills": []}`},
		"too many":   {answer: `{"skills": [` + strings.Repeat(pdf+",", 50) + pdf + `]}`, want: slices.Repeat([]Hit{hit}, maxHits)},
		"odd name":   {answer: `{"skills": [{"name": "a;\nb\u001b", "source": "acme/kit"}]}`, want: []Hit{{"a; b", "acme/kit", 0, "acme/kit@a-b"}}},
		"odd source": {answer: `{"skills": [{"name": "a", "source": "a/b; c"}]}`, want: []Hit{{"a", "a/b; c", 0, ""}}},
		"HTML":       {answer: "<html>Sign in</html>", wantFail: "not a JSON list"},
		"no list":    {answer: `{"error": "busy"}`, wantFail: "not a JSON list"},
		"no names":   {answer: `{"skills": [{}]}`, wantFail: "not a JSON list"},
		"huge":       {answer: strings.Repeat(" ", maxAnswerBytes+1), wantFail: "over 1 MiB"},
		"refused":    {status: http.StatusTooManyRequests, answer: `{"skills": []}`, wantFail: "429"},
		"elsewhere":  {status: http.StatusFound, wantFail: "redirects to localhost"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			registry := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/api/search" || r.FormValue("q") != query || r.FormValue("limit") != "10" {
					t.Errorf("asked for %s", r.URL)
				}
				out.Header().Set("Location", "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1))
				out.WriteHeader(cmp.Or(test.status, http.StatusOK))
				fmt.Fprint(out, test.answer)
			}))
			defer registry.Close()
			w.RegistryURL = registry.URL + "/"
			got, err := w.Search(t.Context(), query)
			if test.wantFail != "" {
				w.wantError(err, test.wantFail)
			} else if err != nil || !slices.Equal(got, test.want) {
				t.Errorf("got %v, %v; want %v", got, err, test.want)
			}
		})
	}
}
