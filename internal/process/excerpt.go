package process

import "unicode/utf8"

const gap = "\n[… output cut …]\n"

// An excerpt is a writer that remembers both ends of what it is given.
type excerpt struct {
	limit      int // characters
	head, tail []byte
}

func (e *excerpt) Write(p []byte) (int, error) {
	// Each end alone can fill the limit, so text that lost its middle is always
	// cut again by String, well away from the seam.
	keep := e.limit * utf8.UTFMax
	n := min(len(p), keep-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, p[n:]...)
	if len(e.tail) > 2*keep {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-keep:]...)
	}
	return len(p), nil
}

// String returns at most limit characters, the mark of the cut included.
func (e *excerpt) String() string {
	text := []rune(string(e.head) + string(e.tail))
	if len(text) <= e.limit {
		return string(text)
	}
	half := max(0, e.limit-utf8.RuneCountInString(gap)) / 2
	return string(text[:half]) + gap + string(text[len(text)-half:])
}
