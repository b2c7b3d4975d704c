package config

import (
	"maps"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// A reading is a document held against the table of keys.
type reading struct {
	*document
	settings settings // the valid ones
	problems []assist.Problem
	unknown  bool            // it has an unknown key
	broken   bool            // it has any other error
	rejected map[string]bool // the extensions with an error, which counts as neither
	errors   int
}

func read(text string) *reading {
	r := &reading{document: parse(text), settings: settings{}, rejected: map[string]bool{}}
	if r.flaw != nil {
		r.broken, r.problems = true, []assist.Problem{r.syntaxError()}
		return r
	}
	r.walkTable(nil, r.values, r.settings)
	r.sortProblems()
	return r
}

func (r *reading) good() bool { return !r.broken && !r.unknown }

func (r *reading) sortProblems() {
	slices.SortStableFunc(r.problems, func(a, b assist.Problem) int { return a.Span.Start - b.Span.Start })
}

// reject records an error at path, and sets flag unless the error costs only an
// extension. It takes a function because placing a problem takes a pass over the text.
func (r *reading) reject(path []string, flag *bool, problem func() assist.Problem) {
	r.errors++
	if name := extensionAt(path); name != "" {
		r.rejected[name] = true
	} else {
		*flag = true
	}
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, problem())
	}
}

func (r *reading) walkTable(path []string, table map[string]any, into settings) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		r.walk(below(path, name), table[name], into)
	}
}

func (r *reading) walk(path []string, value any, into settings) {
	k := keyAt(path)
	if k == nil {
		r.reject(path, &r.unknown, func() assist.Problem { return r.unknownKey(path) })
		return
	}
	if err := k.accepts(value); err != nil {
		r.reject(path, &r.broken, func() assist.Problem { return r.badValue(k, path, value, err) })
		return
	}
	switch k.kind {
	case aTable:
		table, before := value.(map[string]any), r.errors
		if r.walkTable(path, table, into); r.errors == before {
			r.checkTable(k, path, table)
		}
		return
	case someTables: // It is merged and trusted as one value.
		for i, table := range itemsOf(value) {
			r.walk(item(path, i), table, settings{})
		}
	}
	into[dotted(path...)] = setting{k, path, value}
}

// bareValue matches a line whose value is no number, and has neither quotes nor brackets.
var bareValue = lazy.Regexp(`^\s*[\w.-]+\s*=\s*([^\s\d"'\[{#=+-][^"'#]*?)\s*(?:#.*)?$`)

var typewritten = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", "\u00a0", " ")

func (r *reading) syntaxError() assist.Problem {
	start := r.lineStart(max(r.flaw.span.Start, r.start()))
	line := r.text[start:r.lineEnd(start)]
	if retyped := typewritten.Replace(line); retyped != line && parse(retyped).flaw == nil && parse(line).flaw != nil {
		span := assist.Span{Start: start, End: start + len(line)}
		return assist.Error.At(r.text, span, "this line has curly quotes or no-break spaces, as text from a web page can; retype them").
			FixedBy(assist.Fix{Title: "Use plain quotes and spaces", Span: span, Text: retyped})
	}
	if m := bareValue().FindStringSubmatchIndex(line); m != nil && len(r.text) <= maxSize {
		if word := line[m[2]:m[3]]; word != "true" && word != "false" {
			span := assist.Span{Start: start + m[2], End: start + m[3]}
			return assist.Error.At(r.text, span, "a string needs quotes around it").
				FixedBy(assist.Fix{Title: "Add quotes", Span: span, Text: literal(word)})
		}
	}
	problem := assist.Error.At(r.text, r.flaw.span, "%s", r.flaw.message)
	switch {
	case strings.Contains(problem.Message, "escape"):
		problem.Message += "; a backslash stays as it is between 'single quotes'"
	case strings.Contains(problem.Message, "already been defined") && strings.HasPrefix(strings.TrimSpace(line), "["):
		problem.Message += "; move these lines up into the table of that name"
	}
	return problem
}

func (r *reading) badValue(k *key, path []string, value any, must error) assist.Problem {
	e, span := r.find(path)
	direct := e != nil && len(e.path) == len(path) && !e.isHeader()
	if direct {
		span = e.value
	}
	problem := assist.Error.At(r.text, span, "%s must %v", dotted(path...), must)
	if direct && k.lastName() == "*" && path[0] != "hooks" {
		problem.Message += "; write it under [" + dotted(path[0]) + ".NAME]"
	}
	if k.kind == someTables {
		problem.Message += "; start each with [[" + k.name + "]]"
	}
	if text, isString := value.(string); isString && direct {
		if near, ok := assist.Nearest(text, k.allowed); ok {
			text = near
		}
		if meant, err := k.read(text); err == nil {
			return problem.FixedBy(assist.Fix{Title: "Change to " + literal(meant), Span: span, Text: literal(meant)})
		}
	}
	return problem
}

// checkModels warns of models that no provider serves. The settings of the file
// that this one overrides are in under.
func (r *reading) checkModels(under settings) {
	served := providersIn(under, r.settings)
	for _, name := range r.settings.names() {
		s := r.settings[name]
		if s.key.kind != aModel || s.value == "" {
			continue
		}
		provider, model, _ := strings.Cut(s.value.(string), "/")
		if slices.Contains(served, provider) {
			continue
		}
		e, _ := r.find(s.path)
		problem := assist.Warning.At(r.text, e.value, "unknown provider %q", provider)
		if near, ok := assist.Nearest(provider, served); ok {
			problem.Message += "; did you mean " + literal(near) + "?"
			problem = problem.FixedBy(assist.Fix{Title: "Change to " + near, Span: e.value, Text: literal(near + "/" + model)})
		} else {
			problem.Message += "; use a built-in one (" + strings.Join(providersIn(), ", ") + "), or give its base_url under [" + dotted("providers", provider) + "]"
		}
		r.problems = append(r.problems, problem)
	}
	r.sortProblems()
}

// providersIn returns the built-in providers, then those that have an address in files.
func providersIn(files ...settings) []string {
	var builtIn, own []string
	for _, preset := range Presets() {
		builtIn = append(builtIn, preset.Provider)
	}
	for _, file := range files {
		for _, s := range file {
			if (s.key.name == "providers.*.base_url" || s.key.name == "providers.*.command") && !slices.Contains(builtIn, s.path[1]) {
				own = append(own, s.path[1])
			}
		}
	}
	slices.Sort(own)
	return append(builtIn, slices.Compact(own)...)
}
