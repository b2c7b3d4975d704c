package handlers

import (
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"squadls/handlers/internal/document"
	"squadls/internal/assist"
	"squadls/internal/comment"
	"squadls/internal/fault"
	"squadls/squads/tasks"
)

// maxListed is how many versions of files are kept for commands that come late.
const maxListed = 16

// A target is the text that a code action was listed for. The user may type
// between seeing the action and choosing it.
type target struct {
	URI      uri.URI `json:"uri"`
	Checksum uint32  `json:"checksum"` // of the whole file
	Start    int     `json:"start"`
	End      int     `json:"end"`
}

type targetArgument struct {
	Target target `json:"target"`
}

func (v view) targetOf(f *file, span assist.Span) target {
	s := v.session
	s.mu.Lock()
	if !slices.Contains(s.listed, f) {
		s.listed = append(s.listed[max(0, len(s.listed)+1-maxListed):], f)
	}
	s.mu.Unlock()
	return target{f.uri, f.checksum(), span.Start, span.End}
}

// locate returns the file as it is now, and where the target's text has gone in it.
func (v view) locate(t target) (*file, assist.Span, error) {
	now, err := v.read(t.URI)
	if err != nil {
		return nil, assist.Span{}, err
	}
	v.session.mu.Lock()
	versions := append([]*file{now}, v.session.listed...)
	v.session.mu.Unlock()

	i := slices.IndexFunc(versions, func(f *file) bool { return f.uri == t.URI && f.checksum() == t.Checksum })
	if i < 0 || t.Start < 0 || t.Start > t.End || t.End > len(versions[i].text.String()) {
		return nil, assist.Span{}, now.changedMeanwhile()
	}
	span := document.Follow(assist.Span{Start: t.Start, End: t.End}, document.Diff(versions[i].text.String(), now.text.String()))
	if t.Start < t.End && strings.TrimSpace(now.text.Slice(span)) == "" {
		return nil, assist.Span{}, now.changedMeanwhile()
	}
	return now, span, nil
}

// locateDirective returns the instruction of a comment as it reads now, and the comment as a selection.
func (v view) locateDirective(t target) (string, *tasks.Selection, error) {
	f, span, err := v.locate(t)
	if err != nil {
		return "", nil, err
	}
	directive, ok := f.directive(span)
	if !ok {
		return "", nil, f.changedMeanwhile()
	}
	selection := f.selection(f.text.Lines(directive.Span))
	selection.Comment = directive.Removal
	return directive.Instruction, selection, nil
}

// directive returns the first squad: or TODO comment on the lines of span.
func (f *file) directive(span assist.Span) (comment.Directive, bool) {
	source := comment.Source{Name: f.path, Language: f.language, Text: f.text.String()}
	return source.Directive(f.text.Lines(span))
}

func (f *file) selection(span assist.Span) *tasks.Selection {
	return &tasks.Selection{Path: f.path, Text: f.text.String(), Span: span}
}

func (f *file) checksum() uint32 { return crc32.ChecksumIEEE([]byte(f.text.String())) }

func (f *file) changedMeanwhile() error {
	return fault.Conflict.Errorf("%s changed after the action was listed, so nothing was sent to the squad; choose the action again", filepath.Base(f.path))
}
