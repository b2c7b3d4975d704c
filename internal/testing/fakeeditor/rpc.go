package fakeeditor

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
)

// An Error is an error reply.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Kind string `json:"kind"`
	} `json:"data"`
}

func (e *Error) Error() string { return e.Message }

type message struct {
	ID     *int            `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

// Call sends a request and decodes the reply into result, unless that is nil.
// If ctx ends first, it cancels the request and goes on waiting for the reply.
func (e *Editor) Call(ctx context.Context, method string, params, result any) error {
	replied := make(chan message, 1)
	e.mu.Lock()
	e.lastID++
	id := e.lastID
	e.replies[id] = replied
	e.mu.Unlock()

	if err := e.send(Object{"id": id, "method": method, "params": params}); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() {
		_ = e.Notify("$/cancelRequest", Object{"id": id}) // A dead server is noticed below.
	})()

	select {
	case reply := <-replied:
		if reply.Error != nil {
			return reply.Error
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(reply.Result, result)
	case <-e.ended:
		return errors.Join(fmt.Errorf("the server left without answering %s", method), e.exit)
	}
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) error {
	return e.send(Object{"method": method, "params": params})
}

// SendRaw sends bytes as they are, with no framing.
func (e *Editor) SendRaw(data io.Reader) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	_, err := io.Copy(e.input, data)
	return err
}

func (e *Editor) send(fields Object) error {
	fields["jsonrpc"] = "2.0"
	if fields["params"] == nil {
		delete(fields, "params")
	}
	body, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	e.writing.Lock()
	defer e.writing.Unlock()
	_, err = fmt.Fprintf(e.input, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

// receive reads until the server's output ends. Anything but protocol there is an error.
func (e *Editor) receive(output io.Reader) (err error) {
	defer func() {
		if err != nil {
			_ = e.input.Close() // That makes the server leave.
			_, _ = io.Copy(io.Discard, output)
		}
	}()
	in := bufio.NewReader(output)
	for {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		m, err := readMessage(in)
		if err != nil {
			return fmt.Errorf("bad output: %w", err)
		}
		if err := e.handle(m); err != nil {
			return fmt.Errorf("%s: %w", m.Method, err)
		}
	}
}

func readMessage(in *bufio.Reader) (m message, err error) {
	header, err := textproto.NewReader(in).ReadMIMEHeader()
	if err != nil {
		return m, err
	}
	length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil {
		return m, err
	}
	body, err := io.ReadAll(io.LimitReader(in, length))
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(body, &m)
}

func (e *Editor) handle(m message) error {
	var result any
	switch {
	case m.Method == "" && m.ID != nil:
		e.mu.Lock()
		defer e.mu.Unlock()
		replied, ok := e.replies[*m.ID]
		if !ok {
			return fmt.Errorf("a reply to %d, which awaits none", *m.ID)
		}
		delete(e.replies, *m.ID)
		replied <- m
		return nil
	case m.Method == "workspace/applyEdit":
		return e.applyEdit(m)
	case m.Method == "squadls/tools/invoke":
		return e.invoke(m)
	case m.Method == "window/showDocument":
		result = Object{"success": true}
	case m.Method == "window/showMessageRequest" && e.Button != "":
		result = Object{"title": e.Button}
	}
	if err := e.display(m); err != nil {
		return err
	}
	if m.ID != nil {
		_ = e.send(Object{"id": *m.ID, "result": result}) // The editor may be closing.
	}
	return nil
}
