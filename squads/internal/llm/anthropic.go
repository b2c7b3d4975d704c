package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"squadls/tools"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// A limit on output is sent because this API has no default. Thinking counts towards it.
// These are for the models whose own is not known.
const (
	maxOutputTokens = 16_384
	maxClaudeOutput = 32_000
)

// thinkingBudgets are tokens by effort, for the models that do not think adaptively.
var thinkingBudgets = map[string]int{"minimal": 1024, "low": 2048, "medium": 8192, "high": 16_000, "xhigh": 16_000, "max": 16_000}

func (x *exchange) streamAnthropic(ctx context.Context, via transport) (Message, Usage, error) {
	options := []option.RequestOption{
		option.WithBaseURL(x.root()), // The SDK adds /v1 itself.
		option.WithHTTPClient(via),
		option.WithMaxRetries(0),
	}
	if key := x.Request.Key.Value; key != "" && x.Provider.API == apiBedrock {
		options = append(options, option.WithHeader("Authorization", "Bearer "+key))
	} else if key != "" {
		options = append(options, option.WithHeader("X-Api-Key", key))
	}
	// Unlike anthropic.NewClient, a bare service reads no key from the environment.
	service := anthropic.NewMessageService(options...)
	stream := service.NewStreaming(ctx, anthropic.MessageNewParams{}, option.WithRequestBody("application/json", x.anthropicBody()))
	defer func() { _ = stream.Close() }()

	// The SDK's accumulator would turn cut-off arguments into a valid {}.
	var (
		blocks partialBlocks
		usage  Usage
		end    finish
	)
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "message_start":
			counts := event.Message.Usage
			usage.countInput(counts.InputTokens, counts.CacheReadInputTokens, counts.CacheCreationInputTokens)
		case "content_block_start":
			blocks = append(blocks, &partialBlock{start: event.ContentBlock})
		case "content_block_delta":
			blocks.add(event.Index, event.Delta)
			x.streamed += len(event.Delta.Text) + len(event.Delta.PartialJSON) + len(event.Delta.Thinking)
			x.listener.hear(event.Delta.Text)
		case "message_delta":
			counts := event.Usage
			usage.countInput(counts.InputTokens, counts.CacheReadInputTokens, counts.CacheCreationInputTokens)
			usage.Output = int(counts.OutputTokens)
			end.note(string(event.Delta.StopReason))
			end.refuse(cmp.Or(event.Delta.StopDetails.Explanation, string(event.Delta.StopDetails.Category)))
		}
	}
	broken := stream.Err()
	if event, ok := errors.AsType[*anthropic.Error](broken); ok {
		if report, found := reportIn([]byte(event.RawJSON())); found {
			broken = report.inStream()
		}
	}
	if err := end.err(broken); err != nil {
		return Message{}, usage, err
	}
	return blocks.finish(end.ending == cutOff), usage, nil
}

// countInput takes running totals, of which an event may leave any out.
func (u *Usage) countInput(fresh, cached, written int64) {
	uncached := max(u.Input-u.Cached-u.CacheWrite, int(fresh))
	u.Cached, u.CacheWrite = max(u.Cached, int(cached)), max(u.CacheWrite, int(written))
	u.Input = uncached + u.Cached + u.CacheWrite
}

type partialBlocks []*partialBlock

type partialBlock struct {
	start           anthropic.ContentBlockStartEventContentBlockUnion
	body, signature strings.Builder
}

func (blocks partialBlocks) add(index int64, delta anthropic.MessageStreamEventUnionDelta) {
	if index >= 0 && index < int64(len(blocks)) {
		blocks[index].body.WriteString(delta.Text + delta.PartialJSON + delta.Thinking)
		blocks[index].signature.WriteString(delta.Signature)
	}
}

func (blocks partialBlocks) finish(truncated bool) Message {
	var reply replyBuilder
	for _, block := range blocks {
		switch start, body := block.start, block.body.String(); start.Type {
		case "text":
			reply.text.WriteString(start.Text + body)
		case "tool_use":
			reply.call(ToolCall{ID: start.ID, Name: start.Name, Arguments: cmp.Or(body, start.JSON.Input.Raw())})
		case "thinking":
			reply.think(Thought{Text: start.Thinking + body, Signature: start.Signature + block.signature.String()})
		case "redacted_thinking":
			reply.think(Thought{Redacted: start.Data})
		}
	}
	return reply.finish(truncated)
}

type contentBlock = anthropic.ContentBlockParamUnion

