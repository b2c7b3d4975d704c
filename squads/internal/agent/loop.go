// Package agent is one agent's side of a conversation with a model: what it is
// told, how it takes turns, and when it has to stop.
package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"squadls/squads/internal/llm"
)

// Turns does the things that have effects. Each adds its messages to the conversation,
// and returns them. An error, such as a spent budget, ends the loop.
type Turns interface {
	// Ask sends the conversation to the model. With mustCall, the provider
	// is asked to allow no reply but a tool call.
	Ask(ctx context.Context, mustCall bool) (llm.Message, error)
	// Call runs a tool call.
	Call(ctx context.Context, call llm.ToolCall) (llm.Message, error)
	// CallAtOnce runs several at the same time.
	CallAtOnce(ctx context.Context, calls []llm.ToolCall) ([]llm.Message, error)
	// Tell adds a message to the model.
	Tell(ctx context.Context, text string) (llm.Message, error)
}

// Work lets an agent use its tools until it replies in words, and returns those. With a
// finalTool, it goes on until a call of that succeeds, and returns the call's arguments.
// past is what has been said since the assignment, if the work is being resumed.
func Work(ctx context.Context, turns Turns, past []llm.Message, finalTool string) (string, error) {
	p := progress{finalTool: finalTool, counts: callCounts{}}
	for _, message := range past {
		p.observe(message)
	}
	for p.end == nil {
		messages, err := p.next(ctx, turns)
		if err != nil {
			return "", err
		}
		for _, message := range messages {
			p.observe(message)
		}
	}
	return p.end.report, p.end.err
}

// A progress is what the messages so far call for. It follows from them alone, so they are all that a restart needs.
type progress struct {
	finalTool string
	counts    callCounts

	unanswered []llm.ToolCall
	reminder   string
	mustCall   bool
	end        *ending

	reminded bool // since the last call
	doubted  bool // a claim of a change has been questioned
}

type ending struct {
	report string
	err    error
}

func (p *progress) next(ctx context.Context, turns Turns) ([]llm.Message, error) {
	one := func(message llm.Message, err error) ([]llm.Message, error) { return []llm.Message{message}, err }
	atOnce := 0
	for atOnce < len(p.unanswered) && p.unanswered[atOnce].AtOnce {
		atOnce++
	}
	switch {
	case atOnce > 0:
		return turns.CallAtOnce(ctx, p.unanswered[:atOnce])
	case len(p.unanswered) > 0:
		return one(turns.Call(ctx, p.unanswered[0]))
	case p.reminder != "":
		return one(turns.Tell(ctx, p.reminder))
	}
	return one(turns.Ask(ctx, p.mustCall))
}

func (p *progress) observe(message llm.Message) {
	p.end, p.reminder = nil, ""
	switch {
	case message.Role == llm.Tool && len(p.unanswered) > 0:
		p.observeResult(p.unanswered[0], message)
		p.unanswered = p.unanswered[1:]
	case message.Role == llm.Assistant && len(message.Calls) > 0:
		p.unanswered, p.reminded, p.mustCall = message.Calls, false, false
	case message.Role == llm.Assistant:
		p.observeWords(message)
	}
}

func (p *progress) observeResult(call llm.ToolCall, result llm.Message) {
	switch {
	case p.finalTool != "" && call.Name == p.finalTool && !result.Failed:
		p.end = &ending{report: call.Arguments}
	case p.counts.repeats(call, result):
		p.end = &ending{err: fmt.Errorf("the model keeps repeating the same %s call with the same result", call.Name)}
	}
}

func (p *progress) observeWords(reply llm.Message) {
	lapse := lapseIn(reply, p.finalTool)
	switch report := strings.TrimSpace(reply.Text); {
	case lapse != noLapse && p.reminded:
		p.end = &ending{err: errors.New("the model " + lapse.cause + ", even after a reminder")}
	case lapse != noLapse:
		p.reminded, p.mustCall, p.reminder = true, lapse.mustCall, lapse.reminder
	case !reply.Unfounded:
		p.end = &ending{report: report}
	case p.doubted:
		p.end = &ending{report: render("disowned", report)}
	default:
		p.doubted, p.mustCall, p.reminder = true, true, render("unfounded", nil)
	}
}

// Unanswered returns a result for each call that a stopped conversation left
// without one. Providers refuse a history that has such calls.
func Unanswered(history []llm.Message) []llm.Message {
	answered := 0
	for answered < len(history) && history[len(history)-1-answered].Role == llm.Tool {
		answered++
	}
	if answered == len(history) {
		return nil
	}
	var results []llm.Message
	for _, call := range history[len(history)-1-answered].Calls[answered:] {
		results = append(results, llm.Message{Role: llm.Tool, CallID: call.ID, Failed: true, Text: "Not run: the task stopped first."})
	}
	return results
}
