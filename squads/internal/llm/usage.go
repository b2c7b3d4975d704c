package llm

import "strings"

// Usage counts tokens. Input includes those that were read from a cache, or written to it.
type Usage struct {
	Input, Output      int
	Cached, CacheWrite int
	Billed             float64 // dollars, if the provider says
}

func (u *Usage) add(more Usage) {
	u.Input += more.Input
	u.Output += more.Output
	u.Cached += more.Cached
	u.CacheWrite += more.CacheWrite
	u.Billed += more.Billed
}

// A Price is dollars for a million tokens: a [prices."provider/name"] table of the config.
type Price struct {
	Input      float64  `toml:"input"`
	Output     float64  `toml:"output"`
	Cached     *float64 `toml:"cached"`      // by default, as Input
	CacheWrite *float64 `toml:"cache_write"` // likewise
}

// Cost returns the dollars that usage comes to at the user's price, or else as billed, or else at the catalogue's.
func (m Model) Cost(usage Usage) float64 {
	price := m.Price
	if price == nil || m.listPrice && usage.Billed > 0 {
		return usage.Billed
	}
	input := func(tokens int, special *float64) float64 {
		if special != nil {
			return float64(tokens) * *special
		}
		return float64(tokens) * price.Input
	}
	fresh := max(usage.Input-usage.Cached-usage.CacheWrite, 0)
	return (input(fresh, nil) + input(usage.Cached, price.Cached) + input(usage.CacheWrite, price.CacheWrite) + float64(usage.Output)*price.Output) / 1e6
}

// Priced reports whether the cost of usage is known, be it zero.
func (m Model) Priced(usage Usage) bool {
	return m.Price != nil || usage.Billed > 0 || m.isOpenRouter() && strings.HasSuffix(m.Name, ":free")
}

// Estimate returns the dollars that a request may cost, with no help from a cache, if it has at least the tokens of least.
func (m Model) Estimate(request Request, least Usage) float64 {
	if m.Price == nil {
		return 0
	}
	fresh := Usage{Input: max(least.Input, request.tokens()), Output: least.Output}
	written := fresh
	written.CacheWrite = fresh.Input
	return max(m.Cost(fresh), m.Cost(written))
}
