package llm

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An exchange is one request to one model, in the form that the server takes.
type exchange struct {
	Model
	Request
	dialect
	affordable int  // tokens of output that the account can pay for, if it has said
	unthinking bool // this turn has to do without thinking
	adapted    []*regexp.Regexp

	// These are of the current attempt.
	streamed int // bytes of text, thinking and arguments
	listener *listener
}

func newExchange(m Model, request Request) *exchange {
	x := &exchange{Model: m, Request: request}
	x.Cache = cmp.Or(x.Cache, new(Cache))
	var learnt bool
	if x.dialect, learnt = x.Cache.dialects[m.identity()]; !learnt {
		x.dialect = m.knownDialect()
	}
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

func (m Model) isClaude() bool { return strings.Contains(m.Name, "claude") }

func (m Model) isGemini() bool {
	name := strings.TrimPrefix(m.Name, "models/")
	return strings.HasPrefix(name, "gemini") || m.Provider.API == apiVertex && strings.HasPrefix(name, "google/gemini")
}

func (m Model) isOpenRouter() bool { return m.isOf("openrouter") }

// identity tells apart all that a conversation can be sent to.
func (m Model) identity() string { return m.Provider.API + " " + m.Provider.BaseURL + " " + m.Ref }

// learn keeps the dialect that a reply has shown to work.
func (x *exchange) learn() {
	if x.Cache.dialects == nil {
		x.Cache.dialects = map[string]dialect{}
	}
	x.Cache.dialects[x.identity()] = x.dialect
}
