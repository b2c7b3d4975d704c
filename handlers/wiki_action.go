package handlers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
	"squadls/internal/paths"
	"squadls/workspace"
)

func (v view) lookUpActions(at cursor) []action {
	if !at.hasSelection() {
		return nil
	}
	return []action{{"Look up in wiki", lookUpCommand, targetArgument{v.targetOf(at.file, at.span)}}}
}

func (v view) newPageActions(at cursor) []action {
	if !at.hasSelection() {
		return nil
	}
	return []action{{"Save as a new wiki page", savePageCommand, targetArgument{v.targetOf(at.file, at.span)}}}
}

// selected returns the file, text and workspace of a target.
func (v view) selected(t target) (*file, string, *workspace.Workspace, error) {
	f, span, err := v.locate(t)
	if err != nil {
		return nil, "", nil, err
	}
	return f, f.text.Slice(span), v.session.open(v.rootOf(f.path)), nil
}

// lookUp opens the best page for a selection, other than the one that it is in.
func (v view) lookUp(ctx context.Context, argument targetArgument) error {
	f, query, w, err := v.selected(argument.Target)
	if err != nil {
		return err
	}
	hits, err := w.SearchOpenWiki(ctx, v.pageBuffers(), query, 2)
	if err != nil {
		return err
	}
	for _, hit := range hits {
		if page := string(hit.URI); paths.Real(page) != f.path {
			start := protocol.Position{Line: uint32(hit.Line - 1)}
			v.session.showRange(page, &protocol.Range{Start: start, End: start}, "The best page", true)
			return nil
		}
	}
	v.session.show(protocol.MessageTypeInfo, fmt.Sprintf("No wiki page matches “%s”.", oneLine(query, 28)))
	return nil
}

var titleWord = lazy.Regexp(`[\pL\pN][\pL\pN\pM_'’]*`)

// savePage makes a page of a selection, named by its first words.
func (v view) savePage(_ context.Context, argument targetArgument) error {
	const maxTitleWords, maxNamesakes = 8, 1000
	f, text, w, err := v.selected(argument.Target)
	if err != nil {
		return err
	}
	title := "Note"
	for line := range strings.Lines(text) {
		if words := titleWord().FindAllString(line, maxTitleWords); words != nil {
			title = strings.TrimSuffix(oneLine(strings.Join(words, " "), 60), "…")
			break
		}
	}
	body := strings.TrimSpace(text) + "\n"
	if !f.isMarkdown() {
		source, _ := paths.Within(w.Root(), f.path)
		body = "From " + markdown.Code(source) + ":\n\n" + markdown.Fence(strings.TrimPrefix(filepath.Ext(f.path), "."), text) + "\n"
	}
	if !strings.HasPrefix(body, "# ") {
		body = "# " + title + "\n\n" + body
	}

	name := strings.ToLower(strings.Join(strings.Fields(title), "-"))
	for n, suffix := 2, ""; n < maxNamesakes; n, suffix = n+1, fmt.Sprint("-", n) {
		page, err := w.Wiki().NewPagePath(name+suffix, f.path)
		if err != nil {
			return err
		}
		if err := v.session.addPage(w, page, body); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return fault.Conflict.Errorf("the wiki has too many pages named %s; begin the selection with other words", name)
}

type createPageArgument struct {
	scope
	URI string `json:"uri"`
}

func createPageAction(title string, w *workspace.Workspace, page string) action {
	return action{title, createPageCommand, createPageArgument{scope{fileuri.Path(w.Root()).URI()}, fileuri.Path(page).URI()}}
}

// createPage makes the page that a dead link names.
func (v view) createPage(_ context.Context, argument createPageArgument) error {
	root, err := rootFor(v.state, argument)
	if err != nil {
		return err
	}
	w := v.session.open(root)
	page, err := pageAt(w, argument.URI)
	if err != nil {
		return err
	}
	return v.session.addPage(w, page, "# "+strings.TrimSuffix(filepath.Base(page), filepath.Ext(page))+"\n\n")
}

// addPage writes a page that must not exist, and shows it. An editor asked to
// create the file would leave it empty on disk.
func (s *Session) addPage(w *workspace.Workspace, page, text string) error {
	if err := os.MkdirAll(filepath.Dir(page), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(page, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	w.WikiSource().Changed(page)
	s.showFile(page, "The new page", true)
	return nil
}
