package config

import (
	"regexp"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
)

// What can stand on a line before the cursor. The last group is the word being typed.
var (
	inHeader = lazy.Regexp(`^\s*(\[\[?)\s*([\w.-]*)$`)
	inKey    = lazy.Regexp(`^\s*((?:[\w-]+\.)*)([\w-]*)$`)
	inValue  = lazy.Regexp(`^\s*([\w.-]+)\s*=\s*(["']?[^\s"'#\[{]*)$`)
)

// What is left of that word after the cursor.
var (
	restOfHeader = lazy.Regexp(`^[\w.-]*(\s*\]\]?)?`)
	restOfKey    = lazy.Regexp(`^[\w-]*`)
	restOfValue  = lazy.Regexp(`^[^\s"'#]*["']?`)
)

// Complete offers tables, keys or values at an offset in the text of the config file at path.
func (p Places) Complete(path, text string, offset int) []assist.Completion {
	whole := &document{text: text}
	if offset < whole.start() || offset > len(text) || len(text) > maxSize {
		return nil
	}
	start, end := whole.lineStart(offset), whole.lineEnd(offset)
	before, after := text[start:offset], text[offset:end]
	// The other lines say which table this is, and what is set already.
	c := completer{reading: read(text[:start] + text[end:]), inWorkspace: p.isWorkspaceFile(path)}
	for _, e := range c.entries {
		if e.value.Start < start && start < e.value.End {
			return nil // The line is inside a string or a list.
		}
		if e.isHeader() && e.value.End < start {
			c.table = e.path
		}
	}
	word := func(typed string, rest *regexp.Regexp) assist.Span {
		return assist.Span{Start: offset - len(typed), End: offset + len(rest.FindString(after))}
	}

	if m := inHeader().FindStringSubmatch(before); m != nil {
		return c.headers(word(m[2], restOfHeader()), m[1])
	}
	if m := inKey().FindStringSubmatch(before); m != nil {
		span := word(m[2], restOfKey())
		return c.keys(span, c.resolve(m[1]), strings.TrimSpace(text[span.End:end]))
	}
	if m := inValue().FindStringSubmatch(before); m != nil {
		return c.choices(word(m[2], restOfValue()), keyAt(c.resolve(m[1])), p.under(path))
	}
	return nil
}

type completer struct {
	*reading
	table       []string
	inWorkspace bool
}

func (c completer) resolve(key string) []string {
	return slices.Concat(c.table, strings.FieldsFunc(key, func(r rune) bool { return r == '.' }))
}

func (c completer) offer(k *key, label string, span assist.Span, text string) assist.Completion {
	return assist.Completion{Label: label, Detail: k.takes(), Doc: k.explain(c.inWorkspace), Span: span, Text: text}
}

func (c completer) headers(span assist.Span, opening string) (offers []assist.Completion) {
	for i := range keys {
		k := &keys[i]
		if !k.hasHeader() || strings.Contains(k.name, "*") || (k.kind == someTables) != (opening == "[[") {
			continue
		}
		closing := strings.Repeat("]", len(opening))
		if named := keyAt(below(k.path(), "*")); named != nil && k.kind == aTable {
			offers = append(offers, c.offer(named, named.title(), span, named.title()+closing))
		} else if taken, _ := c.find(k.path()); taken == nil || k.kind == someTables {
			offers = append(offers, c.offer(k, k.name, span, k.name+closing))
		}
	}
	return offers
}

func (c completer) keys(span assist.Span, table []string, restOfLine string) (offers []assist.Completion) {
	for _, k := range keysIn(table) {
		name := k.lastName()
		if taken, _ := c.find(below(table, name)); taken != nil || k.hasHeader() {
			continue
		}
		text := name
		if !strings.HasPrefix(restOfLine, "=") {
			text += " = "
		}
		offers = append(offers, c.offer(k, name, span, text))
	}
	return offers
}

func (c completer) choices(span assist.Span, k *key, under settings) (offers []assist.Completion) {
	if k == nil {
		return nil
	}
	var choices []string
	for _, value := range k.allowed {
		choices = append(choices, literal(value))
	}
	switch k.kind {
	case aBoolean:
		choices = []string{"true", "false"}
	case aModel:
		examples := map[string]string{}
		for _, preset := range Presets() {
			examples[preset.Provider] = preset.Example
		}
		for _, provider := range providersIn(under, c.settings) {
			choices = append(choices, literal(provider+"/"+examples[provider]))
		}
	}
	for _, choice := range choices {
		offers = append(offers, c.offer(k, choice, span, choice))
	}
	return offers
}
