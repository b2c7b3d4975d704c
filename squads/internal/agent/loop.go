// Package agent is one agent's side of a conversation with a model: what it is
// told, how it takes turns, and when it has to stop.
package agent

import (
	"errors"
	"fmt"
	"strings"

	"squadls/squads/internal/llm"
)

// A Conversation does the things that have effects, and records each of them.
// An error from it, such as a spent budget, ends the loop.
type Conversation interface {
	// Ask sends the conversation to the model and appends its reply. With
	// mustCall, the provider is asked to allow no reply but a tool call.
	Ask(mustCall bool) (llm.Message, error)
	// Call runs a tool call and appends its result.
	Call(llm.ToolCall) (llm.Message, error)
	// Tell appends a message to the model.
	Tell(text string) error
}

// Work lets an agent use its tools until it replies in words, and returns those.
func Work(c Conversation) (report string, err error) {
	return converse(c, "")
}

// WorkUntil lets an agent use its tools until a call of one tool succeeds, and
// returns that call's arguments.
func WorkUntil(c Conversation, finalTool string) (arguments string, err error) {
	return converse(c, finalTool)
}

func converse(c Conversation, finalTool string) (string, error) {
	calls := callCounts{}
	var reminded, doubted, mustCall bool
	for {
		reply, err := c.Ask(mustCall)
		if err != nil {
			return "", err
		}
		if len(reply.Calls) == 0 {
			lapse := lapseIn(reply, finalTool)
			switch report := strings.TrimSpace(reply.Text); {
			case lapse != noLapse && reminded:
				return "", errors.New("the model " + lapse.cause + ", even after a reminder")
			case lapse != noLapse:
				reminded, mustCall, err = true, lapse.mustCall, c.Tell(lapse.reminder)
			case !reply.Unfounded:
				return report, nil
			case doubted:
				return render("disowned", report), nil
			default:
				doubted, mustCall, err = true, true, c.Tell(render("unfounded", nil))
			}
			if err != nil {
				return "", err
			}
			continue
		}
		for _, call := range reply.Calls {
			result, err := c.Call(call)
			if err != nil {
				return "", err
			}
			if call.Name == finalTool && finalTool != "" && !result.Failed {
				return call.Arguments, nil
			}
			if calls.repeats(call, result) {
				return "", fmt.Errorf("the model keeps repeating the same %s call with the same result", call.Name)
			}
		}
		reminded, mustCall = false, false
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
