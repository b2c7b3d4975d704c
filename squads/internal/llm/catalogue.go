package llm

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"squadls/internal/lazy"
)

// catalogue holds the known models of each service. It is in the binary, and is parsed only for a model that it may have.
var catalogue = sync.OnceValue(func() map[string][]catwalk.Model {
	models := map[string][]catwalk.Model{}
	for _, provider := range embedded.GetAll() {
		if service := string(provider.ID); builtIn[service].BaseURL != "" {
			models[service] = provider.Models
		}
	}
	return models
})

// makers tell whose a model is by the start of its name. Clouds and gateways sell it at about the maker's price.
var makers = map[string]string{"claude": "anthropic", "gpt": "openai", "o3": "openai", "o4": "openai", "gemini": "gemini", "grok": "xai"}

// WithCatalogue fills in what is known of the model, where the user has not said otherwise.
func (m Model) WithCatalogue() Model {
	if m.IsExternal() {
		return m
	}
	if m.listed = m.entry(); m.listed == nil {
		if m.listed = predecessor(m.Name); m.listed == nil {
			return m
		}
		m.Like = m.listed.ID
	}
	m.Provider.ContextWindow = cmp.Or(m.Provider.ContextWindow, int(m.listed.ContextWindow))
	if m.Price == nil {
		m.Price, m.listPrice = priceOf(*m.listed), true
	}
	return m
}

// ofService returns the known models of the provider, if it is a service that sells under its own names.
func (m Model) ofService() (models []catwalk.Model) {
	for _, service := range slices.Sorted(maps.Keys(domains)) {
		if builtIn[service].BaseURL != "" && m.isOf(service) {
			models = append(models, catalogue()[service]...)
		}
	}
	return models
}

func ofMaker(name string) []catwalk.Model {
	start, _, _ := strings.Cut(bareName(name), "-")
	if maker, found := makers[start]; found {
		return catalogue()[maker]
	}
	return nil
}

func (m Model) entry() *catwalk.Model {
	own, bare := m.ofService(), bareName(m.Name)
	if i := slices.IndexFunc(own, func(known catwalk.Model) bool { return known.ID == m.Name }); i >= 0 {
		return &own[i]
	}
	made := ofMaker(m.Name)
	if i := slices.IndexFunc(made, func(known catwalk.Model) bool { return bareName(known.ID) == bare }); i >= 0 {
		return &made[i]
	}
	return nil
}

var (
	// trimmings are a seller's prefix, a date, and Bedrock's revision.
	trimmings = lazy.Regexp(`^.*/|^(\w+\.)?anthropic\.|[-@]20\d\d-?\d\d-?\d\d|-v\d(:\d)?$|-latest$`)
	version   = lazy.Regexp(`\d+(-\d+)*`)
)

// bareName is the same for all the names under which a model is sold.
func bareName(name string) string {
	return strings.ReplaceAll(trimmings().ReplaceAllString(strings.ToLower(name), ""), ".", "-")
}

// predecessor returns the latest of a model's line, if the model is newer than all of it.
// New models come faster than releases, and with no price tasks.max_cost would not hold.
func predecessor(name string) (latest *catwalk.Model) {
	line, newest := lineOf(name)
	var highest []int
	for _, known := range ofMaker(name) {
		if other, numbers := lineOf(known.ID); other == line && slices.Compare(numbers, highest) > 0 {
			latest, highest = &known, numbers
		}
	}
	if slices.Compare(newest, highest) <= 0 {
		return nil
	}
	return latest
}

// lineOf splits claude-opus-4-8 into claude-opus-# and 4, 8.
func lineOf(name string) (line string, numbers []int) {
	name = bareName(name)
	for digits := range strings.SplitSeq(version().FindString(name), "-") {
		numbers = append(numbers, number(digits))
	}
	return version().ReplaceAllString(name, "#"), numbers
}

// priceOf is nil for a model whose price varies. The catalogue uses its two prices for a cache in either
// order, so they are told by their size: a read costs less than fresh input, and a write more.
func priceOf(known catwalk.Model) *Price {
	if known.CostPer1MIn <= 0 && !strings.HasSuffix(known.ID, ":free") {
		return nil
	}
	price := &Price{Input: known.CostPer1MIn, Output: known.CostPer1MOut}
	for _, cached := range []float64{known.CostPer1MInCached, known.CostPer1MOutCached} {
		if cached > 0 && cached < price.Input {
			price.Cached = &cached
		}
	}
	if known.CostPer1MInCached > price.Input {
		price.CacheWrite = &known.CostPer1MInCached
	}
	return price
}

// listedDialect is what the catalogue knows of the model's requests. Of a predecessor's, only the output is taken.
func (m Model) listedDialect() dialect {
	switch {
	case m.listed == nil:
		return dialect{}
	case m.Like != "":
		return dialect{maxOutput: int(m.listed.DefaultMaxTokens)}
	}
	return dialect{
		maxOutput: int(m.listed.DefaultMaxTokens),
		levels:    strings.Join(m.listed.ReasoningLevels, " "),
		plain:     !m.listed.CanReason,
		budgeted:  len(m.listed.ReasoningLevels) == 0,
	}
}
