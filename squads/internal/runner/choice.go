package runner

import (
	"context"
	"fmt"
	"slices"

	"squadls/squads/internal/agent"
	"squadls/tools"
)

const choiceTool = "choose_attempt"

// A Choice is the report of a [Judge], as JSON.
type Choice struct {
	Attempt int    `json:"attempt" jsonschema:"The number of the best attempt."`
	Reason  string `json:"reason" jsonschema:"Why, in a sentence that the developer will read."`
}

// chooseTool only checks the choice: its accepted arguments are the result of the run.
func chooseTool(entries []agent.Entry) tools.Tool {
	return tools.Define(tools.Spec{
		Name: choiceTool, Description: "Say which attempt is the best. This ends your comparison.", Effect: tools.Coordinate,
	}, func(_ context.Context, choice Choice) (string, error) {
		var numbers []int
		for _, e := range entries {
			numbers = append(numbers, e.Number)
		}
		if !slices.Contains(numbers, choice.Attempt) {
			return "", fmt.Errorf("choose one of the attempts %v", numbers)
		}
		return "Choice recorded.", nil
	})
}
