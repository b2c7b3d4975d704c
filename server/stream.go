package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

const (
	maxFrame = 64 << 20
	// maxHeader is how much of a header line's end is kept.
	maxHeader = 256
)

// A stream frames messages. Unlike jsonrpc2's own, it answers a frame that it
// cannot use with an error, and reads on.
type stream struct {
	in     *bufio.Reader
	hangUp context.CancelCauseFunc

	writing sync.Mutex
	out     io.Writer
}

func newStream(in io.Reader, out io.Writer, hangUp context.CancelCauseFunc) *stream {
	return &stream{in: bufio.NewReader(in), out: out, hangUp: hangUp}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for ctx.Err() == nil {
		message, err := s.next(ctx)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = io.EOF
		}
		if err != nil {
			s.hangUp(err)
		} else if message != nil {
			return message, 0, nil
		}
	}
	return nil, 0, ctx.Err()
}

// next reads one frame. It returns no message if it refused the frame.
func (s *stream) next(ctx context.Context) (jsonrpc2.Message, error) {
	refuse := func(reason error) error {
		_, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, reason))
		return err
	}
	length, err := s.contentLength()
	switch {
	case err != nil:
		return nil, err
	case length < 0:
		return nil, refuse(jsonrpc2.NewError(jsonrpc2.ParseError, "a message has no valid Content-Length header and was skipped"))
	case length > maxFrame:
		tooLarge := jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message of %d bytes is over the limit of %d MiB and was skipped", length, maxFrame>>20)
		if err := refuse(tooLarge); err != nil {
			return nil, err
		}
		_, err := io.CopyN(io.Discard, s.in, length)
		return nil, err
	}

	body := make([]byte, length)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, err
	}
	if !json.Valid(body) {
		return nil, refuse(jsonrpc2.NewError(jsonrpc2.ParseError, "a message is not valid JSON and was skipped"))
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		return nil, refuse(jsonrpc2.NewError(jsonrpc2.InvalidRequest, "a message is not a JSON-RPC request or response and was skipped"))
	}
	return message, nil
}

// contentLength reads a frame's headers. The length is negative if they give none.
func (s *stream) contentLength() (int64, error) {
	length, started := int64(-1), false
	for {
		line, err := s.headerLine()
		if err != nil || line == "" && started {
			return length, err
		}
		started = started || line != ""
		// The body of a frame with no length runs into the next frame's first
		// header. Looking anywhere in the line gets back in step.
		const name = "content-length:"
		if i := strings.LastIndex(line, name); i >= 0 {
			if length, err = strconv.ParseInt(strings.TrimSpace(line[i+len(name):]), 10, 64); err != nil {
				length = -1
			}
		}
	}
}

// headerLine returns the end of the next line, trimmed and in lower case.
func (s *stream) headerLine() (string, error) {
	var line []byte
	for {
		part, err := s.in.ReadSlice('\n')
		line = append(line, part...)
		line = line[max(0, len(line)-maxHeader):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.ToLower(strings.TrimSpace(string(line))), err
		}
	}
}

func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	body := jsonrpc2.AppendMessage(nil, message)
	s.writing.Lock()
	defer s.writing.Unlock()
	n, err := fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	if err != nil {
		s.hangUp(fmt.Errorf("cannot write to the editor: %w", err))
	}
	return int64(n), err
}

// Close leaves the streams open: they are the caller's.
func (*stream) Close() error { return nil }
