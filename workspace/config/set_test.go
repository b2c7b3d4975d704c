package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func (w *world) homeText() string {
	data, err := os.ReadFile(HomeFile(w.Home))
	must(w, err)
	return string(data)
}

func TestSet(t *testing.T) {
	for _, c := range [][4]string{
		{"", "tasks.parallel", "2", "[tasks]\nparallel = 2\n"},
		{"model   =  'a/b'  # mine\n", "model", "c/d", "model   =  \"c/d\"  # mine\n"},
		{"# Top\n\n# Limits\n[tasks]\n", "model", "c/d", "# Top\n\nmodel = \"c/d\"\n\n# Limits\n[tasks]\n"},
		{"[tasks]\n  parallel = 1 # one\n\n[skills]\n", "tasks.check", `echo "a\b"`, "[tasks]\n  parallel = 1 # one\n  check = \"echo \\\"a\\\\b\\\"\"\n\n[skills]\n"},
		{"tasks.parallel = 1\n", "tasks.copy", "a, b", "tasks.parallel = 1\ntasks.copy = [\"a\", \"b\"]\n"},
		{"tasks = { parallel = 1 }\n", "tasks.copy", `["a,b"]`, "tasks = { parallel = 1, copy = [\"a,b\"] }\n"},
		{"providers = {}\n", `providers."a.b".api`, "openai", "providers = { \"a.b\".api = \"openai\" }\n"},
		{"tasks.copy = [ # why\n  'a', # this\n]\n", "tasks.copy", "b", "tasks.copy = [\n  # why\n  # this\n  \"b\",\n]\n"},
		{"\ufeff# é\r\nmodel = 'a/b'", "tasks.check", "", "\ufeff# é\r\nmodel = 'a/b'\r\n\r\n[tasks]\r\ncheck = \"\"\r\n"},
		{"\xff\xfem\x00o\x00d\x00e\x00l\x00=\x00'\x00'\x00", "model", "a/b", "\xff\xfem\x00o\x00d\x00e\x00l\x00=\x00\"\x00a\x00/\x00b\x00\"\x00"},
	} {
		w := newWorld(t)
		w.home(c[0])
		if err := w.Set(c[1], c[2]); err != nil || w.homeText() != c[3] {
			t.Errorf("setting %s in %q gives %q, %v; want %q", c[1], c[0], w.homeText(), err, c[3])
		}
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range [][4]string{
		{"", "task.max_turn", "1", "did you mean tasks.max_turns?"},
		{"", "parallel", "1", "did you mean tasks.parallel?"},
		{"", "providers.x.api_key", "sk-1", "api_key_env"},
		{"", "model.name", "x", "not a table"},
		{"", "model = 'a/b' #", "a/b", "not a dotted key"},
		{"", "tasks", "1", "one key at a time"},
		{"", "tasks.parallel", "0", "at least 1"},
		{"", "tasks.parallel", "1\nmodel = 'a/b'", "a whole number"},
		{"", "tasks.copy", "[1]", "a list of strings"},
		{"", "tasks.check", strings.Repeat("x", maxSize), "nothing was changed"},
		{"[tasks\n", "model", "a/b", "config.toml:1:7"},
	} {
		w := newWorld(t)
		w.home(c[0])
		if err := w.Set(c[1], c[2]); err == nil || !strings.Contains(err.Error(), c[3]) || w.homeText() != c[0] {
			t.Errorf("setting %s gives %v and %.50q, want %q", c[1], err, w.homeText(), c[3])
		}
	}
}

func TestSetsAtOnceThroughASymlink(t *testing.T) {
	w := newWorld(t)
	target := filepath.Join(w.Workspace, "dotfiles.toml")
	w.save(target, "")
	must(t, os.Chmod(target, 0o640))
	must(t, os.MkdirAll(w.Home, 0o700))
	must(t, os.Symlink(target, HomeFile(w.Home)))
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			if err := w.Set(fmt.Sprintf("providers.p%d.api", i), "openai"); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	info, err := os.Stat(target)
	must(t, err)
	got := w.Read()
	w.want(len(got.Providers) == 8 && info.Size() > 0 && info.Mode().Perm() == 0o640 && w.Owns(target), "every change, in the link's target", got)
}

func TestSetChangesOnlyItsKey(t *testing.T) {
	places := Places{Home: t.TempDir()}
	anyText := rapid.String()
	values := map[string]*rapid.Generator[any]{
		"model": rapid.SampledFrom([]any{"a/b", "c/#d"}), "models.low": rapid.Just[any]("e/f"),
		"tasks.check": anyText.AsAny(), "tasks.setup": anyText.AsAny(), "tasks.parallel": rapid.Int64Range(1, 99).AsAny(),
		"tasks.copy":      rapid.SliceOfN(anyText.AsAny(), 0, 3).AsAny(),
		"providers.a.api": rapid.Just[any]("openai"), "providers.a.context_window": rapid.Int64Range(0, 9).AsAny(),
		`providers."b c".api`: rapid.Just[any]("anthropic"),
	}
	var names []string
	for name := range values {
		names = append(names, name)
	}
	slices.Sort(names)
	rapid.Check(t, func(t *rapid.T) {
		text := someFile(t)
		if err := os.WriteFile(HomeFile(places.Home), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		// With no earlier version, Set does not wait for the file to settle.
		if err := os.RemoveAll(places.lastGood(HomeFile(places.Home))); err != nil {
			t.Fatal(err)
		}
		want := read(text).settings
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 4).Draw(t, "keys") {
			value := values[name].Draw(t, name)
			typed, isString := value.(string)
			if !isString {
				typed = literal(value)
			}
			if err := places.Set(name, typed); err != nil {
				t.Fatal(err)
			}
			path, _ := parseKey(name)
			want[name] = setting{keyAt(path), path, value}
		}
		data, _ := os.ReadFile(HomeFile(places.Home))
		after := string(data)
		got := read(after).settings
		if !slices.Equal(got.names(), want.names()) {
			t.Fatalf("want the keys %v in:\n%s", want.names(), after)
		}
		for name := range want {
			if !reflect.DeepEqual(got[name].value, want[name].value) {
				t.Fatalf("want %s = %q in:\n%s", name, want[name].value, after)
			}
		}
		rest := after
		for line := range strings.Lines(text) {
			if _, comment, found := strings.Cut(line, "# note"); found {
				if _, rest, found = strings.Cut(rest, "# note "+strings.TrimSpace(comment)); !found {
					t.Fatalf("the comment of %q is lost from:\n%s", line, after)
				}
			}
		}
		if strings.Contains(text, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n") || strings.HasPrefix(text, byteOrderMark) != strings.HasPrefix(after, byteOrderMark) {
			t.Fatalf("the line ends or the mark changed: %q", after)
		}
	})
}

// someFile writes each table in one of the ways that TOML allows. A § is a place for a comment.
func someFile(t *rapid.T) string {
	var top, tables string
	for _, ways := range [][]string{
		{"", "model = 'x/y'§\n", "§\n\n\"model\"='''x/y'''\n"},
		{"", "tasks.parallel = 1§\n", "tasks = {}§\n", "tasks = { copy = [§\n'a',§\n§\n] }\n", "tasks = {§\n  check = 'x',§\n}\n",
			"[tasks]§\n", "[ tasks ]\n§\n\tcopy = [§\n§\n'a'§\n,§\n'b']§\ncheck = \"\"\"\n[models]\n\"\"\"§\n"},
		{"", "providers.a.api = 'anthropic'§\n", "providers = { a = { api = 'openai' } }\n", "providers.a = {}\n", "[providers]§\n",
			"[providers]\na.api = 'openai'§\n", "[providers.a]\n§\n", "[providers.'b c']\n[providers]\na = {}§\n"},
	} {
		if way := rapid.SampledFrom(ways).Draw(t, "way"); strings.HasPrefix(way, "[") {
			tables += "§\n" + way
		} else {
			top += way
		}
	}
	text := top + tables
	for i := 0; strings.Contains(text, "§"); i++ {
		text = strings.Replace(text, "§", rapid.SampledFrom([]string{"", fmt.Sprintf(" # note %d.", i)}).Draw(t, "comment"), 1)
	}
	if rapid.Bool().Draw(t, "no final newline") {
		text = strings.TrimSuffix(text, "\n")
	}
	if rapid.Bool().Draw(t, "from Windows") {
		text = byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
