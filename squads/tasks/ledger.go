package tasks

import (
	"slices"
	"time"
)

// A Ledger says when a task's models were called. It is part of the record, and so outlasts tasks.keep_days.
type Ledger []LedgerEntry

// A LedgerEntry adds up the calls of one model in a quarter of an hour. That lies
// within one day in any time zone, so a worker need not know the user's.
type LedgerEntry struct {
	Time  time.Time `json:"time"`
	Model string    `json:"model"`
	Tally
}

func (l *Ledger) enter(call AgentUsage) {
	quarter := time.Now().UTC().Truncate(15 * time.Minute)
	i := slices.IndexFunc(*l, func(e LedgerEntry) bool { return e.Model == call.Model && e.Time.Equal(quarter) })
	if i < 0 {
		i, *l = len(*l), append(*l, LedgerEntry{Time: quarter, Model: call.Model})
	}
	(*l)[i].add(call.Tally)
}

// fullLedger also has the calls of earlier releases, which kept no times. Those count for when the task was delegated.
func (r Record) fullLedger() Ledger {
	untimed := map[string]Tally{}
	count := func(model string, t Tally, sign int) {
		sum := untimed[model]
		sum.InputTokens += sign * t.InputTokens
		sum.OutputTokens += sign * t.OutputTokens
		sum.CachedTokens += sign * t.CachedTokens
		sum.CacheWriteTokens += sign * t.CacheWriteTokens
		sum.Cost += float64(sign) * t.Cost
		untimed[model] = sum
	}
	for _, share := range r.Usage.Agents {
		count(share.Model, share.Tally, +1)
	}
	for _, entry := range r.Ledger {
		count(entry.Model, entry.Tally, -1)
	}
	full := slices.Clone(r.Ledger)
	for model, rest := range untimed {
		if rest.Cost < roundingError {
			rest.Cost = 0
		}
		if rest.InputTokens+rest.OutputTokens > 0 {
			full = append(full, LedgerEntry{Time: r.Created, Model: model, Tally: rest})
		}
	}
	return full
}

// roundingError is more than sums of dollars differ by with their order, and less than any call costs.
const roundingError = 1e-9
