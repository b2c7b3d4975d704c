package change

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"squadls/internal/textfile"
	"squadls/squads/tasks"
)

// An Editor can change its open buffers.
type Editor interface {
	// Replace edits the buffer of a real path, and verifies the result. After an
	// error the buffer is as it was.
	Replace(ctx context.Context, path, from, to string) error
}

// errUndecoded is the error of unsaved text that cannot be turned into its file's bytes.
var errUndecoded = errors.New("has unsaved edits in an encoding that squadls cannot write")

// Present returns a file as the user has it now, given what is on disk. It is the
// one place that decides that: unsaved edits count, as saving would write them, and
// a buffer with none stands for the disk, even if the file has changed or gone since.
func Present(b tasks.Buffer, saved Version) (Version, error) {
	if !Unsaved(b, saved) {
		return saved, nil
	}
	_, encoding := textfile.Decode(saved.Data)
	text := b.Text
	if encoding != textfile.UTF8 {
		text = strings.TrimPrefix(text, bom) // Some editors show it.
	}
	data, ok := encoding.Encode(text)
	if !ok || b.Undecoded || saved.binary() {
		return saved, errUndecoded
	}
	return Version{Mode: cmp.Or(saved.Mode, Regular), Data: data, Access: saved.Access}, nil
}

// Unsaved reports whether a buffer has edits that its file lacks.
func Unsaved(b tasks.Buffer, saved Version) bool {
	return b.Edited && saved.Mode != Symlink && !shows(b, saved)
}

// shows reports whether the buffer holds v's text.
func shows(b tasks.Buffer, v Version) bool {
	text, _ := textfile.Decode(v.Data)
	return v.isFile() && textfile.Same(b.Text, text)
}

// textAfter returns the buffer's text once it has the change f, in the editor's own style.
func textAfter(b tasks.Buffer, f File) string {
	shown := func(v Version) Version {
		text, _ := textfile.Decode(v.Data)
		return Version{Mode: Regular, Data: []byte(text)}
	}
	if !shows(b, f.Before) {
		return string(shown(f.After).Data)
	}
	merged, _ := Merge(File{Before: shown(f.Before), After: shown(f.After)}, Version{Mode: Regular, Data: []byte(b.Text)})
	return string(merged.Data)
}

// restyled reports whether two versions differ in a way that no edit of a buffer can bring about.
func restyled(from, to Version) bool {
	_, was := textfile.Decode(from.Data)
	_, is := textfile.Decode(to.Data)
	before := parse(from, style{})
	after := parse(to, before.style)
	// A file that loses its last accent is still saved as it was.
	return was != is && (was != textfile.Windows1252 || is != textfile.UTF8 || !ascii(string(to.Data))) ||
		before.newline != "" && before.newline != after.newline
}

func ascii(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f })
}
