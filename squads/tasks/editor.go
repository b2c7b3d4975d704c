package tasks

import (
	"context"
	"errors"
)

// An Editor is the open buffers of whoever asks for something.
type Editor interface {
	// ID tells it from the other editors of the home.
	ID() string
	// Buffers returns every open buffer, by real path.
	Buffers() map[string]Buffer
	// Replace edits the buffer of a real path, and verifies the result. After an
	// error the buffer is as it was.
	Replace(ctx context.Context, path, from, to string) error
}

// ErrBufferChanged is what an [Editor] reports if the user typed between
// Buffers and Replace. The change is then merged again.
var ErrBufferChanged = errors.New("the buffer changed while the edit was on its way")

// A Buffer is a file that is open in an editor.
type Buffer struct {
	Text string `json:"text"`
	// Edited is set if Text has changed since it was last known to be what the file held.
	Edited bool `json:"edited"`
	// HadFile is set if the file has been on disk while the buffer was open.
	HadFile bool `json:"hadFile"`
	// Undecoded is set if the editor reads the file in an encoding that we do not know.
	Undecoded bool `json:"undecoded"`
	// Elsewhere names the editor, if that is another than the one which is asking.
	Elsewhere string `json:"elsewhere,omitzero"`
}
