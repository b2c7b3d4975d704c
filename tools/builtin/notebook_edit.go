package builtin

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// editNotebook is edit for the text of cells, as they are shown. It rewrites
// only their sources. An old that is in no cell may be a part of the JSON.
func editNotebook(content, old, replacement string, all bool) (edited string, count int, err error) {
	n, ok := parseNotebook(content)
	sources := sourcesIn(content)
	if !ok || old == "" || len(sources) != len(n.Cells) {
		return edit(content, old, replacement, all)
	}
	edited = content
	for i, cell := range slices.Backward(n.Cells) {
		if !strings.Contains(plain(string(cell.Source))+"\n", old) {
			continue
		}
		if !all && (count > 0 || strings.Count(string(cell.Source), old) > 1) {
			return "", 0, severalMatches(plain(n.String()), old)
		}
		source, places, err := edit(string(cell.Source), old, replacement, all)
		if err != nil {
			return "", 0, err
		}
		at := sources[i]
		edited, count = edited[:at.start]+storedLike(content[at.start:at.end], source)+edited[at.end:], count+places
	}
	if count > 0 {
		return edited, count, nil
	}
	if !strings.Contains(plain(content), old) {
		return "", 0, notInACell(plain(n.String()), old, replacement)
	}
	if edited, count, err = edit(content, old, replacement, all); err == nil && !json.Valid([]byte(plain(edited))) {
		return "", 0, errors.New("it would no longer be valid JSON")
	}
	return edited, count, err
}

func notInACell(shown, old, replacement string) error {
	if strings.Contains(shown, old) {
		return errors.New(`"old" must lie within the text of one cell, without its heading, its output or a part that is ` + unshownBytes)
	}
	return noMatch(shown, old, replacement)
}

// storedLike encodes a source in the layout of the one that it replaces.
func storedLike(stored, source string) string {
	inner, isList := strings.CutPrefix(strings.TrimSuffix(stored, "]"), "[")
	if !isList {
		return quote(source)
	}
	var lines []string
	for line := range strings.Lines(source) {
		lines = append(lines, quote(line))
	}
	if lines == nil {
		return "[]"
	}
	const space = " \t\r\n"
	before, after := inner[:len(inner)-len(strings.TrimLeft(inner, space))], inner[len(strings.TrimRight(inner, space)):]
	return "[" + before + strings.Join(lines, ","+before) + after + "]"
}

// quote leaves < > & as they are, like Jupyter.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any string can be encoded.
	return strings.TrimSpace(quoted.String())
}

// A member is where a value lies in a JSON text.
type member struct {
	start, end int
}

func sourcesIn(content string) (sources []member) {
	whole := member{start: len(content) - len(strings.TrimPrefix(content, bom)), end: len(content)}
	for _, cells := range whole.members(content, "cells") {
		for _, cell := range cells.members(content, "") {
			sources = append(sources, cell.members(content, "source")...)
		}
	}
	return sources
}

// members returns the values that an object has under a name or, with none, those of an array.
func (m member) members(content, name string) (found []member) {
	decoder := json.NewDecoder(strings.NewReader(content[m.start:m.end]))
	opening, _ := decoder.Token() // After an error there is no more.
	for decoder.More() {
		key := json.Token("")
		if opening == json.Delim('{') {
			key, _ = decoder.Token()
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return nil
		}
		if end := m.start + int(decoder.InputOffset()); key == name {
			found = append(found, member{end - len(value), end})
		}
	}
	return found
}
