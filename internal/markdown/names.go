package markdown

import (
	"strings"

	"squadls/internal/lazy"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"go.yaml.in/yaml/v3"
)

// maxNameBytes bounds a title, alias or heading.
const maxNameBytes = 500

// Names returns the title and aliases in a page's frontmatter. The title is
// otherwise its first level 1 heading. They share no memory with text.
func Names(text string) (title string, aliases []string) {
	front, body := frontmatter(text)
	if strings.Contains(front, "title") || strings.Contains(front, "alias") {
		var fields struct{ Title, Alias, Aliases yaml.Node }
		_ = yaml.Unmarshal([]byte(front), &fields) // Broken frontmatter names nothing.
		title, aliases = oneLine(fields.Title.Value), append(listOf(fields.Aliases), listOf(fields.Alias)...)
	}
	if title != "" {
		return title, aliases
	}
	// Most pages start with their title, and then the rest need not be parsed.
	if first, _, _ := strings.Cut(strings.TrimLeft(text[body:], "\r\n"), "\n"); strings.HasPrefix(first, "# ") {
		if words := strings.TrimSpace(first[len("# "):]); words != "" && !strings.ContainsAny(words, "#{<") {
			return strings.Clone(plain(words)), aliases
		}
		text = first
	}
	for _, heading := range Parse(text).Headings {
		if heading.Level == 1 {
			return strings.Clone(heading.Text), aliases
		}
	}
	return "", aliases
}

// Address returns the id and slug in a page's frontmatter, from which site builders make its URL.
func Address(text string) (id, slug string) {
	front, _ := frontmatter(text)
	var fields struct{ ID, Slug yaml.Node }
	_ = yaml.Unmarshal([]byte(front), &fields) // Broken frontmatter names nothing.
	return fields.ID.Value, fields.Slug.Value
}

// listOf reads a YAML list, or a string with commas.
func listOf(node yaml.Node) (items []string) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		items = strings.Split(node.Value, ",")
	}
	for _, item := range node.Content {
		items = append(items, item.Value)
	}
	for i := range items {
		items[i] = oneLine(items[i])
	}
	return items
}

// frontmatter returns the YAML that a text starts with, if any, and the offset of the rest.
func frontmatter(text string) (front string, body int) {
	bom := len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	start, at := 0, bom
	for line := range strings.Lines(text[bom:]) {
		switch mark := strings.TrimRight(line, " \t\r\n"); {
		case start == 0 && mark != "---":
			return "", bom
		case start == 0:
			start = at + len(line)
		case mark == "---" || mark == "...":
			return text[start:at], at + len(line)
		}
		at += len(line)
	}
	return "", bom
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text[:min(len(text), maxNameBytes)], "")), " ")
}

// wholeParser reads Markdown as editors do. Hostile input makes it slow, so it gets only short texts.
var wholeParser = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

var wikiBrackets = lazy.Regexp(`\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]`)

// plain returns a heading's words without their markup.
func plain(heading string) string {
	if heading = oneLine(heading); !strings.ContainsAny(heading, "*_`[<\\&") {
		return heading
	}
	source := []byte("# " + wikiBrackets().ReplaceAllString(heading, "$1"))
	var words []byte
	_ = ast.Walk(wholeParser.Parse(gtext.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if entering && node.IsRaw() {
				words = append(words, node.Value(source)...)
			} else if entering {
				words = append(words, util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(node.Value(source))))...)
			}
		}
		return ast.WalkContinue, nil
	})
	return oneLine(string(words))
}
