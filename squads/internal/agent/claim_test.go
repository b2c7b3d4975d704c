package agent

import "testing"

func checkClaims(t *testing.T, instruction string, want bool, reports ...string) {
	t.Helper()
	for _, report := range reports {
		if got := ClaimsChange(report, Request{Instruction: instruction}); got != want {
			t.Errorf("asked %q, %q: got %v", instruction, report, got)
		}
	}
}

func TestClaimsOfAChange(t *testing.T) {
	checkClaims(t, "Raise the limit", true,
		"I have successfully updated `limit.go`.",
		"I’ve made the necessary changes. No other changes are needed.",
		"I found the cause and fixed it.",
		"Fixed.",
		"Here's the corrected code:\n```go\nconst limit = 5\n```",
		"Summary:\n- **Raised** the limit to 5",
		"The bug in limit.go has been fixed, and all tests pass.",
		"The limit was raised to 5.",
		"B.A. Baracus added a test.",
		"This change fixes the overflow.",
		"The change is made to the switch statement.",
		"No files were modified. The specialist fixed the bug.",
	)
	checkClaims(t, "Why does it fail? Mend it.", true, "It overflowed. I fixed that.")
}

func TestReportsThatClaimNoChange(t *testing.T) {
	checkClaims(t, "Raise the limit", false,
		"Done.",
		"No change is needed: the limit was raised to 5 last week.",
		"The limit has already been raised.",
		"It was fixed in commit 3f2a.",
		"I changed nothing.",
		"Sorry: no files were modified, and no test has been added.",
		"I have made no changes.",
		"I have not changed the limit, since it is protected.",
		"I could not find the limit. Should it be added?",
		"If I raised it, the API would be flooded.",
		"I raised it, but the tests failed, so I reverted that.",
		"Fixed-size buffers rule that out.",
		"The log says \"I updated the cache\":\n```\nUpdated 3 files\n```",
	)
	checkClaims(t, "What does the diff do?", false, "- Added a limit\n- The loop was removed", "This change fixes the overflow.")
}

func TestIsRefactoring(t *testing.T) {
	for words, want := range map[[2]string]bool{
		{"Rename Add to Sum", "Done."}:                               true,
		{"Make it faster", "It does not change the behavior."}:       true,
		{"Make it faster", "Cached, with no change in behaviour."}:   true,
		{"Make it faster", "Behaviour is unchanged."}:                true,
		{"Retry on 503", "This changes the behaviour of the client"}: false,
		{"Fix the rename command", "Fixed."}:                         false,
	} {
		if got := IsRefactoring(words[1], Request{Instruction: words[0]}); got != want {
			t.Errorf("%q: got %t", words, got)
		}
	}
}
