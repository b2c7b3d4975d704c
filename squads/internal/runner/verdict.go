package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/markdown"
	"squadls/squads"
	"squadls/squads/internal/llm"
	"squadls/squads/tasks"
	"squadls/tools"
)

const reviewTool = "submit_review"

// A Verdict is the report of a [Reviewer].
type Verdict struct {
	Approved    bool               `json:"approved" jsonschema:"True if the change can be merged as it is."`
	Comments    string             `json:"comments" jsonschema:"The reason for your verdict."`
	Findings    []tasks.Finding    `json:"findings,omitempty" jsonschema:"Each fault that you found."`
	TestChanges []tasks.TestChange `json:"testChanges,omitempty" jsonschema:"If you were told that the developer's tests have been changed: each such file whose change is justified."`
}

// Review returns the verdict as that of an agent, on a change that has weakened the tests in some files.
func (v Verdict) Review(by squads.Agent, changedFiles []string) tasks.Review {
	return tasks.Review{
		Reviewer: by.Name, Veto: by.HoldsVeto(), Lead: by.Lead, QA: by.QA,
		Approved: v.Approved, Comments: v.Comments, Findings: append([]tasks.Finding{}, v.Findings...), TestChanges: v.TestChanges,
	}.Against(changedFiles)
}

const unjustifiedNotice = "the developer's tests have been changed in"

// verdictTool only checks the verdict: its accepted arguments are the result of the run.
func verdictTool(a Assignment, c *conversation) tools.Tool {
	return tools.Define(tools.Spec{
		Name:        reviewTool,
		Description: "Give your verdict on the change. This ends your review.",
		Effect:      tools.Coordinate,
	}, func(_ context.Context, v Verdict) (string, error) {
		if !v.Approved && strings.TrimSpace(v.Comments) == "" && len(v.Findings) == 0 {
			return "", errors.New("say why you reject the change, so that its author can fix it")
		}
		wasReminded := slices.ContainsFunc(c.sinceAssignment(), func(m llm.Message) bool { return m.Failed && strings.HasPrefix(m.Text, unjustifiedNotice) })
		if check := a.Submission.Check; check != nil && !wasReminded {
			if files := v.Review(a.Agent, check.ChangedFiles).Unjustified; len(files) > 0 {
				return "", fmt.Errorf("%s %s; give the reason for each file in testChanges, or reject the change", unjustifiedNotice, strings.Join(files, ", "))
			}
		}
		return "Review recorded.", nil
	})
}

// verdictIn reads the call that ended a review. The output of a finding's command comes from the messages, and not from the model.
func verdictIn(arguments string, messages []llm.Message) (v Verdict, err error) {
	const maxOutputBytes = 2000
	err = json.Unmarshal([]byte(arguments), &v)
	printed := commandsIn(messages)
	for i, finding := range v.Findings {
		v.Findings[i].Output = markdown.Abridge(printed[strings.TrimSpace(finding.Command)], maxOutputBytes)
	}
	return v, err
}

// commandsIn returns what each command printed when it was last run. An external agent runs its own, unseen.
func commandsIn(messages []llm.Message) map[string]string {
	printed, commands := map[string]string{}, map[string]string{}
	for _, m := range messages {
		for _, call := range m.Calls {
			var args struct{ Command string }
			if delete(commands, call.ID); call.Name == tools.Shell && !call.Permit && json.Unmarshal([]byte(call.Arguments), &args) == nil {
				commands[call.ID] = strings.TrimSpace(args.Command)
			}
		}
		if command := commands[m.CallID]; m.Role == llm.Tool && command != "" {
			printed[command] = m.Text
		}
	}
	return printed
}
