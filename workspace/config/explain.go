package config

import (
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"squadls/internal/assist"
	"squadls/internal/markdown"
)

// Check returns the problems that the config file at path would have with this text.
func (p Places) Check(path, text string) []assist.Problem {
	r := read(text)
	r.checkModels(p.under(path))
	if p.isWorkspaceFile(path) {
		p.checkTrust(r, p.trustRecord())
	}
	return r.problems
}

// under returns the settings that the file at path overrides.
func (p Places) under(path string) settings {
	if !p.isWorkspaceFile(path) {
		return nil
	}
	source, _ := p.readSettled(HomeFile(p.Home), nil, 0) // That file reports its own problems.
	if r := read(source.text); !r.broken {
		return r.settings
	}
	source, _ = readSource(p.lastGood(HomeFile(p.Home)))
	return read(source.text).settings
}

// Explain describes the key at an offset in the text of the config file at path.
func (p Places) Explain(path, text string, offset int) (assist.Note, bool) {
	d := parse(text)
	if offset < d.start() || offset > len(text) {
		return assist.Note{}, false
	}
	// A key whose value is half typed is still explained.
	if before, _, found := strings.Cut(text[offset:d.lineEnd(offset)], "="); found && d.flaw != nil {
		d = parse(text[:offset] + before + "= 0")
	}
	for _, e := range d.entries {
		for i, span := range e.names {
			if !span.Holds(offset) {
				continue
			}
			if k := keyAt(e.path[:len(e.path)-len(e.names)+i+1]); k != nil {
				return assist.Note{Span: span, Markdown: markdown.Code(k.title()) + "\n\n" + k.explain(p.isWorkspaceFile(path))}, true
			}
		}
	}
	return assist.Note{}, false
}

// title returns the key's name as people read it.
func (k *key) title() string {
	return strings.NewReplacer("hooks.*", "hooks", "*", "NAME").Replace(k.name)
}

func (k *key) explain(inWorkspace bool) string {
	if k.hasHeader() {
		return k.doc
	}
	text := fmt.Sprintf("%s\n\nTakes %s. Default: %s.", k.doc, k.takes(), k.byDefault())
	if inWorkspace {
		text += " In this file it applies " + k.trust.String() + "."
	}
	return text
}

func (k *key) takes() string {
	if k.kind == aNumber {
		return fmt.Sprintf("%s from %d", k.kind, k.least)
	}
	return k.expected()
}

// byDefault returns Markdown.
func (k *key) byDefault() string {
	if k.unset != "" {
		return k.unset
	}
	text, _ := toml.Marshal(defaults()) // A test holds that the defaults can be written.
	s, found := read(string(text)).settings[k.name]
	switch {
	case k.kind == aList && !found:
		return "`[]`"
	case !found || s.value == "":
		return "none"
	}
	return markdown.Code(literal(s.value))
}

func (t trustRule) String() string {
	return [...]string{
		guarded:  "as trusted",
		harmless: "once trusted",
		folders:  "always inside the workspace, and as trusted outside",
	}[t]
}
