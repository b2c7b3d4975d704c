package tasks

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"squadls/squads"
	"squadls/squads/internal/change"
)

func TestPromotionNeedsEveryVetoHolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r record
		r.State = rapid.SampledFrom([]State{Ready, Ready, Vetoed, Accepted}).Draw(t, "state")
		r.BeforeAccept = rapid.SampledFrom([]State{Ready, Vetoed, Cancelled}).Draw(t, "before accept")
		r.Check = rapid.SampledFrom([]*Check{nil, {Passed: true}, {}}).Draw(t, "check")
		r.Reviews = []Review{{Reviewer: "not in the roster", Veto: true, Approved: true}}
		holders, approvals := 0, 0
		for i := range rapid.IntRange(0, 6).Draw(t, "agents") {
			member := squads.Agent{Name: fmt.Sprint("agent ", i), Lead: rapid.Bool().Draw(t, "lead"), QA: rapid.Bool().Draw(t, "qa")}
			r.Roster.Agents = append(r.Roster.Agents, member)
			says := rapid.SampledFrom([]string{"yes", "yes", "yes", "no", "nothing"}).Draw(t, "verdict")
			if says != "nothing" {
				r.Reviews = append(r.Reviews, Review{Reviewer: member.Name, Veto: rapid.Bool().Draw(t, "claims a veto"), Approved: says == "yes"})
			}
			if member.Lead || member.QA {
				holders++
				if says == "yes" {
					approvals++
				}
			}
		}
		finished := r.State == Ready || r.State == Accepted && r.BeforeAccept == Ready
		want := finished && holders > 0 && approvals == holders && (r.Check == nil || r.Check.Passed)
		if reason := r.whyDraft(); (reason == "") != want {
			t.Fatalf("promotion should be %v, but the reason for a draft is %q", want, reason)
		}
	})
}

func TestBranchDropsTheRequestComment(t *testing.T) {
	file := func(text string) change.Version { return change.Version{Mode: change.Regular, Data: []byte(text)} }
	commented, plain, want := file("# squad: raise\nlimit = 3\n"), file("limit = 3\n"), file("limit = 5\n")
	in := input{Comments: []change.File{{Path: "a", Before: commented, After: plain}}}
	for _, base := range []change.Version{commented, plain} {
		got, conflicts := in.merge(change.File{Path: "a", Before: commented, After: want}, base)
		if len(conflicts) > 0 || !got.Equal(want) {
			t.Errorf("onto %q: got %q, with conflicts %v", base.Data, got.Data, conflicts)
		}
	}
}
