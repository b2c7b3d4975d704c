package llm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
)

// adaptations answer the refusals that say what would be taken instead, since
// any list of models is out of date within weeks. What they put in the dialect lasts for the conversation.
var adaptations = []struct {
	refusal func() *regexp.Regexp
	adapt   func(x *exchange, found string) // with what the pattern's groups matched
}{
	{lazy.Regexp(`max_tokens: \d+ > (\d+)`), func(x *exchange, found string) { x.maxOutput = number(found) }},
	// OpenRouter holds back the price of the longest reply. Under 1,000 tokens, the credit is as good as spent.
	{lazy.Regexp(`can only afford (\d[\d,]{2,}\d)`), func(x *exchange, found string) { x.affordable = number(found) }},
	// OpenAI, Groq, xAI
	{lazy.Regexp(`'tools'.{0,60}maximum (?:length|number of items is) (\d+)|Maximum tools limit.*maximum is (\d+)`), func(x *exchange, found string) { x.maxTools = number(found) }},
	{lazy.Regexp(`(?:use|only supported in) /?v1/responses`), func(x *exchange, _ string) { x.responses = true }},
	{lazy.Regexp(`prompt_cache_key`), func(x *exchange, _ string) { x.cacheKey = false }},
	{lazy.Regexp(`stream_options`), func(x *exchange, _ string) { x.noUsageOption = true }},
	{lazy.Regexp(`Tool call (?:id|IDs) .{0,120}length (?:of )?9`), func(x *exchange, _ string) { x.shortIDs = true }}, // Mistral, vLLM
	// Mistral, DeepSeek, and many chat templates
	{lazy.Regexp(`Unexpected role 'user' after role 'tool'|successive user or assistant messages|roles must alternate`), func(x *exchange, _ string) { x.alternates = true }},

	{lazy.Regexp(`adaptive thinking is not supported|not support the effort parameter`), func(x *exchange, _ string) { x.budgeted = true }},
	{lazy.Regexp(`thinking\.type\.disabled.{0,2} is not supported|Reasoning is mandatory`), func(x *exchange, _ string) { x.alwaysThinks = true }}, // Anthropic, OpenRouter
	// OpenAI, Groq
	{lazy.Regexp(`(?:Supported values are:|reasoning_effort. must be one of)(.*\b(?:low|medium|high)\b.*)`), func(x *exchange, found string) {
		x.levels = notInName().ReplaceAllString(found, " ")
		x.alwaysThinks = !strings.Contains(found, "none")
	}},
	{lazy.Regexp(`(?:Encrypted content|reasoning.effort.?) is not (?:supported with|enabled for) this model|does not support (?:thinking|parameter reasoningEffort)|Unrecognized request argument supplied: reasoning_effort`), func(x *exchange, _ string) { x.plain = true }},
	// DeepSeek, Moonshot
	{lazy.Regexp(`reasoning_content.{0,30}(?:must be passed back|is missing)|Missing .?reasoning_content`), func(x *exchange, _ string) { x.needsReasoning = true }},
	// A turn that began before a summary, or on another model, has lost the thinking that a budget calls for.
	{lazy.Regexp(`must start with a thinking block`), func(x *exchange, _ string) {
		x.unthinking = true
		x.forgetThinking(func(Message) bool { return true })
	}},
	// Thinking can be bound to an account too, and some servers send a field that they do not take.
	{lazy.Regexp(`Invalid .?signature.? in .?thinking|assistant message cannot be modified|Corrupted thought signature|Thought signature is not valid|encrypted content .*could not be|reasoning(?:_content)?' is unsupported|extra_forbidden.*"reasoning(?:_content)?"`), func(x *exchange, _ string) {
		x.forgetThinking(func(Message) bool { return true })
	}},
}

// adapt changes the request to suit a refusal, and reports whether that is worth another try.
func (x *exchange) adapt(refusal string) bool {
	for _, a := range adaptations {
		if match := a.refusal().FindStringSubmatch(refusal); match != nil && !slices.Contains(x.adapted, a.refusal()) {
			x.adapted = append(x.adapted, a.refusal())
			a.adapt(x, strings.Join(match[1:], ""))
			return true
		}
	}
	return false
}

func number(digits string) int {
	n, _ := strconv.Atoi(strings.ReplaceAll(digits, ",", ""))
	return n
}
