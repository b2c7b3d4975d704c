package agent

import (
	"slices"

	"squadls/internal/picture"
	"squadls/squads/internal/llm"
)

// An Attachment is a file that came with the developer's words, as it was then. Its content is stored apart, under ID.
type Attachment struct {
	ID      string
	Name    string // with its lines, if it is a part of a file
	Outside bool   `json:",omitzero"` // it is not in the project

	Image *picture.Image `json:",omitzero"`
	// Quoted is as much of the start of a text as the prompt has room for, and Size the bytes of all of it.
	Quoted string `json:",omitzero"`
	Size   int    `json:",omitzero"`
}

// Attachments are those of one message, or of a whole request.
type Attachments []Attachment

// Attached returns all that came with a request and its follow-ups.
func (r Request) Attached() Attachments {
	all := slices.Clone(r.Attachments)
	for _, revision := range r.Revisions {
		all = append(all, revision.Attachments...)
	}
	return all
}

// Images returns the images, without their data.
func (all Attachments) Images() (images []picture.Image) {
	for _, a := range all {
		if a.Image != nil {
			images = append(images, *a.Image)
		}
	}
	return images
}

// HasText reports whether any of them is a text.
func (all Attachments) HasText() bool { return len(all.Images()) < len(all) }

// Fit cuts the longest quotations, so that together they take at most an eighth of a window.
func (all Attachments) Fit(window int) {
	const maxBytes = 64 << 10
	var texts []string
	for _, a := range all {
		texts = append(texts, a.Quoted)
	}
	limit := fairShare(min(maxBytes, window*llm.BytesPerToken/8), texts...)
	for i, text := range texts {
		all[i].Quoted = firstLines(text, limit)
	}
}

// unquoted returns the attachments by name alone.
func (all Attachments) unquoted() Attachments {
	named := slices.Clone(all)
	for i := range named {
		named[i].Quoted = ""
	}
	return named
}
