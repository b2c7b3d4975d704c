package tasks

import "slices"

// MaxAttachmentBytes bounds a file that is attached, whole or in part.
const MaxAttachmentBytes = 32 << 20

// An Attachment is a text file or an image that goes with a request. It may lie outside the workspace.
type Attachment struct {
	Path string // absolute, with its symlinks as the user gave them
	// Line and EndLine count from 1, and are zero for the whole file.
	Line, EndLine int
	// Content, if not nil, is what the client has sent of it, so that nothing is read. It then needs a Name if it has no Path.
	Content []byte
	Name    string
}

// Attach lists a file among those that came with the task.
func (r *Record) Attach(name string) {
	if !slices.Contains(r.Attachments, name) {
		r.Attachments = append(r.Attachments, name)
	}
}
