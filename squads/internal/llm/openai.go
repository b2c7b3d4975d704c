package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"squadls/tools"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
)

func (x *exchange) streamOpenAI(ctx context.Context, via transport) (Message, Usage, error) {
	var (
		reply     replyBuilder
		reasoning partialReasoning
		calls     partialCalls
		usage     Usage
		finish    string
		latest    ramble
		ollama    bool
		broken    error
	)
	for chunk, err := range events[openai.ChatCompletionChunk](ctx, x, via, "chat/completions", x.openAIBody()) {
		if broken = err; broken != nil {
			break
		}
		usage = cmp.Or(x.chatUsage(chunk.Usage), usage)
		ollama = ollama || chunk.SystemFingerprint == ollamaFingerprint //nolint:staticcheck // Ollama still sends it.
		for _, choice := range chunk.Choices {
			reply.text.WriteString(choice.Delta.Content + choice.Delta.Refusal)
			x.heard(choice.Delta.Content)
			reasoning.add(choice.Delta.JSON.ExtraFields)
			pieces := []string{choice.Delta.Content}
			for _, delta := range choice.Delta.ToolCalls {
				pieces = append(pieces, delta.Function.Arguments)
				call := calls.add(delta.Index, delta.ID, delta.Function.Name, argumentsOf(delta.Function))
				if content := extra[object](delta.JSON.ExtraFields, fieldExtra); content != nil {
					call.extra = encoded(content)
				}
			}
			piece := strings.Join(pieces, "")
			x.streamed += len(piece)
			if finish = cmp.Or(choice.FinishReason, finish); latest.goesOn(piece) {
				finish = rambled
			}
		}
		if x.MustCall && finish == "" && len(calls) == 0 {
			if finish, broken = x.endInsisted(reply.text.String()); finish != "" {
				break
			}
		}
		if finish == rambled {
			break
		}
	}
	x.streamed += reasoning.text.Len()
	switch finish {
	case "", "error":
		return Message{}, usage, cmp.Or(broken, error(errCut))
	case "content_filter":
		return Message{}, usage, errFiltered
	}
	if ollama {
		if err := x.checkOllama(ctx, usage.Input); err != nil {
			return Message{}, usage, err
		}
	}
	reply.message.Thinking = reasoning.finish()
	for _, call := range calls {
		if call.extra != nil {
			reply.think(Thought{Field: fieldExtra, Raw: call.extra})
		}
		reply.call(ToolCall{ID: call.id, Name: call.name, Arguments: string(call.arguments)})
	}
	return reply.finish(finish == "length" || finish == rambled), usage, nil
}

func (x *exchange) chatUsage(counts openai.CompletionUsage) Usage {
	usage := Usage{
		Input: int(counts.PromptTokens),
		// Gemini counts thinking in the total alone.
		Output:     int(max(counts.CompletionTokens, counts.TotalTokens-counts.PromptTokens)),
		Cached:     int(counts.PromptTokensDetails.CachedTokens),
		CacheWrite: int(counts.PromptTokensDetails.CacheWriteTokens),
	}
	if x.isOpenRouter() {
		usage.Billed = extra[float64](counts.JSON.ExtraFields, "cost")
		if extra[bool](counts.JSON.ExtraFields, "is_byok") { // With the user's own key, cost is only OpenRouter's fee.
			upstream, _ := extra[object](counts.JSON.ExtraFields, "cost_details")["upstream_inference_cost"].(float64)
			usage.Billed += upstream
		}
	}
	return usage
}

// argumentsOf allows for servers that send an object in place of a string.
func argumentsOf(function openai.ChatCompletionChunkChoiceDeltaToolCallFunction) string {
	if raw := function.JSON.Arguments.Raw(); strings.HasPrefix(raw, "{") {
		return raw
	}
	return function.Arguments
}

// partialCalls joins fragments into calls. Servers differ in how they tell
// calls apart: by index, by ID, or only by naming a tool again.
type partialCalls []*partialCall

