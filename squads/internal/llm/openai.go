package llm

import (
	"encoding/json"
	"slices"

	"squadls/tools"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
)

// openAIBody sets no temperature and, unless credit is short, no limit on output: reasoning models refuse both.
func (x *exchange) openAIBody() []byte {
	params := openai.ChatCompletionNewParams{Model: x.chatName()}
	if !x.noUsageOption {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	if x.cacheKey {
		params.PromptCacheKey = openai.String(x.conversationKey())
	}
	if x.affordable > 0 {
		params.MaxTokens = openai.Int(int64(x.affordable))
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
	var awaitsReply bool
	before := func(role Role) {
		if x.alternates && awaitsReply && role == User {
			b.add(commaSeparated(x.openAIMessage(Message{Role: Assistant, Text: filler})))
		}
		awaitsReply = role == User || role == Tool
	}
	for i := range x.Messages {
		if before(x.Messages[i].Role); slices.Contains(marks, i) {
			b.add(commaSeparated(x.markedForCache(x.Messages[i])))
		} else {
			b.addMessage(i, func(message Message) []byte { return commaSeparated(x.openAIMessage(message)) })
		}
		if images := resultImages(x.Messages, i); len(images) > 0 {
			before(User)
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

// filler is the reply that goes between two messages where turns must alternate.
const filler = "Noted."

type chatMessage = openai.ChatCompletionMessageParamUnion

func (x *exchange) openAIMessage(message Message) chatMessage {
	for _, thought := range message.Thinking {
		if thought.Field == fieldText {
			message.Text = thought.Text + message.Text
		}
	}
	var turn chatMessage
	switch {
	case message.Role == System:
		return openai.SystemMessage(message.Text)
	case message.Role == User && len(message.Images) > 0:
		return openai.UserMessage(append(chatImages(message.Images), openai.TextContentPart(message.sendableText())))
	case message.Role == User:
		return openai.UserMessage(message.sendableText())
	case message.Role == Tool:
		return openai.ToolMessage(message.sendableText(), x.callID(message.CallID))
	case len(message.Calls) == 0:
		turn = openai.AssistantMessage(message.sendableText())
	default:
		turn = openai.AssistantMessage(message.Text)
	}
	reasoning := reasoningFields(message.Thinking)
	if x.needsReasoning && reasoning[fieldContent] == nil {
		reasoning[fieldContent] = ""
	}
	turn.OfAssistant.SetExtraFields(reasoning)
	for i, call := range message.Calls {
		call = call.sendable()
		sent := &openai.ChatCompletionMessageFunctionToolCallParam{
			ID:       x.callID(call.ID),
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
func (x *exchange) markedForCache(message Message) chatMessage {
	text := openai.TextContentPart(message.sendableText())
	text.OfText.SetExtraFields(object{"cache_control": object{"type": "ephemeral"}})
	fields := object{"role": message.Role, "content": []chatPart{text}}
	if message.Role == Tool {
		fields["tool_call_id"] = x.callID(message.CallID)
	} else {
		fields["content"] = append(chatImages(message.Images), text)
	}
	return param.Override[chatMessage](encoded(fields))
}
