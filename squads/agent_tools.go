package squads

import (
	"context"
	"strings"

	"squadls/tools"
)

type decideArgs struct {
	Summary    string   `json:"summary" jsonschema:"The decision, in one line."`
	Body       string   `json:"body" jsonschema:"Why."`
	References []string `json:"references,omitempty"`
}

type memoryArgs struct {
	Section string `json:"section" enum:"learnings,decisions,context"`
	Content string `json:"content"`
}

type ownRecallArgs struct {
	Query string `json:"query,omitempty" jsonschema:"Words that an entry must have."`
}

// AgentTools returns the tools with which one agent of a squad remembers. What it
// writes reaches other tasks only if the user keeps this one's work. A call
// that is made again after a restart adds nothing, so they may be repeated.
func (r Registry) AgentTools(slug, agent string) []tools.Tool {
	return []tools.Tool{
		tools.Define(tools.Spec{
			Name: "squad_decide", Description: "Record a decision that the whole squad should follow in later tasks.", Effect: tools.Coordinate,
		}, func(ctx context.Context, a decideArgs) (string, error) {
			text := a.Summary + "\n\n" + a.Body
			if len(a.References) > 0 {
				text += "\n\nSee " + strings.Join(a.References, ", ")
			}
			return "Recorded.", r.addNote(ctx, slug, decisionLog, newNote(agent, "", text))
		}),
		tools.Define(tools.Spec{
			Name: "squad_memory", Description: "Note something about this project that would save you time in later tasks.", Effect: tools.Coordinate,
		}, func(ctx context.Context, a memoryArgs) (string, error) {
			return "Noted.", r.addNote(ctx, slug, agent, newNote("", a.Section, a.Content))
		}),
		tools.Define(tools.Spec{
			Name: "squad_recall", Description: "Search all the squad's decisions and your own notes.", Effect: tools.Read,
		}, func(ctx context.Context, a ownRecallArgs) (string, error) {
			found, err := r.recall(ctx, slug, agent, a.Query)
			return found.String(), err
		}),
	}
}
