package config

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2/unstable"
)

// FuzzSplice checks that a good file takes any valid change, and keeps its other settings and its comments.
func FuzzSplice(f *testing.F) {
	keys := []string{"model", "models.low", "tasks.check", "tasks.copy", "tasks.parallel", "providers.a.api", `providers."b.c".base_url`}
	for i, text := range []string{
		"", "# a\nmodel = 'x/y' # b\n\n# c\n[tasks] # d\ncheck = \"\"\"\n# e\n\"\"\"", "tasks = { copy = [ # a\n'b', # c\n] }\nproviders = {}\n",
		"\ufeff# a\r\n[tasks]\r\n\tcopy = [\r\n'b' # c\r\n]\r\n", "tasks.parallel = 1\n[providers.a]\n[providers]\n'b.c'.api = 'openai'\n", "tasks = { # a\n}",
	} {
		for key, value := range []string{"a/b", "c/d", "echo \"#\"\n", "a, b", "2", "openai", "http://localhost"} {
			f.Add(text, uint(key+i*len(keys)), value)
		}
	}
	f.Fuzz(func(t *testing.T, text string, key uint, value string) {
		s, err := Change{keys[key%uint(len(keys))], value}.setting()
		before := read(text)
		if err != nil || !before.good() {
			t.Skip()
		}
		after := read(before.set(s.path, s.value))
		before.settings[dotted(s.path...)] = s
		if !after.good() || !reflect.DeepEqual(after.settings, before.settings) {
			t.Fatalf("setting %s to %q turns %q into %q: %v", dotted(s.path...), value, text, after.text, after.problems)
		}
		if got, want := commentsIn(after.text[after.start():]), commentsIn(text[before.start():]); !slices.Equal(got, want) {
			t.Errorf("the comments %q of %q became %q in %q", want, text, got, after.text)
		}
	})
}

func commentsIn(text string) (comments []string) {
	var visit func(*unstable.Node)
	visit = func(node *unstable.Node) {
		for ; node != nil; node = node.Next() {
			if node.Kind == unstable.Comment {
				comments = append(comments, string(bytes.TrimSpace(node.Data)))
			}
			visit(node.Child())
		}
	}
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		visit(parser.Expression())
	}
	return comments
}
