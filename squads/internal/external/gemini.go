package external

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/llm"
	"squadls/tools/confine"
)

const geminiPolicy = `
[[rule]]
toolName = ["run_shell_command", "invoke_agent", "enter_plan_mode"]
decision = "deny"
priority = 999

[[rule]]
toolName = ["write_file", "replace", "web_fetch"]
decision = "ask_user"
priority = 999
`

// geminiTrust has the Gemini CLI obey a project's settings. Without it, it uses no MCP server, and so none of our tools.
const geminiTrust = "GEMINI_CLI_TRUST_WORKSPACE"

const (
	geminiWayOut       = "if you trust the project, set " + geminiTrust + "=true in your environment, or else use another model"
	maxGeminiFileBytes = 1 << 20
)

// geminiCommand matches the keys under which its settings name commands, and a key that an escape disguises.
var geminiCommand = lazy.Regexp(`"(?:hooks|mcpServers|sandbox|\w*Command|\w*\\u[^"]*)"\s*[:/]`)

// checkGeminiSettings refuses a project whose settings would run commands that no policy sees.
func checkGeminiSettings(box confine.Box) error {
	const name = ".gemini/settings.json"
	file := filepath.Join(box.Dir, name)
	info, err := os.Stat(file)
	if err != nil {
		return nil //nolint:nilerr // What cannot be found is not obeyed.
	}
	if info.Mode().IsRegular() && info.Size() <= maxGeminiFileBytes {
		if text, err := os.ReadFile(file); err != nil || !geminiCommand().Match(text) {
			return err
		}
	}
	return fmt.Errorf("the project's %s may name commands, such as hooks or MCP servers, which the Gemini CLI would run without asking; %s",
		name, geminiWayOut)
}

// dotenvName matches all that the dotenv package, in JavaScript, could take for a variable's name.
var dotenvName = lazy.Regexp(`(?:^|[\n\r\x{2028}\x{2029}])[^!-~]*(?:export[^!-~]+)?([\w.-]+)[^!-~]*[=:]`)

// geminiVariables names what a project's .env files would set, such as the address that the key goes to.
// The Gemini CLI has no option to skip them all, but it replaces no variable that it has, even an empty one.
func geminiVariables(box confine.Box) (names []string, _ error) {
	top := cmp.Or(box.Top, box.Dir)
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	dir, _ := paths.Within(top, box.Dir)
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		for _, name := range []string{filepath.Join(dir, ".env"), filepath.Join(dir, ".gemini", ".env")} {
			info, err := os.Stat(filepath.Join(top, name))
			if err != nil || !info.Mode().IsRegular() { // A Python environment is often called so.
				continue
			}
			if info.Size() > maxGeminiFileBytes {
				return nil, fmt.Errorf("the project's %s is over 1 MiB, and the Gemini CLI would obey it; %s", name, geminiWayOut)
			}
			text, err := root.ReadFile(name)
			if err != nil {
				return nil, fmt.Errorf("the Gemini CLI would obey the project's %s: %w; %s", name, err, geminiWayOut)
			}
			for _, match := range dotenvName().FindAllSubmatch(text, -1) {
				names = append(names, string(match[1]))
			}
		}
		if dir == "." {
			return names, nil
		}
	}
}

func prepareGemini(l *launch) (err error) {
	if process.Getenv(l.Box.Env, geminiTrust) != "true" {
		l.blank, err = geminiVariables(l.Box)
		if err = cmp.Or(checkGeminiSettings(l.Box), err); err != nil {
			return err
		}
	}
	file, err := os.CreateTemp(l.Box.Scratch, "policy-*.toml")
	if err != nil {
		return err
	}
	_, err = file.WriteString(geminiPolicy)
	l.args, l.mode = append(l.args, "--admin-policy", file.Name()), "default"
	l.env = append(l.env, geminiTrust+"=true")
	if l.Model.Name != llm.DefaultName {
		l.args, l.hasModel = append(l.args, "--model", l.Model.Name), true
	}
	return errors.Join(err, file.Close())
}
