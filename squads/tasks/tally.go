package tasks

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// A Tally adds up model calls. InputTokens includes those that were read from a cache, or written to it.
type Tally struct {
	InputTokens      int     `json:"inputTokens"`
	OutputTokens     int     `json:"outputTokens"`
	CachedTokens     int     `json:"cachedTokens,omitzero"`
	CacheWriteTokens int     `json:"cacheWriteTokens,omitzero"`
	Cost             float64 `json:"cost,omitzero"` // dollars, for the calls whose price is known
	// Priced is set if some call had a price, which may be zero, and Unpriced if some had none.
	Priced   bool `json:"priced,omitzero"`
	Unpriced bool `json:"unpriced,omitzero"`
	// CostText is "$1.20", "at least $1.20" or "price unknown". It is missing before the first call.
	CostText string `json:"costText,omitzero"`
}

func (t *Tally) add(more Tally) {
	*t, more = t.marked(), more.marked()
	t.InputTokens += more.InputTokens
	t.OutputTokens += more.OutputTokens
	t.CachedTokens += more.CachedTokens
	t.CacheWriteTokens += more.CacheWriteTokens
	t.Cost += more.Cost
	t.Priced, t.Unpriced = t.Priced || more.Priced, t.Unpriced || more.Unpriced
}

// marked allows for earlier releases, which stored an unknown price as a cost of zero.
func (t Tally) marked() Tally {
	if !t.Priced && !t.Unpriced && t.InputTokens+t.OutputTokens > 0 {
		t.Priced, t.Unpriced = t.Cost > 0, t.Cost == 0
	}
	return t
}

// worded returns the tally with its CostText, which is never stored.
func (t Tally) worded() Tally {
	switch t = t.marked(); {
	case t.Priced && t.Unpriced:
		t.CostText = "at least " + dollars(t.Cost)
	case t.Priced:
		t.CostText = dollars(t.Cost)
	case t.Unpriced:
		t.CostText = "price unknown"
	}
	return t
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", max(amount, 0.0001))
	}
	return fmt.Sprintf("$%.2f", amount)
}

// String returns a line such as "9,000 tokens in (8,000 cached), 200 out, $0.01".
func (t Tally) String() string {
	count := func(tokens int) string { return humanize.Comma(int64(tokens)) }
	line := count(t.InputTokens) + " tokens in"
	switch {
	case t.CacheWriteTokens > 0:
		line += fmt.Sprintf(" (%s cached, %s written to the cache)", count(t.CachedTokens), count(t.CacheWriteTokens))
	case t.CachedTokens > 0:
		line += fmt.Sprintf(" (%s cached)", count(t.CachedTokens))
	}
	line += ", " + count(t.OutputTokens) + " out"
	if t.CostText != "" {
		line += ", " + t.CostText
	}
	return line
}
