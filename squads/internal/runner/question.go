package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/digest"
	"squadls/squads/internal/llm"
	"squadls/squads/tasks"
	"squadls/tools"
)

const (
	askTool = "ask_user"

	maxChoices       = 10
	maxQuestionBytes = 16 << 10
	// maxQuestionsInARow stops a model that asks whether its work was right, in place of ending.
	maxQuestionsInARow = 3
)

// lineByLine shows the newlines in JSON strings, so that a script reads as one. The bar
// keeps a line from passing for another argument. Other escapes, and CRLF, stay in sight.
var lineByLine = strings.NewReplacer(`\\`, `\\`, `\r\n`, `\r\n`, `\n`, "\n           | ")

// approve is the [tools.Caller.Approve] of an agent.
func (p *pauser) approve(ctx context.Context, call tools.Call, reason string) error {
	record, err := p.conversation.task.Get()
	standing := call.Spec.Name + ": " + reason
	if err != nil || slices.Contains(record.Waits.Allowed, standing) {
		return err
	}
	var arguments bytes.Buffer
	if err := json.Indent(&arguments, call.Arguments, "", "  "); err != nil {
		return err
	}
	heading := fmt.Sprintf("Allow this call of %s? (%s)\n", call.Spec.Name, reason)
	question := &tasks.Question{
		Agent: p.conversation.agent, Tool: call.Spec.Name, Always: tasks.InThisTask, Choices: []string{tasks.Allow, tasks.Deny, tasks.AllowAlways},
		Text: heading + lineByLine.Replace(arguments.String()),
	}
	// If a hook changes the call when it is run again, the consent is not for that.
	text, err := p.await(ctx, digest.Of(heading+arguments.String()), tasks.Pause{Question: question, Activity: "waits for approval of " + call.Spec.Name}, nil)
	switch {
	case err != nil:
		return err
	case tasks.ConsentIn(text) == tasks.Deny:
		return fmt.Errorf("the developer did not allow this call of %s; they said %q. Do not try it another way: go on without it, or say in your report what is left undone", call.Spec.Name, text)
	case tasks.ConsentIn(text) == tasks.AllowAlways:
		_, err = p.conversation.task.Update(func(r *tasks.Record) { r.Waits.Allowed = append(r.Waits.Allowed, standing) })
	}
	return err
}

type askArgs struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitempty" jsonschema:"Short likely answers."`
}

func (p *pauser) askTool() tools.Tool {
	return tools.Define(tools.Spec{
		Name: askTool, Description: "Ask the developer, and wait for the answer. Only for what the project cannot tell you.", Effect: tools.Coordinate,
	}, func(ctx context.Context, args askArgs) (string, error) {
		question := &tasks.Question{Agent: p.conversation.agent, Text: strings.TrimSpace(args.Question), Choices: []string{}}
		for _, choice := range args.Choices {
			if choice = strings.TrimSpace(choice); choice != "" && !slices.Contains(question.Choices, choice) {
				question.Choices = append(question.Choices, choice)
			}
		}
		switch said := p.conversation.sinceAssignment(); {
		case questionsInARow(said) >= maxQuestionsInARow:
			return "", errors.New("nobody was asked: the developer has answered enough. Do the work or, if it is done, reply with your report and call no tool")
		case hasJustAsked(said):
			return "", errors.New("nobody was asked: one question at a time. If the answer above has not settled this, and a wrong guess would waste the task, ask again")
		case question.Text == "":
			return "", errors.New("the question is empty")
		case len(args.Choices) > maxChoices || len(question.Text+strings.Join(args.Choices, "")) > maxQuestionBytes:
			return "", fmt.Errorf("nobody was asked: keep to %d choices and %d KiB", maxChoices, maxQuestionBytes>>10)
		}
		answer, err := p.await(ctx, askTool, tasks.Pause{Question: question, Activity: "waits for your answer"}, nil)
		return "The developer answered: " + answer, err
	})
}

// hasJustAsked reports whether the developer has answered an earlier call of the latest reply.
// A model that is unsure writes a list of questions, each of which would interrupt them.
func hasJustAsked(messages []llm.Message) bool {
	for i, reply := range slices.Backward(messages) {
		if reply.Role == llm.Assistant {
			return slices.ContainsFunc(messages[i+1:], func(result llm.Message) bool {
				return !result.Failed && slices.ContainsFunc(reply.Calls, func(c llm.ToolCall) bool { return c.ID == result.CallID && c.Name == askTool })
			})
		}
	}
	return false
}

// questionsInARow counts the answers that an agent has had since it last did anything else.
func questionsInARow(messages []llm.Message) (n int) {
	names := map[string]string{}
	for _, message := range messages {
		for _, call := range message.Calls {
			names[call.ID] = call.Name
		}
		switch {
		case message.Role != llm.Tool || message.Failed:
		case names[message.CallID] == askTool:
			n++
		default:
			n = 0
		}
	}
	return n
}
