package config

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

var update = flag.Bool("update", false, "rewrite the table in docs/reference/configuration.md")

func TestKeysMatchTheStructs(t *testing.T) {
	fields := map[string]kind{}
	var walk func(name string, of reflect.Type)
	walk = func(name string, of reflect.Type) {
		switch of.Kind() {
		case reflect.Pointer:
			walk(name, of.Elem())
		case reflect.Struct:
			fields[name] = aTable
			for field := range of.Fields() {
				if tag := field.Tag.Get("toml"); tag != "-" {
					walk(strings.Trim(name+"."+tag, "."), field.Type)
				}
			}
		case reflect.Map:
			if fields[name] = aFreeTable; of.Elem().Kind() == reflect.Struct {
				fields[name] = aTable
				walk(name+".*", of.Elem())
			}
		case reflect.Slice:
			if fields[name] = aList; of.Elem().Kind() == reflect.Struct {
				fields[name] = someTables
				walk(name+".*", of.Elem())
			}
		default:
			fields[name] = map[reflect.Kind]kind{reflect.String: aString, reflect.Int: aNumber, reflect.Float64: anAmount, reflect.Bool: aBoolean}[of.Kind()]
		}
	}
	walk("", reflect.TypeFor[Config]())
	delete(fields, "")
	for _, k := range keys {
		if k.kind == aModel {
			k.kind = aString
		}
		if k.kind == aCommand {
			k.kind = aList
		}
		if fields[k.name] != k.kind || k.doc == "" {
			t.Errorf("the row %s is %s with the doc %q, and its field is %q", k.name, k.kind, k.doc, fields[k.name])
		}
		delete(fields, k.name)
	}
	if len(fields) > 0 {
		t.Errorf("these fields have no row: %v", fields)
	}
}

func TestTheDefaultsAndPresetsAreValid(t *testing.T) {
	text, err := toml.Marshal(defaults())
	if r := read(string(text)); err != nil || !r.good() {
		t.Errorf("the defaults give %v, %v", err, r.problems)
	}
	for _, preset := range Presets() {
		if _, err := defaults().KeyVariable(preset.Provider + "/any"); err != nil {
			t.Error(err)
		}
	}
}

func TestTheManualIsCurrent(t *testing.T) {
	const (
		path  = "../../docs/reference/configuration.md"
		begin = "<!-- Generated: go test ./workspace/config -update -->\n"
		end   = "<!-- End of the generated part -->\n"
	)
	var table strings.Builder
	table.WriteString("\n| Key | Takes | Default | In a workspace, applies | Meaning |\n|---|---|---|---|---|\n")
	for _, k := range keys {
		if !k.hasHeader() {
			fmt.Fprintf(&table, "| `%s` | %s | %s | %s | %s |\n", k.title(), k.takes(), k.byDefault(), k.trust, k.doc)
		}
	}
	data, err := os.ReadFile(path)
	must(t, err)
	before, rest, _ := strings.Cut(string(data), begin)
	_, after, _ := strings.Cut(rest, end)
	if want := before + begin + table.String() + "\n" + end + after; *update {
		must(t, os.WriteFile(path, []byte(want), 0o644))
	} else if string(data) != want {
		t.Errorf("%s is stale; run: go test ./workspace/config -update", path)
	}
}

func TestPrices(t *testing.T) {
	const table = "[prices.\"openai/gpt-5.5\"]\n"
	config, err := read(table + "input = 5\ncached = 0.5\n").settings.config()
	if price := config.Prices["openai/gpt-5.5"]; err != nil || price.Input != 5 || price.Cached == nil || *price.Cached != 0.5 || price.CacheWrite != nil {
		t.Errorf("got %+v, %v", config.Prices, err)
	}
	for _, bad := range []string{"-1", "-0.5", "nan", "inf", "true"} {
		checkProblems(t, table+"input = «"+bad+"»\n", "a number from 0", "")
	}
}

func TestRowsOfEveryKind(t *testing.T) {
	defer func(original []key) { keys = original }(keys)
	keys = slices.Concat(keys, []key{
		{name: "jobs", kind: someTables}, {name: "jobs.*", kind: aTable},
		{name: "jobs.*.quiet", kind: aBoolean}, {name: "jobs.*.extra", kind: aFreeTable},
	})
	checkProblems(t, "[[jobs]]\nquiet = true\n[jobs.extra]\nany.thing = [1]\n[[jobs]]\nquiet = «3»\n", "true or false", "")
	checkProblems(t, "jobs = [{quiet = true}, {«quite» = true}]", "did you mean quiet", "jobs = [{quiet = true}, {quiet = true}]")
	got := literal(read("[[jobs]]\nextra.a = 1\n[[jobs]]\nquiet = true\n").settings["jobs"].value)
	if want := "[{extra = {a = 1}}, {quiet = true}]"; got != want {
		t.Errorf("the setting is %s, want %s", got, want)
	}
}
