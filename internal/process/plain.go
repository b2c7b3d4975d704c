package process

import (
	"bytes"
	"io"

	"squadls/internal/lazy"
)

var (
	// escape matches a control sequence, a string such as a title or a link, or any other escape.
	escape = lazy.Regexp(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\a\x1b\n]*(\a|\x1b\\)|[ -/]*[0-~])?`)
	// toFirstColumn is a carriage return by another name.
	toFirstColumn = lazy.Regexp(`\x1b\[[01]?G`)
)

// Plain returns output without a terminal's escapes, and with only the last state of a line that was redrawn.
func Plain(output []byte) []byte {
	if bytes.IndexByte(output, '\x1b') >= 0 {
		output = escape().ReplaceAll(toFirstColumn().ReplaceAll(output, []byte("\r")), nil)
	}
	if bytes.IndexByte(output, '\r') < 0 {
		return output
	}
	var kept []byte
	for line := range bytes.Lines(output) {
		text := bytes.TrimRight(line, "\r\n")
		kept = append(kept, text[bytes.LastIndexByte(text, '\r')+1:]...)
		switch {
		case bytes.HasSuffix(line, []byte("\r\n")):
			kept = append(kept, "\r\n"...)
		case bytes.HasSuffix(line, []byte("\n")):
			kept = append(kept, '\n')
		}
	}
	return kept
}

// maxHeldBytes is how much of a line a plainWriter holds back, to see how it ends.
const maxHeldBytes = 64 << 10

// A plainWriter passes on whole lines, made [Plain].
type plainWriter struct {
	to   io.Writer // nil for nowhere
	held []byte
}

func (w *plainWriter) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		return len(p), w.pass(len(w.held) - len(p) + i + 1)
	}
	if len(w.held) <= maxHeldBytes {
		return len(p), nil
	}
	if i := bytes.LastIndexByte(w.held, '\x1b'); i > 0 { // The last escape may not be whole yet.
		return len(p), w.pass(i)
	}
	return len(p), w.pass(len(w.held))
}

// flush passes on a last line that has no end.
func (w *plainWriter) flush() { _ = w.pass(len(w.held)) }

func (w *plainWriter) pass(n int) (err error) {
	if w.to != nil && n > 0 {
		if _, err = w.to.Write(Plain(w.held[:n])); err != nil {
			w.to = nil
		}
	}
	w.held = append(w.held[:0], w.held[n:]...)
	return err
}
