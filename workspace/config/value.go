package config

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// maxFolders bounds a list of folders, each of which every scan looks at.
const maxFolders = 1000

// A setting is the valid value of one key.
type setting struct {
	key   *key
	path  []string
	value any
}

// settings are by dotted name.
type settings map[string]setting

func (s settings) names() []string { return slices.Sorted(maps.Keys(s)) }

// config returns the defaults with the settings on top.
func (s settings) config() (Config, error) {
	root := map[string]any{}
	for _, one := range s {
		table, last := root, len(one.path)-1
		for _, name := range one.path[:last] {
			if table[name] == nil {
				table[name] = map[string]any{}
			}
			table = table[name].(map[string]any)
		}
		table[one.path[last]] = one.value
	}
	config := defaults()
	text, err := toml.Marshal(root)
	if err == nil {
		err = toml.Unmarshal(text, &config)
	}
	return config, err
}

// accepts returns an error, which completes "KEY must …", unless the key can have
// this decoded value. It does not look inside tables.
func (k *key) accepts(value any) error {
	if !k.kind.holds(value) {
		return fmt.Errorf("be %s", k.expected())
	}
	switch value := value.(type) {
	case int64:
		if value < k.least {
			return fmt.Errorf("be at least %d", k.least)
		}
		if most := cmp.Or(k.most, math.MaxInt); value > most {
			return fmt.Errorf("be at most %d", most)
		}
	case []any:
		if k.trust == folders && len(value) > maxFolders {
			return fmt.Errorf("list at most %d folders", maxFolders)
		}
		if k.kind == aCommand && (len(value) == 0 || value[0] == "") {
			return fmt.Errorf("be %s", k.expected())
		}
		return k.acceptsEach(slices.Values(value))
	case map[string]any:
		return k.acceptsEach(maps.Values(value))
	case string:
		provider, name, _ := strings.Cut(value, "/")
		switch {
		case k.kind == aModel && value != "" && (provider == "" || name == ""),
			k.allowed != nil && !slices.Contains(k.allowed, value):
			return fmt.Errorf("be %s", k.expected())
		case k.valid != nil:
			return k.valid(value)
		}
	}
	return nil
}

func (k *key) acceptsEach(items iter.Seq[any]) error {
	if k.valid == nil {
		return nil
	}
	for item := range items {
		text, ok := item.(string)
		if !ok {
			return errors.New("hold only strings")
		}
		if err := k.valid(text); err != nil {
			return err
		}
	}
	return nil
}

func (k *key) expected() string {
	switch {
	case k.allowed != nil:
		return `"` + strings.Join(k.allowed, `" or "`) + `"`
	case k.kind == aModel:
		return `a string of the form "provider/name"`
	}
	return string(k.kind)
}

func (k kind) holds(value any) bool {
	switch value := value.(type) {
	case string:
		return k == aString || k == aModel
	case int64:
		return k == aNumber || k.holds(float64(value))
	case float64:
		return k == anAmount && value >= 0 && value <= 1e6
	case bool:
		return k == aBoolean
	case map[string]any:
		return k == aTable || k == aFreeTable
	case []map[string]any:
		return k == someTables
	case []any:
		return k == someTables || (k == aList || k == aCommand) && !slices.ContainsFunc(value, func(item any) bool { return !aString.holds(item) })
	}
	return false
}

// read turns what a person typed into a valid value. Its error completes "KEY must …".
func (k *key) read(typed string) (any, error) {
	var value any = typed
	switch trimmed := strings.TrimSpace(typed); {
	case k.kind == aString || k.kind == aModel:
	case k.kind == aList && !strings.HasPrefix(trimmed, "["):
		items := []any{}
		for item := range strings.SplitSeq(trimmed, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		value = items
	case k.kind == aCommand && !strings.HasPrefix(trimmed, "[") && !strings.ContainsAny(trimmed, `"'\$|&;<>`):
		items := []any{}
		for word := range strings.FieldsSeq(trimmed) {
			items = append(items, word)
		}
		value = items
	case k.hasHeader() || k.kind == aFreeTable:
		return nil, errors.New("be changed one key at a time, as it is a table")
	default:
		if doc := parse("value = " + trimmed); len(doc.values) == 1 {
			value = doc.values["value"]
		}
	}
	return value, k.accepts(value)
}

// literal writes a decoded value as TOML, on one line.
func literal(value any) string {
	var items []string
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			items = append(items, dotted(name)+" = "+literal(value[name]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	case []any, []map[string]any:
		for _, item := range itemsOf(value) {
			items = append(items, literal(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	line, _ := toml.Marshal(map[string]any{"v": value}) // What was decoded can be encoded.
	return strings.TrimSuffix(strings.TrimPrefix(string(line), "v = "), "\n")
}

// itemsOf returns the items of an array, in either form that the decoder gives.
func itemsOf(array any) []any {
	items, _ := array.([]any)
	tables, _ := array.([]map[string]any)
	for _, table := range tables {
		items = append(items, table)
	}
	return items
}

// dotted writes a path as a TOML key.
func dotted(path ...string) string { return toml.Key(path).String() }

// below returns a new path, one step further down.
func below(path []string, name string) []string { return append(slices.Clip(path), name) }

func item(path []string, index int) []string { return below(path, strconv.Itoa(index)) }

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
