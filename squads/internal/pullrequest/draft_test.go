package pullrequest

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"squadls/squads"
	"squadls/squads/tasks"
)

func TestPromotionNeedsEveryVetoHolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r tasks.Record
		var roster squads.Squad
		r.State = rapid.SampledFrom([]tasks.State{tasks.Ready, tasks.Ready, tasks.Vetoed, tasks.Accepted}).Draw(t, "state")
		r.Decision.Before = rapid.SampledFrom([]tasks.State{tasks.Ready, tasks.Vetoed, tasks.Cancelled}).Draw(t, "before accept")
		r.Result.Check = rapid.SampledFrom([]*tasks.Check{nil, {Passed: true}, {}}).Draw(t, "check")
		r.Result.Proof = rapid.SampledFrom([]*tasks.Proof{nil, {Level: tasks.Proved}, {Level: tasks.Checked}, {Level: tasks.Unchecked}, {Level: tasks.Disproved}}).Draw(t, "proof")
		r.Result.Reviews = []tasks.Review{{Reviewer: "not in the roster", Veto: true, Approved: true}}
		holders, approvals := 0, 0
		for i := range rapid.IntRange(0, 6).Draw(t, "agents") {
			member := squads.Agent{Name: fmt.Sprint("agent ", i), Lead: rapid.Bool().Draw(t, "lead"), QA: rapid.Bool().Draw(t, "qa")}
			roster.Agents = append(roster.Agents, member)
			says := rapid.SampledFrom([]string{"yes", "yes", "yes", "no", "nothing"}).Draw(t, "verdict")
			if says != "nothing" {
				r.Result.Reviews = append(r.Result.Reviews, tasks.Review{Reviewer: member.Name, Veto: rapid.Bool().Draw(t, "claims a veto"), Approved: says == "yes"})
			}
			if member.Lead || member.QA {
				holders++
				if says == "yes" {
					approvals++
				}
			}
		}
		finished := r.State == tasks.Ready || r.State == tasks.Accepted && r.Decision.Before == tasks.Ready
		want := finished && holders > 0 && approvals == holders && (r.Result.Check == nil || r.Result.Check.Passed) && !r.Result.Proof.Is(tasks.Unchecked, tasks.Disproved)
		if reason := whyDraft(r, roster); (reason == "") != want {
			t.Fatalf("promotion should be %v, but the reason for a draft is %q", want, reason)
		}
	})
}
