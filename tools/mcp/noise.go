package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A sieve reads the messages in a server's output. Many servers print banners and logs there too.
type sieve struct {
	io.Closer
	lines   *bufio.Scanner
	noise   io.Writer
	pending []byte
}

func newSieve(output io.ReadCloser, noise io.Writer) *sieve {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	return &sieve{Closer: output, lines: lines, noise: noise}
}

func (s *sieve) Read(p []byte) (int, error) {
	for len(s.pending) == 0 {
		if !s.lines.Scan() {
			if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
				return 0, fmt.Errorf("it sent a line of over %d MiB", maxMessage>>20)
			}
			return 0, cmp.Or(s.lines.Err(), io.EOF)
		}
		if message, ok := messageIn(s.lines.Bytes()); ok {
			s.pending = append(bytes.Clone(message), '\n')
		} else {
			_, _ = fmt.Fprintf(s.noise, "%s\n", s.lines.Bytes())
		}
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

// messageIn finds a message, or a batch of them. A reply may follow words that were printed
// with no newline. A request there is one of ours, which the server has logged.
func messageIn(line []byte) (message []byte, ok bool) {
	type envelope struct {
		Version string `json:"jsonrpc"`
		Method  string
	}
	var one envelope
	start := max(0, bytes.IndexByte(line, '{'))
	if message = line[start:]; json.Unmarshal(message, &one) == nil {
		return message, one.Version != "" && (one.Method == "" || len(bytes.TrimSpace(line[:start])) == 0)
	}
	var batch []envelope
	return line, json.Unmarshal(line, &batch) == nil && len(batch) > 0 && batch[0].Version != ""
}
