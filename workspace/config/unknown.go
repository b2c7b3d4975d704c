package config

import (
	"fmt"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// maxMovable bounds the files in which a fix moves a line: each such fix parses
// the file again.
const maxMovable = 64 << 10

var (
	secretName = lazy.Regexp(`(?i)(key|token|secret|password)$`)
	notAName   = lazy.Regexp(`\W`)
)

// unknownKey reports a key that has no row, with the likeliest reason.
func (r *reading) unknownKey(path []string) assist.Problem {
	e, span := r.find(path)
	table, name := path[:len(path)-1], path[len(path)-1]
	problem := assist.Error.At(r.text, span, "unknown key %s", dotted(path...))
	isPair := e != nil && len(e.path) == len(path) && !e.isHeader()

	// Other programs' configs have these beside a command.
	if extensionAt(path) != "" && (name == "args" || name == "env") {
		problem.Message += `; write it all in command, as in ["env", "NAME=value", "npx", "-y", "server"]`
		return problem
	}
	if k := keyNamed(name); k != nil && isPair && !k.hasHeader() {
		problem.Message += "; " + k.whereItBelongs()
		if fix, ok := r.move(e, k); ok {
			return problem.FixedBy(fix)
		}
		return problem
	}
	if near, ok := assist.Nearest(name, namesIn(table)); ok {
		problem.Message += fmt.Sprintf("; did you mean %s?", near)
		return problem.FixedBy(assist.Fix{Title: "Change to " + near, Span: span, Text: near})
	}
	if !secretName().MatchString(name) {
		problem.Message += "; the keys here are " + strings.Join(namesIn(table), ", ")
		return problem
	}
	if path[0] == "mcp" {
		problem.Message += "; tokens are never stored: put it in an environment variable, and name that with bearer_token_env or headers_env"
		return problem
	}
	problem.Message += "; " + neverStored
	instead := below(table, "api_key_env")
	if taken, _ := r.find(instead); isPair && taken == nil && keyAt(instead) != nil {
		line := "api_key_env = " + literal(strings.ToUpper(notAName().ReplaceAllString(table[1], "_"))+"_API_KEY")
		return problem.FixedBy(assist.Fix{Title: "Replace with " + line, Span: assist.Span{Start: span.Start, End: e.value.End}, Text: line})
	}
	return problem
}

const neverStored = "keys are never stored: put it in an environment variable, and name that with api_key_env under [providers.NAME]"

func namesIn(table []string) (names []string) {
	for _, k := range keysIn(table) {
		names = append(names, k.lastName())
	}
	return names
}

// keyNamed returns the first row, in any table, whose own name is name.
func keyNamed(name string) *key {
	for i := range keys {
		if keys[i].lastName() == name {
			return &keys[i]
		}
	}
	return nil
}

func (k *key) whereItBelongs() string {
	table, nested := strings.CutSuffix(k.title(), "."+k.lastName())
	if !nested {
		return k.name + " belongs at the top of the file, above every [table]"
	}
	return k.lastName() + " belongs under [" + table + "]"
}

// move returns the fix that takes a line, with its comment, to where k belongs.
func (r *reading) move(e *entry, k *key) (assist.Fix, bool) {
	if taken, _ := r.find(k.path()); taken != nil || strings.Contains(k.name, "*") || e.table.isInline() || len(r.text) > maxMovable {
		return assist.Fix{}, false
	}
	rest := parse(r.text[:r.lineStart(e.span().Start)] + r.text[r.nextLine(e.value.End):])
	moved := rest.with(k.path(), r.text[e.value.Start:r.lineEnd(e.value.End)])
	if parse(moved).flaw != nil {
		return assist.Fix{}, false
	}
	return assist.Fix{
		Title: "Move " + k.lastName() + " to where it belongs",
		Span:  assist.Span{Start: r.start(), End: len(r.text)}, Text: moved[r.start():],
	}, true
}
