package pullrequest

import (
	"slices"
	"strings"

	"squadls/squads"
	"squadls/squads/tasks"
)

// whyDraft says what keeps the task's pull request a draft, or "" if nothing
// does. A record has verdicts on its present diff alone: see [tasks.Record.ForgetVerdicts].
func whyDraft(r tasks.Record, roster squads.Squad) string {
	var reasons []string
	switch {
	case r.Result.Proof.Is(tasks.Unchecked):
		reasons = append(reasons, "no test ran")
	case r.Result.Proof.Is(tasks.Disproved), r.Result.Check != nil && !r.Result.Check.Passed:
		reasons = append(reasons, "the check failed")
	}
	if !slices.ContainsFunc(roster.Agents, squads.Agent.HoldsVeto) {
		reasons = append(reasons, "nobody in the squad holds a veto")
	}
	for _, member := range roster.Agents {
		if !member.HoldsVeto() {
			continue
		}
		switch i := slices.IndexFunc(r.Result.Reviews, func(v tasks.Review) bool { return v.Reviewer == member.Name }); {
		case i < 0:
			reasons = append(reasons, member.Name+" gave no verdict on this diff")
		case !r.Result.Reviews[i].Approved || len(r.Result.Reviews[i].Unjustified) > 0:
			reasons = append(reasons, member.Name+" "+r.View().Reviews[i].Verdict)
		}
	}
	if finished := r.State == tasks.Ready || r.State == tasks.Accepted && r.Decision.Before == tasks.Ready; !finished && len(reasons) == 0 {
		return "the squad did not finish its work"
	}
	return strings.Join(reasons, "; ")
}
