package agent

import (
	"crypto/sha256"

	"squadls/squads/internal/llm"
)

// An agent is stuck when one call, with one result, comes more than maxRepeats
// times within repeatWindow calls. The window is wide enough to catch two or
// three calls that take turns, as well as a single one.
const (
	maxRepeats   = 5
	repeatWindow = 18
)

// recentCalls holds a digest of each of the latest calls and its result.
type recentCalls [][sha256.Size]byte

// repeats notes a call and reports whether the agent is stuck on it.
func (r *recentCalls) repeats(call llm.ToolCall, result llm.Message) bool {
	latest := sha256.Sum256([]byte(call.Name + "\x00" + call.Arguments + "\x00" + result.Text))
	*r = append((*r)[max(0, len(*r)-repeatWindow+1):], latest)
	count := 0
	for _, digest := range *r {
		if digest == latest {
			count++
		}
	}
	return count > maxRepeats
}
