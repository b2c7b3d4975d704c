package external

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"squadls/internal/process"
	"squadls/squads/internal/llm"
	"squadls/tools"
)

// callPatience is how long an agent should wait for one of our tools, which may wait for a person.
const callPatience = 7 * 24 * time.Hour

type object = map[string]any

// A preset is what it takes to keep a known agent within the policies, whatever its user's or
// its project's settings allow. Each can be set to run commands without asking, and some
// always run those that they take for harmless, so it loses its shell and gets ours.
type preset struct {
	provider, program string
	borrows           []string          // those of our tools that take the place of its own
	aliases           map[string]string // for those of ours whose names it keeps for its own
	needless          []string          // hosts that it tries and works without
	cumulative        bool              // the tokens that it reports are the session's, not the turn's
	readsToCreate     bool              // it reads a file before it creates it, and gives up at any error
	countsAfterCall   bool              // it counts the tokens of a reply only once its call has an answer
	login             string            // the command that logs it in, if that is not its program
	prepare           func(*launch) error
}

var presets = []preset{{
	provider: "claude-code", program: "claude-agent-acp", prepare: prepareClaudeCode, login: "claude",
	borrows: []string{tools.Shell}, needless: []string{"*.datadoghq.com"},
}, {
	provider: "codex", program: "codex-acp", prepare: prepareCodex, login: "codex login", countsAfterCall: true,
	borrows:  []string{tools.Shell, "file_ops", "file_search"}, // It reads files by commands.
	needless: []string{"github.com", "*.github.com", "ab.chatgpt.com"},
}, {
	provider: "copilot", program: "copilot", prepare: prepareCopilot, cumulative: true,
	borrows: []string{tools.Shell},
}, {
	provider: "gemini-cli", program: "gemini", prepare: prepareGemini, readsToCreate: true,
	borrows: []string{tools.Shell}, needless: []string{"play.googleapis.com"}, aliases: map[string]string{"ask_user": "ask_developer"},
}, {
	provider: "opencode", program: "opencode", prepare: prepareOpencode,
	borrows: []string{tools.Shell},
}}

// presetOf knows an agent by the name of its provider or of its program.
func presetOf(model llm.Model) preset {
	for _, p := range presets {
		if strings.HasPrefix(model.Ref, p.provider+"/") || filepath.Base(model.Provider.Command[0]) == p.program {
			return p
		}
	}
	return preset{prepare: func(*launch) error { return nil }}
}

// A launch says how to start an agent and open its session.
type launch struct {
	*Config
	server *acp.McpServerHttpInline // nil if it gets no tools, or has been told of them

	args, env []string // added to its own
	blank     []string // variables that are empty unless something else sets them
	meta      acp.Meta
	mode      acp.SessionModeId
	hasModel  bool // it has been told which to use
}

// overlay adds settings to a variable that holds a JSON object.
func (l *launch) overlay(variable string, settings object) error {
	merged := object{}
	if text := process.Getenv(l.Box.Env, variable); text != "" {
		var own map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &own); err != nil {
			return fmt.Errorf("%s must hold a JSON object: %w", variable, err)
		}
		for key, value := range own {
			merged[key] = value
		}
	}
	maps.Copy(merged, settings)
	encoded, err := json.Marshal(merged)
	l.env = append(l.env, variable+"="+string(encoded))
	return err
}

func prepareClaudeCode(l *launch) error {
	asking := []string{"Read", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch"}
	options, err := json.Marshal(object{"options": object{
		"tools":          append([]string{"Glob", "Grep"}, asking...),
		"settings":       object{"permissions": object{"ask": asking}}, // That outranks any rule that allows.
		"settingSources": []string{"user"},                             // A project's can name commands to run.
	}})
	l.mode, l.meta = "default", acp.Meta{"claudeCode": options}
	l.env = append(l.env, fmt.Sprint("MCP_TOOL_TIMEOUT=", callPatience.Milliseconds()), "CLAUDE_CODE_TMPDIR="+l.Box.Scratch)
	return err
}

func prepareCodex(l *launch) error {
	l.env = append(l.env, "INITIAL_AGENT_MODE=read-only") // It then asks before each edit.
	if l.Key != "" {
		l.env = append(l.env, "CODEX_API_KEY="+l.Key, `DEFAULT_AUTH_REQUEST={"methodId":"api-key"}`)
	}
	settings := object{
		"features": object{
			"shell_tool": false,
			"code_mode":  object{"direct_only_tool_namespaces": []string{"mcp__" + serverName}}, // Or else it calls ours from a script, and pays to poll that.
		},
		"projects": object{l.Box.Dir: object{"trust_level": "untrusted"}}, // A project's settings can name commands to run.
	}
	if server := l.server; server != nil { // ACP has no way to give a server's time limit.
		settings["mcp_servers."+serverName] = object{
			"url": server.Url, "http_headers": object{server.Headers[0].Name: server.Headers[0].Value},
			"tool_timeout_sec": callPatience.Seconds(), "default_tools_approval_mode": "approve", "required": true,
		}
		l.server = nil
	}
	return l.overlay("CODEX_CONFIG", settings)
}

func prepareCopilot(l *launch) error {
	l.env = append(l.env, "COPILOT_ALLOW_ALL=false")
	l.args = append(l.args, "--excluded-tools", "task")
	for _, shell := range []string{"bash", "powershell"} {
		l.args = append(l.args, shell, "read_"+shell, "stop_"+shell, "list_"+shell)
	}
	return nil
}

func prepareOpencode(l *launch) error {
	l.mode = serverName
	l.env = append(l.env, "OPENCODE_DISABLE_PROJECT_CONFIG=true") // That can name commands to run.
	// The rules of one of its agents outrank all others.
	return l.overlay("OPENCODE_CONFIG_CONTENT", object{"agent": object{serverName: object{
		"mode": "primary", "permission": object{"*": "ask", "bash": "deny", "task": "deny", "question": "deny", "glob": "allow", "grep": "allow", "todowrite": "allow"},
	}}})
}
