package agent

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"squadls/internal/markdown"
	"squadls/internal/paths"
	"squadls/squads/internal/llm"
)

// maxConventionBytes bounds each file, and all that one imports, since they are sent with every request.
const maxConventionBytes = 32 << 10

// ConventionNames are those of a folder's file, in any letter case. The first that has text counts.
var ConventionNames = []string{"AGENTS.md", "CLAUDE.md"}

// A Convention is a file in which a project instructs agents.
type Convention struct {
	Path string
	Text string
	Cut  bool // the file goes on past Text
	// Folder is the one that it is about. That of an imported file is its importer's.
	Folder string `json:",omitzero"`
}

// A Rulebook reads a project's conventions. Its paths have slashes, and start at Top.
type Rulebook struct {
	Top string
	// Protected reports whether a file, named by its real path, is not to be read.
	Protected func(path string) bool
}

// DownTo returns the conventions of each folder from the top down to this one.
func (b Rulebook) DownTo(folder string) (found []Convention) {
	for dir := path.Clean(folder); ; dir = path.Dir(dir) {
		if found = append(b.Of(dir), found...); dir == path.Dir(dir) {
			return found
		}
	}
}

// Of returns a folder's own file, if it has one, and then what that imports.
func (b Rulebook) Of(folder string) []Convention {
	entries, _ := os.ReadDir(filepath.Join(b.Top, folder)) // A folder that is not there has no conventions.
	for _, name := range ConventionNames {
		for _, entry := range entries {
			if !strings.EqualFold(entry.Name(), name) {
				continue
			}
			if own, ok := b.read(path.Join(folder, entry.Name()), folder, maxConventionBytes); ok {
				return b.withImports(own)
			}
		}
	}
	return nil
}

// read returns a file that has text. A cloned project could aim a link or an import at a private one.
func (b Rulebook) read(name, folder string, maxBytes int) (_ Convention, ok bool) {
	top := paths.Real(b.Top)
	target, err := filepath.EvalSymlinks(filepath.Join(top, name))
	within, inside := paths.Within(top, target)
	if err != nil || !inside || !filepath.IsLocal(name) || slices.Contains(strings.Split(strings.ToLower(within), "/"), ".git") ||
		b.Protected(target) || b.Protected(filepath.Join(top, name)) {
		return Convention{}, false
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() {
		return Convention{}, false
	}
	file, err := os.OpenInRoot(top, within)
	if err != nil {
		return Convention{}, false
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(decoded, int64(maxBytes)+1))
	text := strings.ToValidUTF8(string(data[:min(len(data), maxBytes)]), "")
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	return Convention{Path: name, Text: text, Cut: len(data) > maxBytes, Folder: folder}, err == nil && text != "" && !strings.Contains(text, "\x00")
}

// Covers reports whether the convention is about a file.
func (c Convention) Covers(file string) bool {
	return c.Folder == "." || strings.HasPrefix(file, c.Folder+"/")
}

// ConventionRoom returns the bytes that nested conventions may add to a message.
func ConventionRoom(window int) int { return min(2*maxConventionBytes, window*llm.BytesPerToken/8) }

// Untold returns the words for those conventions that no message holds, redacted. Past room, it gives the start of
// each. It goes by their whole text: a heading alone could have been put in a file to keep them from a reviewer.
func Untold(conventions []Convention, messages []llm.Message, room int, redact func(string) string) string {
	var texts []string
	for _, c := range conventions {
		texts = append(texts, c.Text)
	}
	share := max(leastShown, fairShare(room, texts...))
	var told strings.Builder
	for _, c := range conventions {
		c.Text = redact(c.Text) // Before the cut, which could leave half a key.
		whole := strings.TrimSpace(render("conventions", []Convention{c}))
		if start, isCut := markdown.Clip(c.Text, share); isCut {
			c.Text, c.Cut = start, true
		}
		words := strings.TrimSpace(render("conventions", []Convention{c}))
		holds := func(m llm.Message) bool { return strings.Contains(m.Text, whole) || strings.Contains(m.Text, words) }
		if !slices.ContainsFunc(messages, holds) && !strings.Contains(told.String(), words) && told.Len() < 2*room {
			told.WriteString("\n\n" + words)
		}
	}
	return told.String()
}
