package tasks

import (
	"slices"
	"strings"

	"squadls/internal/fault"
)

// A Comment is the developer's remark on a line of a change. It is kept until a revision takes it to the squad.
type Comment struct {
	ID   int    `json:"id"`
	Path string `json:"path"`
	Line int    `json:"line"` // from 1
	// Removed is set if the line is counted in the file as it was before the change.
	Removed bool `json:"removed,omitzero"`
	// Code is the line as it was when the comment was made. Outdated is set if the change no longer has it.
	Code     string `json:"code"`
	Outdated bool   `json:"outdated,omitzero"`
	Message  string `json:"message"`
}

// Remarks are a task's comments. Last is the highest ID that has been given.
type Remarks struct {
	Unsent []Comment `json:"unsent,omitzero"`
	Last   int       `json:"last,omitzero"`
}

// Add keeps a comment, under a new ID.
func (r *Remarks) Add(c Comment) error {
	c.Message = strings.TrimSpace(c.Message)
	size := 0
	for _, one := range append(slices.Clip(r.Unsent), c) {
		size += len(one.Path) + len(one.Code) + len(one.Message)
	}
	switch {
	case c.Message == "":
		return fault.Invalid.Errorf("the comment is empty; say what should be different on line %d of %s", c.Line, c.Path)
	case size > MaxTextBytes/2: // They all go into one instruction.
		return fault.TooLarge.Errorf("a task's comments hold at most %d KB together; send the earlier ones first, with a revision", MaxTextBytes/2>>10)
	}
	r.Last++
	c.ID = r.Last
	r.Unsent = append(r.Unsent, c)
	return nil
}

// Drop forgets those of some comments that it has.
func (r *Remarks) Drop(gone ...Comment) {
	r.Unsent = slices.DeleteFunc(r.Unsent, func(c Comment) bool {
		return slices.ContainsFunc(gone, func(other Comment) bool { return other.ID == c.ID })
	})
	if len(r.Unsent) == 0 {
		r.Unsent = nil // Clients then get no list.
	}
}