type partialCall struct {
	index     int64
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

func (calls *partialCalls) add(index int64, id, name, arguments string) *partialCall {
	call := calls.find(index, id)
	if call == nil || name != "" && call.name != "" && call.endsBefore(name, arguments) {
		call = &partialCall{index: index}
		*calls = append(*calls, call)
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.arguments = append(call.arguments, arguments...)
	return call
}

func (calls *partialCalls) find(index int64, id string) *partialCall {
	for _, call := range slices.Backward(*calls) {
		if call.index == index && (id == "" || id == call.id) {
			return call
		}
	}
	return nil
}

// endsBefore reports whether a fragment that names a tool begins another call.
func (c *partialCall) endsBefore(name, arguments string) bool {
	return name != c.name || strings.HasPrefix(arguments, "{") && json.Valid(c.arguments)
}

// openAIBody sets no limit on output and no temperature, which reasoning models refuse.
func (x *exchange) openAIBody() []byte {
	params := openai.ChatCompletionNewParams{
		Model:         x.Name,
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	if effort := x.effort(); effort != "" && x.isOpenRouter() {
		params.SetExtraFields(object{"reasoning": object{"effort": effort}})
	} else {
		params.ReasoningEffort = openai.ReasoningEffort(effort)
	}
	if x.MustCall {
		params.ToolChoice.OfAuto = openai.String("required")
	}
	var marks []int
	if x.isOpenRouter() && x.isClaude() {
		marks = cacheMarks(x.Messages)
	}
	b := x.newBody(params)
	b.add([]byte(`"messages":[`))
	for i := range x.Messages {
		if slices.Contains(marks, i) {
			b.add(commaSeparated(markedForCache(x.Messages[i])))
		} else {
			b.addMessage(i, func(message Message) []byte { return commaSeparated(x.openAIMessage(message)) })
		}
		if images := resultImages(x.Messages, i); len(images) > 0 {
			b.add(commaSeparated(openai.UserMessage(chatImages(images))))
		}
	}
	return b.finish(func(tool tools.Info) any {
		// The schema stays raw JSON, because a map would lose the order of the properties.
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.InputSchema}
		if whole := (object{}); x.isGemini() && json.Unmarshal(tool.InputSchema, &whole) == nil {
			if function["parameters"] = geminiSchema(whole, whole, 0); len(propertiesOf(whole)) == 0 {
				delete(function, "parameters") // Gemini refuses an object with no properties.
			}
		}
		return object{"type": "function", "function": function}
	})
}

type chatMessage = openai.ChatCompletionMessageParamUnion

func (x *exchange) openAIMessage(message Message) chatMessage {
	var turn chatMessage
	switch {
	case message.Role == System:
		return openai.SystemMessage(message.Text)
	case message.Role == User && len(message.Images) > 0:
		return openai.UserMessage(append(chatImages(message.Images), openai.TextContentPart(message.sendableText())))
	case message.Role == User:
		return openai.UserMessage(message.sendableText())
	case message.Role == Tool:
		return openai.ToolMessage(message.sendableText(), message.CallID)
	case len(message.Calls) == 0:
		turn = openai.AssistantMessage(message.sendableText())
	default:
		turn = openai.AssistantMessage(message.Text)
	}
	turn.OfAssistant.SetExtraFields(reasoningFields(message.Thinking))
	for i, call := range message.Calls {
		call = call.sendable()
		sent := &openai.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
		}
		if content := x.extraContent(message, i); content != nil {
			sent.SetExtraFields(object{fieldExtra: content})
		}
		turn.OfAssistant.ToolCalls = append(turn.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: sent})
	}
	return turn
}

// markedForCache returns a message that is not the model's, as OpenRouter passes a mark on to Anthropic.
func markedForCache(message Message) chatMessage {
	text := openai.TextContentPart(message.sendableText())
	text.OfText.SetExtraFields(object{"cache_control": object{"type": "ephemeral"}})
	fields := object{"role": message.Role, "content": []chatPart{text}}
	if message.Role == Tool {
		fields["tool_call_id"] = message.CallID
	} else {
		fields["content"] = append(chatImages(message.Images), text)
	}
	return param.Override[chatMessage](encoded(fields))
}
