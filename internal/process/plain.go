package process

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"

	"squadls/internal/lazy"
)

var (
	// escape matches a control sequence, a string such as a title or a link, or any other escape.
	escape = lazy.Regexp(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\a\x1b\n]*(\a|\x1b\\)|[ -/]*[0-~])?`)
	// toFirstColumn is a carriage return by another name.
	toFirstColumn = lazy.Regexp(`\x1b\[[01]?G`)
)

// Plain returns output without a terminal's escapes. What a carriage return would overwrite gets a line of its own.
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
		if bytes.IndexByte(text, '\r') >= 0 {
			kept = append(kept, unfold(text)...)
		} else {
			kept = append(kept, text...)
		}
		switch {
		case bytes.HasSuffix(line, []byte("\r\n")):
			kept = append(kept, "\r\n"...)
		case len(text) < len(line):
			kept = append(kept, '\n')
		}
	}
	return kept
}

// maxAlike is how many states of a line can have the same words before they are taken for a progress bar.
const maxAlike = 10

// unfold returns the states of a line as lines. Of a progress bar it keeps the last, and counts the rest.
func unfold(line []byte) []byte {
	states := slices.DeleteFunc(bytes.Split(line, []byte("\r")), func(state []byte) bool { return len(bytes.TrimSpace(state)) == 0 })
	var lines [][]byte
	for len(states) > 0 {
		words, alike := letters(states[0]), 1
		for alike < len(states) && bytes.Equal(letters(states[alike]), words) {
			alike++
		}
		if alike > maxAlike {
			lines = append(lines, fmt.Appendf(nil, "[%d earlier states of the next line are left out]", alike-1), states[alike-1])
		} else {
			lines = append(lines, states[:alike]...)
		}
		states = states[alike:]
	}
	return bytes.Join(lines, []byte("\n"))
}

func letters(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, text)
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
