package testreport

import (
	"path/filepath"
	"strings"
)

// withNodeHook has Node.js load hooks/node/preload.cjs.
func withNodeHook(env environment, dir string) environment {
	file := filepath.Join(dir, "hooks", "node", "preload.cjs")
	if strings.ContainsAny(file, ` "\`) { // Not every tool that rewrites NODE_OPTIONS knows quotes.
		file = `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(file) + `"`
	}
	option := "--require " + file
	// The hooks are told the exact text, to take it out or put it back.
	return env.with("SQUADLS_NODE_OPTION", option).with("NODE_OPTIONS", strings.TrimSpace(env.get("NODE_OPTIONS")+" "+option))
}
