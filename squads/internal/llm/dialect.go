package llm

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

// A dialect is how requests to one model must differ from the plain form of their API.
type dialect struct {
	maxOutput int    // tokens, over Anthropic's API
	maxTools  int    // in one request
	levels    string // the efforts that it takes, as words; empty if any
	cacheKey  bool   // it takes prompt_cache_key
	responses bool   // it takes tools only over the Responses API

	plain        bool // it does not reason
	budgeted     bool // it thinks to a budget, and not adaptively
	alwaysThinks bool // its thinking cannot be switched off

	needsReasoning bool // each of its replies must have reasoning_content, if only an empty one
	shortIDs       bool // the ID of a call is nine letters and digits
	alternates     bool // only a reply may come before a user's message
	noUsageOption  bool // it refuses stream_options
}

// quirks are known by the provider's name or address, or by the model's name.
// The same on any other server is found out by [adaptations], for one refused request.
var quirks = []struct {
	providers string
	models    func() *regexp.Regexp
	apply     func(*dialect)
}{
	{providers: "openai azure groq deepseek", apply: func(d *dialect) { d.maxTools = 128 }},
	{providers: "openai azure mistral cerebras", apply: func(d *dialect) { d.cacheKey = true }},
	{providers: "deepseek moonshot", apply: func(d *dialect) { d.needsReasoning = true }},
	{providers: "mistral", models: lazy.Regexp(`(?i)(mis|mix|devs|codes|magis|minis|pix)tral`), apply: func(d *dialect) { d.shortIDs, d.alternates = true, true }},
	{models: lazy.Regexp(`claude-(fable|mythos)`), apply: func(d *dialect) { d.alwaysThinks = true }},
}

// knownDialect is what is known of the model before it is asked.
func (m Model) knownDialect() dialect {
	d := m.listedDialect()
	for _, quirk := range quirks {
		if slices.ContainsFunc(strings.Fields(quirk.providers), m.isOf) || quirk.models != nil && quirk.models().MatchString(m.Name) {
			quirk.apply(&d)
		}
	}
	return d
}

// efforts are the levels of reasoning, from the least.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// effort returns how hard to ask the model to reason, or "" to leave that to it.
// A level that it does not take gives way to the next above, or else to its highest.
func (x *exchange) effort() string {
	effort := x.Provider.ReasoningEffort
	switch {
	case effort == "" || x.plain || x.unthinking:
		return ""
	case effort == "none" && !x.alwaysThinks:
		return effort
	case effort == "none":
		effort = "minimal"
	}
	taken, nearest := strings.Fields(x.levels), effort
	for i, level := range efforts {
		if slices.Contains(taken, level) {
			if nearest = level; i >= slices.Index(efforts, effort) {
				break
			}
		}
	}
	return nearest
}

// conversationKey sends a conversation's requests to the machine that has cached it. It tells nothing of the user.
func (x *exchange) conversationKey() string {
	if x.Cache.key == "" {
		digest := sha256.New()
		for _, message := range x.Messages[:min(2, len(x.Messages))] {
			fmt.Fprintf(digest, "%q", message.Text)
		}
		x.Cache.key = fmt.Sprintf("%.16x", digest.Sum(nil))
	}
	return x.Cache.key
}

var shortID = lazy.Regexp(`^[A-Za-z0-9]{9}$`)

// callID returns the ID of a call as the chat API is sent it.
func (d dialect) callID(id string) string {
	const maxLength = 40 // OpenAI's
	if d.shortIDs && !shortID().MatchString(id) || len(id) > maxLength {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:9]
	}
	return id
}
