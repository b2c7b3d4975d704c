package tasks

import (
	"slices"
	"strings"

	"squadls/squads"
)

// whyDraft says what keeps the task's pull request a draft, or "" if nothing
// does. A record has verdicts on its present diff alone: see forgetVerdicts.
func (r record) whyDraft() string {
	var reasons []string
	if r.Check != nil && !r.Check.Passed {
		reasons = append(reasons, "the check failed")
	}
	if !slices.ContainsFunc(r.Roster.Agents, squads.Agent.HoldsVeto) {
		reasons = append(reasons, "nobody in the squad holds a veto")
	}
	for _, member := range r.Roster.Agents {
		if !member.HoldsVeto() {
			continue
		}
		switch i := slices.IndexFunc(r.Reviews, func(v Review) bool { return v.Reviewer == member.Name }); {
		case i < 0:
			reasons = append(reasons, member.Name+" gave no verdict on this diff")
		case !r.Reviews[i].Approved:
			reasons = append(reasons, member.Name+" did not approve")
		}
	}
	if finished := r.State == Ready || r.State == Accepted && r.BeforeAccept == Ready; !finished && len(reasons) == 0 {
		return "the squad did not finish its work"
	}
	return strings.Join(reasons, "; ")
}
