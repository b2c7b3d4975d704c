package handlers

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/wiki"
)

// headingActions offers to rename a heading that has been edited, or has words selected, since a
// plain client cannot ask for a name. The protocol's own rename is left to the user's Markdown server.
func (v view) headingActions(at cursor) []action {
	if !at.file.isMarkdown() || at.file.isTaskDocument() || !at.hasSelection() && at.file.linked == at.file.text.String() {
		return nil
	}
	s, _ := v.assistantsOf(at.file.uri)
	pages, span := s.workspace.Snapshot().Wiki, at.span
	if !at.hasSelection() {
		span.End = span.Start
	}
	if pages == nil || strings.Contains(strings.TrimSpace(at.file.text.Slice(span)), "\n") {
		return nil
	}
	r, found := pages.Retitling(s.doc(), s.linked, span)
	if !found {
		return nil
	}
	title := "Rename the heading “" + brief(r.Old) + "” to “" + brief(r.New) + "”, with its links"
	return []action{{inert(title), renameHeadingCommand, targetArgument{v.targetOf(at.file, span)}}}
}

// renameHeading has the editor update the links to a heading.
func (v view) renameHeading(ctx context.Context, argument targetArgument) error {
	f, span, err := v.locate(argument.Target)
	if err != nil {
		return err
	}
	r, found := v.session.open(v.rootOf(f.path)).Wiki().Retitling(f.doc(), f.linked, span)
	if !found {
		return fault.Invalid.Errorf("nothing was renamed: edit a heading, or select the words of it that should stay")
	}
	changes, err := v.inEveryWiki(ctx, func(root string, pages *wiki.Wiki) []wiki.Edit {
		return pages.Retitle(ctx, f.doc(), r, v.linkingCode(ctx, root, pages, true))
	})
	if err != nil {
		return err
	}
	text, words := f.linked, r.Earlier
	if words == (assist.Span{}) { // The heading is newer than that text.
		text, words = f.text.String(), r.Span
	}
	linked := text[:words.Start] + r.New + text[words.End:]
	v.session.replaceLinked(f.uri, f.linked, linked) // before the edit, which the user may follow with the next
	if len(changes) == 0 {
		v.session.show(protocol.MessageTypeInfo, inert("No link to “"+brief(r.Old)+"” needs a change."))
	} else if err = v.applyRename("Rename heading", "the heading", changes); err != nil {
		v.session.replaceLinked(f.uri, linked, f.linked)
	}
	return err
}

// replaceLinked notes which headings the links to an open file now name.
func (s *Session) replaceLinked(name uri.URI, old, linked string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open, found := s.files[name]; found && open.linked == old {
		next := *open
		next.linked = linked
		s.files[name] = &next
	}
}
