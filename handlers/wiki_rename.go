package handlers

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/internal/paths"
	"squadls/wiki"
	"squadls/workspace"
)

// renameFilters has the editor ask about every rename: any file may be linked to.
var renameFilters = []protocol.FileOperationFilter{{Scheme: new("file"), Pattern: protocol.FileOperationPattern{Glob: "**"}}}

// willRenameFiles keeps links alive when the editor moves files.
func (v view) willRenameFiles(ctx context.Context, params protocol.RenameFilesParams) (*protocol.WorkspaceEdit, error) {
	var moves []wiki.Move
	for _, rename := range params.Files {
		from, fromErr := entryOf(rename.OldURI)
		to, toErr := entryOf(rename.NewURI)
		if fromErr == nil && toErr == nil {
			moves = append(moves, wiki.Move{From: from, To: to})
		}
	}
	changes, err := v.relink(ctx, moves)
	if len(changes) == 0 {
		return nil, err
	}
	return &protocol.WorkspaceEdit{DocumentChanges: changes}, err
}

type renamePageArgument struct {
	URI    string `json:"uri"`
	NewURI string `json:"newUri"`
}

// renameActions offers to name a page after words selected in its title, since a
// plain client cannot ask for a name.
func (v view) renameActions(at cursor) []action {
	name := strings.TrimSpace(strings.TrimLeft(at.file.text.Slice(at.span), "# "))
	line := at.file.text.Slice(at.file.text.Lines(at.span))
	if isIdle(name) || !strings.HasPrefix(line, "# ") || strings.ContainsAny(line, "\r\n") || strings.ContainsAny(name, `/\:*?"<>|#^[]`) {
		return nil
	}
	s, _ := v.assistantsOf(at.file.uri)
	to := filepath.Join(filepath.Dir(s.path), name+filepath.Ext(s.path))
	if pages := s.workspace.Snapshot().Wiki; pages == nil || !pages.Holds(s.path) || to == s.path {
		return nil
	}
	title := "Rename this page to “" + brief(filepath.Base(to)) + "”, with its links"
	return []action{{title, renamePageCommand, renamePageArgument{string(s.uri), fileuri.Path(to).URI()}}}
}

// renamePage has the editor update a page's links and then move it.
func (v view) renamePage(ctx context.Context, argument renamePageArgument) error {
	from, err := pathOf(argument.URI)
	if err != nil {
		return err
	}
	to, err := pageAt(v.session.open(v.rootOf(from)), argument.NewURI)
	if err != nil {
		return err
	}
	if strings.ContainsAny(filepath.Base(to), "|#^[]") {
		return fault.Invalid.Errorf("nothing was renamed: no link could name %s; leave out | # ^ [ and ]", filepath.Base(to))
	}
	source, err := os.Stat(from)
	if err != nil {
		return fault.NotFound.Errorf("nothing was renamed: %w; save the page first", err)
	}
	// Where letter case does not count, a new spelling names the same file.
	if other, err := os.Stat(to); err == nil && !os.SameFile(source, other) {
		return fault.Conflict.Errorf("nothing was renamed: there is a page %s already", to)
	}
	changes, err := v.relink(ctx, []wiki.Move{{From: from, To: to}})
	if err != nil {
		return err
	}
	changes = append(changes, &protocol.RenameFile{Kind: "rename", OldURI: v.reader().uriOf(from), NewURI: uri.File(to)})
	return v.applyRename("Rename page", filepath.Base(from), changes)
}

func (v view) applyRename(label, what string, changes []protocol.DocumentChange) error {
	var result protocol.ApplyWorkspaceEditResult
	params := &protocol.ApplyWorkspaceEditParams{Label: &label, Edit: protocol.WorkspaceEdit{DocumentChanges: changes}}
	if err := v.session.call(protocol.MethodWorkspaceApplyEdit, params, &result); err != nil || !result.Applied {
		return fault.EditRefused.Errorf("the editor did not rename %s (%s)", what, refusal(result, err))
	}
	return nil
}

// relink returns the edits that moves call for.
func (v view) relink(ctx context.Context, moves []wiki.Move) ([]protocol.DocumentChange, error) {
	// To move a source file must not take reading the whole project.
	mayHoldPages := slices.ContainsFunc(moves, func(move wiki.Move) bool {
		info, err := os.Stat(move.From)
		return wiki.IsMarkdown(move.From) || err == nil && info.IsDir()
	})
	return v.inEveryWiki(ctx, func(root string, pages *wiki.Wiki) []wiki.Edit {
		all := mayHoldPages || slices.ContainsFunc(moves, func(move wiki.Move) bool { return pages.Lists(move.From) })
		return pages.Rename(ctx, moves, v.linkingCode(ctx, root, pages, all))
	})
}

// inEveryWiki gathers the edits for each folder of the editor.
func (v view) inEveryWiki(ctx context.Context, editsIn func(root string, pages *wiki.Wiki) []wiki.Edit) (changes []protocol.DocumentChange, err error) {
	roots, err := v.roots()
	if err != nil {
		return nil, err
	}
	texts := v.reader()
	byFile := map[string]*protocol.TextDocumentEdit{}
	made := map[wiki.Place]bool{} // The home's pages are in every folder's wiki.
	for _, root := range roots {
		for _, edit := range editsIn(root, v.session.open(root).Wiki().With(v.pageBuffers())) {
			if made[edit.Place] {
				continue
			}
			made[edit.Place] = true
			location := texts.locate(edit.Place)
			change := byFile[edit.File]
			if change == nil {
				change = &protocol.TextDocumentEdit{}
				change.TextDocument.URI, byFile[edit.File] = location.URI, change
				if open := v.fileAt(edit.File); open != nil {
					change.TextDocument.Version = new(open.version)
				}
			}
			change.Edits = append(change.Edits, &protocol.TextEdit{Range: location.Range, NewText: edit.Text})
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err // Half the edits would be worse than none.
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		changes = append(changes, byFile[file])
	}
	return changes, nil
}

func pathOf(name string) (string, error) {
	entry, err := entryOf(name)
	if err != nil {
		return "", err
	}
	return paths.Real(entry), nil
}

// entryOf does not follow a symlink that a URI names: to move one leaves its target where it is.
func entryOf(name string) (string, error) {
	parsed, err := uri.ParseStrict(name)
	if err != nil || !parsed.IsFile() {
		return "", fault.Invalid.Errorf("%q is not a file URI", name)
	}
	dir, base := filepath.Split(filepath.Clean(parsed.FsPath()))
	return filepath.Join(paths.Real(filepath.Clean(dir)), base), nil
}

// pageAt returns the path of a URI that must be the place for a page.
func pageAt(w *workspace.Workspace, name string) (string, error) {
	path, err := pathOf(name)
	if err == nil && !w.Wiki().Holds(path) {
		err = fault.Invalid.Errorf("%s is not a Markdown file in a wiki folder (see wiki.dirs)", path)
	}
	return path, err
}
