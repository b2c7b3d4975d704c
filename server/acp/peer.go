package acp

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"
)

// A peer is the client's side of one session.
type peer struct {
	conn *sdk.AgentSideConnection
	id   sdk.SessionId
}

// send has no error: if the client is gone, the request's context ends.
func (p peer) send(ctx context.Context, update sdk.SessionUpdate) {
	_ = p.conn.SessionUpdate(ctx, sdk.SessionNotification{SessionId: p.id, Update: update})
}

// say adds a paragraph of Markdown to the reply.
func (p peer) say(ctx context.Context, text string) {
	p.send(ctx, sdk.UpdateAgentMessageText(text+"\n\n"))
}

// A card is a tool call as the client shows it.
type card struct {
	id      sdk.ToolCallId
	title   string
	kind    sdk.ToolKind
	content []sdk.ToolCallContent
}

func newCard(title string, kind sdk.ToolKind, content ...sdk.ToolCallContent) card {
	return card{sdk.ToolCallId(rand.Text()), title, kind, content}
}

func text(markdown string) sdk.ToolCallContent { return sdk.ToolContent(sdk.TextBlock(markdown)) }

func (p peer) show(ctx context.Context, c card, status sdk.ToolCallStatus) {
	p.send(ctx, sdk.StartToolCall(c.id, c.title, sdk.WithStartKind(c.kind), sdk.WithStartStatus(status), sdk.WithStartContent(c.content)))
}

func (p peer) finish(ctx context.Context, c card, isDone bool) {
	status := sdk.ToolCallStatusFailed
	if isDone {
		status = sdk.ToolCallStatusCompleted
	}
	p.send(ctx, sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(status)))
}

// An option is a button on a card.
type option struct {
	name string
	kind sdk.PermissionOptionKind
}

// offer shows a card with buttons, and returns the index of the one that is pressed, or -1.
func (p peer) offer(ctx context.Context, c card, options ...option) (int, error) {
	p.show(ctx, c, sdk.ToolCallStatusPending)
	request := sdk.RequestPermissionRequest{SessionId: p.id, ToolCall: sdk.ToolCallUpdate{
		ToolCallId: c.id, Title: sdk.PatchSet(c.title), Kind: sdk.PatchSet(c.kind), Content: sdk.PatchSet(c.content),
	}}
	for i, o := range options {
		request.Options = append(request.Options, sdk.PermissionOption{OptionId: sdk.PermissionOptionId(strconv.Itoa(i)), Name: o.name, Kind: o.kind})
	}
	response, err := p.conn.RequestPermission(ctx, request)
	pressed := response.Outcome.Selected
	return slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return pressed != nil && o.OptionId == pressed.OptionId }), err
}
