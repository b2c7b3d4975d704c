package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"squadls/squads/internal/llm"
	"squadls/tools"
)

// The bounds of a preface. In a small window, its files get an eighth of that instead.
const (
	maxShownFiles = 5
	maxShownBytes = 32 << 10
	leastShown    = 256 // bytes of a file that are worth showing
	linesAbove    = 20  // a selection, in a file that does not fit
)

// A Preface shows an agent the project before its assignment, so that it need not guess.
type Preface struct {
	// All that is shown comes from calls of file_ops, so that hooks and policies judge
	// it as they would the agent's own. What they refuse or ask about is left out.
	Tools  *tools.Registry
	Caller tools.Caller
	// Workspace is the developer's folder, in which their absolute paths start.
	Workspace string
	Window    int // zero if not known
	// Conventions, if set, returns the words for those that cover the files that are shown.
	Conventions func(files ...string) string

	Request  Request
	Route    *Route
	Newcomer bool // is shown a list of files
	Author   bool // is shown the text of those that are named
}

type shownFile struct {
	Path, Text string
	From       int // the first line, if Text is not the whole file
}

// Prompt returns the text of the preface, which may be empty.
func (p Preface) Prompt(ctx context.Context) string {
	if _, offered := p.Tools.Lookup(fileTool); !offered || !p.Newcomer && !p.Author {
		return ""
	}
	var shown struct {
		Listing string
		Partial bool
		Files   []shownFile
	}
	all := p.list(ctx, ".", true)
	named := p.namedFiles(all.entries)
	if p.Newcomer {
		shown.Listing, shown.Partial = p.overview(ctx, all, named)
	}
	if p.Author {
		shown.Files = p.read(ctx, named)
	}
	text := render("preface", shown)
	if p.Conventions != nil {
		var files []string
		for _, file := range shown.Files {
			files = append(files, file.Path)
		}
		text += p.Conventions(files...)
	}
	return text
}

// read gives each file an equal share of the room that those before it have left.
func (p Preface) read(ctx context.Context, named []namedFile) (files []shownFile) {
	room := min(maxShownBytes, cmp.Or(p.Window, DefaultWindow)*llm.BytesPerToken/8)
	for i, name := range named {
		share := room / (len(named) - i)
		if share < leastShown {
			continue
		}
		file := shownFile{Path: name.path}
		text, more, ok := p.call(ctx, fileArgs{Operation: "read", Path: name.path})
		if ok && (more || len(text) > share) {
			if file.From = max(1, name.line-linesAbove); file.From > 1 {
				text, _, ok = p.call(ctx, fileArgs{Operation: "read", Path: name.path, Offset: file.From})
			}
			if len(text) > share {
				text = text[:strings.LastIndexByte(text[:share], '\n')+1]
			}
		}
		if ok && text != "" {
			file.Text = text
			files, room = append(files, file), room-len(text)
		}
	}
	return files
}

const fileTool = "file_ops"

type fileArgs struct {
	Operation string `json:"operation"`
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty"`
	Offset    int    `json:"offset,omitempty"`
}

// call returns a page from file_ops, and whether more follow.
func (p Preface) call(ctx context.Context, args fileArgs) (page string, more, ok bool) {
	arguments, _ := json.Marshal(args) // Its fields are plain.
	result := p.Tools.Call(ctx, p.Caller, fileTool, arguments)
	if !result.Success || result.Image != nil {
		return "", false, false
	}
	last := strings.LastIndexByte(result.Text, '\n') + 1
	if strings.HasPrefix(result.Text[last:], "[lines ") {
		return result.Text[:last], true, true
	}
	return result.Text, false, true
}
