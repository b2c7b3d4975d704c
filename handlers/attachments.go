package handlers

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/internal/fault"
	"squadls/squads/tasks"
)

// An attachment is a text file or an image, which may lie outside the workspace.
type attachment struct {
	URI uri.URI `json:"uri"`
	// Range stands for the whole lines that it touches. The default is all of the file.
	Range *protocol.Range `json:"range,omitzero"`
}

func attachmentsOf(given []attachment) (all []tasks.Attachment, err error) {
	for _, a := range given {
		if !a.URI.IsFile() {
			return nil, fault.Invalid.Errorf("the attachment %.200q is not a file; save it first", a.URI)
		}
		file := tasks.Attachment{Path: a.URI.FsPath()}
		if a.Range != nil {
			first, last := a.Range.Start, a.Range.End
			if last.Line < first.Line {
				first, last = last, first
			}
			if last.Character == 0 && last.Line > first.Line {
				last.Line--
			}
			file.Line, file.EndLine = int(first.Line)+1, int(last.Line)+1
		}
		all = append(all, file)
	}
	return all, nil
}
