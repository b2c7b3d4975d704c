package agent

import (
	"strings"

	"squadls/squads/internal/llm"
)

// A lapse is a reply with no tool call that cannot count as the end of the work.
type lapse struct {
	cause, reminder string
	mustCall        bool // only a tool call can make up for it
}

var noLapse lapse

func lapseIn(reply llm.Message, finalTool string) lapse {
	switch text := strings.TrimSpace(reply.Text); {
	case finalTool != "":
		return lapse{
			cause:    "did not call " + finalTool,
			reminder: "Only a call of " + finalTool + " counts; nobody reads a reply in words. Call it now.",
			mustCall: true,
		}
	case reply.Truncated:
		return lapse{
			cause:    "ran into its output limit",
			reminder: "Your reply was cut off at the output limit. Go on in smaller steps.",
		}
	case text == "":
		return lapse{
			cause:    "sent an empty reply",
			reminder: "Your reply was empty. Call a tool to go on, or write your report if you have finished.",
		}
	case strings.HasPrefix(text, resultTag):
		return lapse{
			cause:    "wrote a tool's result as its own reply",
			reminder: "That was a tool's result, which is not yours to write. If you have finished, say in your own words what you changed.",
		}
	case !reply.Miscalled && (reply.Quotes || !resemblesCall(text)):
		return noLapse
	case allWellFormed(text):
		return lapse{
			cause:    "wrote a tool call as text",
			reminder: "That call did not run. Call only the tools that you were given, or write your report without it.",
		}
	}
	return lapse{
		cause:    "wrote a tool call as text",
		reminder: "That tool call was written as text and did not run. Use tool calling, with valid JSON arguments.",
		mustCall: true,
	}
}
