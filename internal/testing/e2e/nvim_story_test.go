//go:build editors

package e2e

import (
	"strings"
	"testing"

	"squadls/internal/testing/testbed"
)

// storyStart is the file of the story that each editor is taken through.
const storyStart = `// Talks to the billing API. See [[retry-policy#Backoff]].
const retries = 3;
const timeout = 10;

export async function send(request) {
  for (let attempt = 1; attempt <= retries; attempt++) {
    const response = await fetch(request, { timeout });
    if (response.ok) {
      return response;
    }
  }
  throw new Error("gave up");
}
`

// newStory is a scene in which Face asks a question and raises the retries too far, which QA vetoes.
// A revision fixes that. The change has two hunks in client.js, and a new file.
func newStory(t *testing.T) *scene {
	t.Helper()
	s := newScene(t, "", map[string]string{"client.js": storyStart, "docs/retry-policy.md": retryPolicy})
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "\n[tasks]\nmax_revisions = 0\n"))
	s.model.Append("Hannibal", "say Sends now back off between attempts.\n"+routeToFace+"\nsay Sends now back off, five times at most.")
	s.model.Append("Face", `ask_user {"question":"Should the delay grow?","choices":["Double it","Keep it fixed"]}
file_edit {"path":"client.js","old":"retries = 3","new":"retries = 300"}
file_edit {"path":"client.js","old":"    }\n  }","new":"    }\n    await backoff(attempt);\n  }"}
file_ops {"operation":"write","path":"backoff.js","content":"export const backoff = (n) => sleep(2 ** n);\n// vim: set tabstop=13 :\n"}
say Added a backoff that doubles.
file_edit {"path":"client.js","old":"retries = 300","new":"retries = 5"}
say Lowered the retries.`)
	s.model.Append("B.A. Baracus.review", `submit_review {"approved":false,"comments":"This would flood the API.","findings":[{"path":"client.js","line":2,"message":"300 attempts is 100% too many for an API that allows ten a minute."},{"path":"backoff.js","line":1,"message":"The delay has no cap."}]}`)
	return s
}

// storyEnd is client.js with the revised change, and with what the user typed meanwhile.
var storyEnd = strings.NewReplacer("= 3", "= 5", "    }\n  }", "    }\n    await backoff(attempt);\n  }", "= 10", "= 20").Replace(storyStart)
