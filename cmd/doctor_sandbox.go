package cmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/sandbox"
	"squadls/tools/policy"
	"squadls/workspace/config"
)

func checkSandbox(settings policy.Settings) checkup {
	cause := whyNoSandbox(settings)
	if cause == nil {
		return checkup{Name: "sandbox", Status: healthy, Message: "on: agents' commands write only in their checkout and policy.writable"}
	}
	c := checkup{Name: "sandbox", Status: ailing, Message: "off: " + cause.Error()}
	change, needed := askAboutShell(settings)
	if !needed {
		c.Status, c.Message = healthy, c.Message+"; each shell command waits for your approval"
		return c
	}
	arguments, _ := json.Marshal(map[string]string{"key": change.Key, "value": change.Value}) // Strings always encode.
	c.Details = []string{"Agents' commands can change any file that you can."}
	c.Fix = fmt.Sprintf("To approve each one first: squadls tool call config_update '%s'", strings.ReplaceAll(string(arguments), "'", `\u0027`))
	return c
}

func whyNoSandbox(settings policy.Settings) error {
	if !settings.Sandbox {
		return errors.New("policy.sandbox is false")
	}
	return sandbox.Available()
}

// askAboutShell returns the change that adds shell to policy.ask, and whether it is missing there.
func askAboutShell(settings policy.Settings) (change config.Change, needed bool) {
	change = config.Change{Key: "policy.ask", Value: strings.Join(append(slices.Clone(settings.Ask), "shell"), ", ")}
	return change, !slices.Contains(settings.Ask, "shell") && !slices.Contains(settings.Ask, "*")
}
