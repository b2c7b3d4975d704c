package tasks

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestUsageShowsCachedTokensAndCost(t *testing.T) {
	var r Record
	spend := func(model string, call Tally, want string) {
		t.Helper()
		if r.Spend(AgentUsage{Agent: "Hicks", Model: model, Tally: call}); r.View().Usage.String() != want {
			t.Errorf("got %q, want %q", r.View().Usage, want)
		}
	}
	spend("a/free", Tally{InputTokens: 1000, Priced: true}, "1,000 tokens in, 0 out, $0.00")
	spend("a/dear", Tally{OutputTokens: 100, Cost: 0.003, Priced: true}, "1,000 tokens in, 100 out, $0.0030")
	spend("a/dear", Tally{InputTokens: 1e6, CachedTokens: 1e6, Cost: 0.2, Priced: true}, "1,001,000 tokens in (1,000,000 cached), 100 out, $0.20")
	spend("a/new", Tally{InputTokens: 50, CacheWriteTokens: 40, Unpriced: true}, "1,001,050 tokens in (1,000,000 cached, 40 written to the cache), 100 out, at least $0.20")
	usage := r.View().Usage
	if got := usage.Agents[2].String(); got != "50 tokens in (0 cached, 40 written to the cache), 0 out, price unknown" || r.Attempt.Spent.Tokens != 1_001_150 {
		t.Errorf("got %q, with %d tokens spent", got, r.Attempt.Spent.Tokens)
	}
	if !strings.Contains(usage.CostNote, `for a/new, so`) || !strings.Contains(usage.CostNote, `[prices."a/new"]`) {
		t.Errorf("the note is %q", usage.CostNote)
	}
}

func TestTotalsGoByTheLocalDayOfEachCall(t *testing.T) {
	kathmandu := time.FixedZone("", (5*60+45)*60)
	midnight := time.Date(2026, 3, 2, 0, 0, 0, 0, kathmandu)
	call := Tally{InputTokens: 10, Cost: 1, Priced: true}
	// An earlier release made some of its calls, and kept neither their times nor whether they had a price.
	r := Record{
		Workspace: "/shop", Created: midnight.AddDate(0, 0, -2),
		Usage: Usage{Agents: []AgentUsage{
			{Model: "a/dear", Tally: Tally{InputTokens: 50, Cost: 5}},
			{Model: "a/old", Tally: Tally{InputTokens: 7}},
		}},
		Ledger: Ledger{{midnight.Add(-15 * time.Minute).UTC(), "a/dear", call}, {midnight.UTC(), "a/dear", call}},
	}
	for since, want := range map[time.Time]string{
		midnight.AddDate(-1, 0, 0): "2026-02-28 at least $3.00; 2026-03-01 $1.00; 2026-03-02 $1.00; a/dear $5.00; a/old price unknown; /shop at least $5.00; ",
		midnight:                   "2026-03-02 $1.00; a/dear $1.00; /shop $1.00; ",
	} {
		totaller, got := Totaller{Since: since}, ""
		totaller.Add(r)
		totals := totaller.Totals()
		for _, list := range [][]Subtotal{totals.Days, totals.Models, totals.Projects} {
			for _, s := range list {
				got += fmt.Sprint(s.Name, " ", s.CostText, "; ")
			}
		}
		if got != want {
			t.Errorf("since %s:\n got %s\nwant %s", since, got, want)
		}
	}
}

func TestAnswersAtTheCap(t *testing.T) {
	for want, answers := range map[string][]string{
		"cap 20":   {"continue", "Yes.", "allow", "always"},
		"cap 12.5": {"12.5", "$12.50"},
		"stop":     {"stop", "no", "deny", "deny: too dear"},
		"refused":  {"10", "0", "-20", "inf", "NaN", "yes, but hurry", "not sure"},
	} {
		for _, answer := range answers {
			r := running()
			r.Spend(AgentUsage{Tally: Tally{Cost: 9.5, Priced: true}})
			r.AskAtCap(1, 10)
			err := r.Answer(Answer{Text: answer})
			got := fmt.Sprint("cap ", r.Cap.Raised)
			switch {
			case err != nil:
				got = "refused"
			case r.Attempt.Stopping:
				got = "stop"
			}
			if got != want || len(r.Waits.Answers) > 0 {
				t.Errorf("%q: got %s, want %s; agents are told %q", answer, got, want, r.Waits.Answers)
			}
		}
	}
}

func TestOneAnswerCoversACallThatIsDearerThanTheCap(t *testing.T) {
	r := running()
	r.AskAtCap(3.333, 0.01)
	if err := r.Answer(Answer{Text: Continue}); err != nil || !r.Affords(3.333, 0.01) || r.Affords(3.4, 0.01) {
		t.Errorf("the cap is %v: %v", r.Cap.Raised, err)
	}
}
