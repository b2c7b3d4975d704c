package runner

import (
	"context"
	"errors"
	"strings"

	"squadls/squads/tasks"
	"squadls/tools"
)

const reviewTool = "submit_review"

// A Verdict is the report of a [Reviewer], as JSON.
type Verdict struct {
	Approved bool            `json:"approved" jsonschema:"True if the change can be merged as it is."`
	Comments string          `json:"comments" jsonschema:"The reason for your verdict."`
	Findings []tasks.Finding `json:"findings,omitempty" jsonschema:"Each fault that you found."`
}

// submitReview only checks the verdict: its accepted arguments are the result of the run.
var submitReview = tools.Define(tools.Spec{
	Name:        reviewTool,
	Description: "Give your verdict on the change. This ends your review.",
	Effect:      tools.Coordinate,
}, func(_ context.Context, v Verdict) (string, error) {
	if !v.Approved && strings.TrimSpace(v.Comments) == "" && len(v.Findings) == 0 {
		return "", errors.New("say why you reject the change, so that its author can fix it")
	}
	return "Review recorded.", nil
})
