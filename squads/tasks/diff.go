package tasks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/markdown"
	"squadls/squads/internal/change"
)

// A Diff is what a task changed.
type Diff struct {
	Patch string     `json:"patch"`
	Files []FileDiff `json:"files"`
	// Version names this diff. A revision makes another.
	Version string `json:"version"`
}

// A FileDiff holds both texts of a changed file. A text is nil if the file is
// absent on that side, or binary.
type FileDiff struct {
	Path   string  `json:"path"`
	Before *string `json:"before"`
	After  *string `json:"after"`
	// Hunks can be accepted one by one. A file that is added, deleted or binary has none.
	Hunks []Hunk `json:"hunks"`
}

// A Hunk is one run of changed lines. Lines count from 1, and a side with none
// names the line before which they would be.
type Hunk struct {
	BeforeLine  int  `json:"beforeLine"`
	BeforeCount int  `json:"beforeCount"`
	AfterLine   int  `json:"afterLine"`
	AfterCount  int  `json:"afterCount"`
	Accepted    bool `json:"accepted"`
}

// Diff returns what a task has changed, whatever its state.
func (c *Client) Diff(ctx context.Context, id string) (Diff, error) {
	l, r, err := c.find(ctx, id)
	if err = cmp.Or(err, r.hasResults()); err != nil {
		return Diff{}, err
	}
	stored, err := l.storedChanges(ctx, r.ID)
	if err != nil {
		return Diff{}, err
	}
	files, err := change.LoadAll(ctx, l.Read().Blobs(r.ID), stored)
	diff := Diff{Patch: change.Patch(files), Files: make([]FileDiff, len(files)), Version: versionOf(stored)}
	accepted := r.acceptedFiles()
	for i, f := range files {
		name := change.Name(f.Path)
		diff.Files[i] = FileDiff{Path: name, Hunks: []Hunk{}}
		diff.Files[i].Before, diff.Files[i].After = f.Texts()
		for n, h := range f.Hunks() {
			taken := accepted[name] || slices.Contains(r.AcceptedHunks[name], n)
			diff.Files[i].Hunks = append(diff.Files[i].Hunks, Hunk{h.BeforeLine, h.BeforeCount, h.AfterLine, h.AfterCount, taken})
		}
	}
	return diff, err
}

func versionOf(files []change.Stored) string { return digest(files)[:16] }

// annotate lists comments, each with its line: the numbers may not hold in the next checkout.
func (d Diff) annotate(comments []Finding) string {
	lines := map[string][]string{}
	for _, f := range d.Files {
		if f.After != nil && slices.ContainsFunc(comments, func(c Finding) bool { return c.Path == f.Path }) {
			lines[f.Path] = strings.Split(*f.After, "\n")
		}
	}
	var text strings.Builder
	for _, comment := range comments {
		fmt.Fprintf(&text, "\n- %s:%d", comment.Path, comment.Line)
		if file := lines[comment.Path]; comment.Line >= 1 && comment.Line <= len(file) && brief(file[comment.Line-1]) != "" {
			text.WriteString(" " + markdown.Code(brief(file[comment.Line-1])))
		}
		text.WriteString(": " + strings.TrimSpace(comment.Message))
	}
	return text.String()
}
