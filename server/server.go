// Package server speaks the Language Server Protocol over a pair of streams. It
// owns framing, ordering and the lifecycle; package handlers owns the features.
package server

import (
	"context"
	"errors"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"squadls/handlers"
	"squadls/workspace"
)

// Serve answers one client until it exits, its input ends or ctx is cancelled.
// An error calls for exit status 1. Tasks carry on after it returns.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options workspace.Options) error {
	return serve(ctx, in, out, func(ctx context.Context, client jsonrpc2.Conn) session {
		return handlers.NewSession(ctx, client, options)
	})
}

// A session is what [handlers.Session] is to the server.
type session interface {
	Initialize(params []byte) (any, error)
	Notify(method string, params []byte) error
	Request(method string, params []byte) func(context.Context) (any, error)
	Close() error
}

func serve(ctx context.Context, in io.Reader, out io.Writer, open func(context.Context, jsonrpc2.Conn) session) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)

	conn := jsonrpc2.NewConn(newStream(in, out, hangUp), jsonrpc2.WithCodec(codec{}))
	d := &dispatcher{session: open(ctx, conn), hangUp: hangUp}
	d.concurrently = protocol.CancelHandler(d.request)
	conn.Go(ctx, guard(d.dispatch))

	<-ctx.Done()
	err := context.Cause(ctx)
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		err = nil // Editors often leave without a word.
	}
	return errors.Join(err, d.session.Close())
}

type phase int

const (
	awaitingInitialize phase = iota
	serving
	shutDown
)

// A dispatcher sees one message at a time, in wire order.
type dispatcher struct {
	session      session
	phase        phase
	concurrently jsonrpc2.Handler
	hangUp       context.CancelCauseFunc
}

func (d *dispatcher) dispatch(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	method := req.Method()
	switch {
	case method == protocol.MethodExit && d.phase == shutDown:
		d.hangUp(nil)
		return nil, nil
	case method == protocol.MethodExit:
		d.hangUp(errors.New("the editor sent exit without shutdown"))
		return nil, nil
	case method == protocol.MethodCancelRequest:
		return d.concurrently(ctx, req)
	case !req.IsCall() && d.phase == serving:
		return nil, d.session.Notify(method, req.Params())
	case !req.IsCall():
		return nil, nil

	case d.phase == shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "squadls has shut down; only exit may follow")
	case method == protocol.MethodInitialize && d.phase == serving:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "squadls is already initialized")
	case method == protocol.MethodInitialize:
		result, err := d.session.Initialize(req.Params())
		if err == nil {
			d.phase = serving
		}
		return result, err
	case d.phase == awaitingInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "squadls is not initialized; send initialize first")
	case method == protocol.MethodShutdown:
		d.phase = shutDown
		return nil, nil
	default:
		return d.concurrently(ctx, req)
	}
}

// request lets the session capture its state, and only then lets later messages in.
func (d *dispatcher) request(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	// jsonrpc2 recycles the context of a handler that returns without Async,
	// under the feet of the one derived from it. So it must run even on a panic.
	run := func() func(context.Context) (any, error) {
		defer jsonrpc2.Async(ctx)
		return d.session.Request(req.Method(), req.Params())
	}()
	if run == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "squadls has no method %q", req.Method())
	}
	result, err := run(ctx)
	if err != nil && ctx.Err() != nil {
		return nil, protocol.ErrRequestCancelled
	}
	return result, err
}

// codec encodes the protocol's unions, which encoding/json cannot.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
