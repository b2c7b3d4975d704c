package llm

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
)

// An exchange is one request to one model, in the form that the server takes.
type exchange struct {
	Model
	Request
	maxOutput int  // tokens, if the model has named a limit
	budgeted  bool // the model thinks to a budget, and not adaptively
	plain     bool // the model does not reason
	adapted   []*regexp.Regexp
	streamed  int // bytes of text, thinking and arguments in this attempt
}

func newExchange(m Model, request Request) *exchange {
	x := &exchange{Model: m, Request: request}
	x.Cache = cmp.Or(x.Cache, new(Cache))
	x.Tools = x.Cache.portableTools(x.Tools)
	x.MustCall = x.MustCall && len(x.Tools) > 0
	origin := x.origin()
	x.forgetThinking(func(message Message) bool { return message.Origin != origin })
	return x
}

// origin names who can read the thinking in a reply: the model that wrote it.
// Claude also refuses it once what came before has changed. A history only grows,
// but for its tools and its opening, which a summary replaces.
func (x *exchange) origin() string {
	if !x.isClaude() {
		return x.Ref
	}
	digest := sha256.New()
	for _, tool := range x.Tools {
		fmt.Fprintf(digest, "%q%q%q", tool.Name, tool.Description, tool.InputSchema)
	}
	for _, message := range x.Messages[:min(2, len(x.Messages))] {
		fmt.Fprintf(digest, "%q", message.Text)
	}
	return fmt.Sprintf("%s#%.8x", x.Ref, digest.Sum(nil))
}

func (x *exchange) forgetThinking(of func(Message) bool) {
	forgets := func(message Message) bool { return message.Thinking != nil && of(message) }
	if !slices.ContainsFunc(x.Messages, forgets) {
		return
	}
	x.Messages = slices.Clone(x.Messages)
	for i, message := range x.Messages {
		if forgets(message) {
			x.Messages[i].Thinking = nil
		}
	}
}

// adaptations answer the refusals that say what would be taken instead. They
// spare us a list of models, which would be out of date within weeks.
var adaptations = []struct {
	refusal func() *regexp.Regexp
	adapt   func(x *exchange, match []string)
}{
	{lazy.Regexp(`max_tokens: \d+ > (\d+)`), func(x *exchange, match []string) { x.maxOutput, _ = strconv.Atoi(match[1]) }},
	{lazy.Regexp(`adaptive thinking is not supported|not support the effort parameter`), func(x *exchange, _ []string) { x.budgeted = true }},
	{lazy.Regexp(`(use|only supported in) /?v1/responses`), func(x *exchange, _ []string) { x.Provider.API = apiResponses }},
	{lazy.Regexp(`(Encrypted content|'reasoning.effort') is not supported with this model|does not support thinking`), func(x *exchange, _ []string) { x.plain = true }},
	// A turn that began before a summary, or on another model, has lost the thinking that a budget calls for.
	{lazy.Regexp(`must start with a thinking block`), func(x *exchange, _ []string) {
		x.plain = true
		x.forgetThinking(func(Message) bool { return true })
	}},
	// Thinking can be bound to an account too, and some servers send a field that they do not take.
	{lazy.Regexp(`Invalid .?signature.? in .?thinking|assistant message cannot be modified|Corrupted thought signature|Thought signature is not valid|encrypted content .*could not be|reasoning(_content)?' is unsupported`), func(x *exchange, _ []string) {
		x.forgetThinking(func(Message) bool { return true })
	}},
}

// adapt changes the request to suit a refusal, and reports whether that is worth another try.
func (x *exchange) adapt(refusal string) bool {
	for _, a := range adaptations {
		if match := a.refusal().FindStringSubmatch(refusal); match != nil && !slices.Contains(x.adapted, a.refusal()) {
			x.adapted = append(x.adapted, a.refusal())
			a.adapt(x, match)
			return true
		}
	}
	return false
}

// effort returns how hard to ask the model to reason, or "" to leave that to it.
func (x *exchange) effort() string {
	if x.plain {
		return ""
	}
	return x.Provider.ReasoningEffort
}

func (m Model) isClaude() bool { return strings.Contains(m.Name, "claude") }

func (m Model) isGemini() bool {
	return strings.HasPrefix(strings.TrimPrefix(m.Name, "models/"), "gemini")
}

func (m Model) isOpenRouter() bool {
	return strings.HasPrefix(m.Ref, "openrouter/") || strings.Contains(m.Provider.BaseURL, "openrouter.ai/")
}
