package agent

import (
	"crypto/sha256"

	"squadls/squads/internal/llm"
)

// An agent is stuck when one call, with one result, comes more than maxRepeats
// times and nothing new comes between. Building after each of many different
// edits is not that; two or three calls that take turns are.
const maxRepeats = 5

// Interrupted stands as a command's result while it runs, so that it is what the agent reads if the worker dies meanwhile.
const Interrupted = "This call was interrupted by a restart, and may have been done in part or in full. " +
	"Look at the state of things before you try it again."

// callCounts holds, for each call and result so far, how often it has come since
// the last new one.
type callCounts map[[sha256.Size]byte]int

// repeats notes a call and reports whether the agent is stuck on it.
func (counts callCounts) repeats(call llm.ToolCall, result llm.Message) bool {
	if result.Text == Interrupted {
		return false
	}
	said := []byte(call.Name + "\x00" + call.Arguments + "\x00" + result.Text)
	for _, image := range result.Images {
		said = append(said, image.Sum...)
	}
	digest := sha256.Sum256(said)
	if _, seen := counts[digest]; !seen && !result.Failed {
		for earlier := range counts {
			counts[earlier] = 0
		}
	}
	counts[digest]++
	return counts[digest] > maxRepeats
}