// outputLimit is the most that the model can write. Past the usual limit it keeps to
// the room in the window, since older models refuse a limit that the prompt leaves no room for.
func (x *exchange) outputLimit() int {
	usual := maxOutputTokens
	if x.isClaude() {
		usual = maxClaudeOutput
	}
	room := x.Provider.ContextWindow - x.tokens()*3/2 // Code takes more tokens than the estimate.
	return min(cmp.Or(x.affordable, x.maxOutput, usual), max(usual, room))
}

func (x *exchange) anthropicBody() []byte {
	limit := x.outputLimit()
	params := anthropic.MessageNewParams{Model: x.Name, MaxTokens: int64(limit)}
	if x.Provider.API == apiVertex {
		params.SetExtraFields(object{"model": param.Omit, "anthropic_version": vertexVersion})
	}
	switch effort := x.effort(); {
	case effort == "":
	case effort == "none":
		params.Thinking.OfDisabled = &anthropic.ThinkingConfigDisabledParam{}
	case x.budgeted:
		params.Thinking = anthropic.ThinkingConfigParamOfEnabled(int64(min(thinkingBudgets[effort], limit/2)))
	default:
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{}
		params.OutputConfig.Effort = anthropic.OutputConfigEffort(strings.Replace(effort, "minimal", "low", 1))
	}
	if x.MustCall && params.Thinking.OfEnabled == nil { // Thinking to a budget rules it out.
		params.ToolChoice.OfAny = &anthropic.ToolChoiceAnyParam{}
	}
	if system := x.Messages[0]; system.Role == System {
		params.System = []anthropic.TextBlockParam{{Text: system.sendableText(), CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	b := x.newBody(params)
	b.add([]byte(`"messages":[`))
	// Turns must alternate, and tool results count as the user's.
	marks, inTurn := cacheMarks(x.Messages), false
	for i := range x.Messages {
		switch role := x.Messages[i].Role; {
		case role == System:
			continue
		case !inTurn && role == Assistant:
			b.add([]byte(`{"role":"assistant","content":[`))
		case !inTurn:
			b.add([]byte(`{"role":"user","content":[`))
		}
		if slices.Contains(marks, i) {
			blocks := anthropicBlocks(x.Messages[i])
			*blocks[len(blocks)-1].GetCacheControl() = anthropic.NewCacheControlEphemeralParam()
			b.add(commaSeparated(blocks...))
		} else {
			b.addMessage(i, func(message Message) []byte { return commaSeparated(anthropicBlocks(message)...) })
		}
		if inTurn = !endsTurn(x.Messages, i); !inTurn {
			b.write([]byte("]}"))
		}
	}
	return b.finish(func(tool tools.Info) any {
		return object{"name": tool.Name, "description": tool.Description, "input_schema": tool.InputSchema}
	})
}

func endsTurn(messages []Message, i int) bool {
	return i == len(messages)-1 || (messages[i].Role == Assistant) != (messages[i+1].Role == Assistant)
}

// cacheMarks returns the messages up to which Claude should cache a prompt: the end
// of this request, the end of the last, which finds what that cached, and the system's.
func cacheMarks(messages []Message) (marks []int) {
	for i, message := range slices.Backward(messages) {
		if message.Role != Assistant && endsTurn(messages, i) && len(marks) < 2 || message.Role == System {
			marks = append(marks, i)
		}
	}
	return marks
}

func anthropicBlocks(message Message) []contentBlock {
	if message.Role == Tool {
		block := anthropic.NewToolResultBlock(plainName(message.CallID), message.sendableText(), message.Failed)
		for _, image := range message.Images {
			shown := anthropic.NewImageBlockBase64(image.Type, image.Base64()).OfImage
			block.OfToolResult.Content = append(block.OfToolResult.Content, anthropic.ToolResultBlockParamContentUnion{OfImage: shown})
		}
		return []contentBlock{block}
	}
	blocks := anthropicImages(message.Images)
	for _, part := range message.parts() {
		switch part := part.(type) {
		case string:
			blocks = append(blocks, anthropic.NewTextBlock(part))
		case ToolCall:
			blocks = append(blocks, anthropic.NewToolUseBlock(plainName(part.ID), json.RawMessage(part.Arguments), part.Name))
		case Thought:
			if part.Redacted != "" {
				blocks = append(blocks, anthropic.NewRedactedThinkingBlock(part.Redacted))
			} else if part.Signature != "" { // One that was cut off has none, and would be refused.
				blocks = append(blocks, anthropic.NewThinkingBlock(part.Signature, part.Text))
			}
		}
	}
	return blocks
}
