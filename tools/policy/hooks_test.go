package policy

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"squadls/tools"
)

// call uses a tool that answers with a secret.
func call(ctx context.Context, p Policy, caller tools.Caller, name string, effect tools.Effect, arguments string) tools.Result {
	tool, _ := tools.DefineRaw(tools.Spec{Name: name, Effect: effect}, json.RawMessage(`{"type":"object"}`), func(context.Context, json.RawMessage) (tools.Result, error) {
		return tools.Result{Success: true, Text: visa, Data: []string{visa}}, nil
	})
	registry, _ := tools.NewRegistry(p.Hooks(), tool)
	return registry.Call(ctx, caller, name, json.RawMessage(arguments))
}

func TestPreHooks(t *testing.T) {
	p := NewGuard(t.TempDir(), "").Under(Settings{Redact: true, Ask: []string{"example__*", "wait"}})
	agent, reviewer := tools.Caller{Agent: "Hicks"}, tools.Caller{Agent: "Ripley", Reviewing: true}
	hidden := `{"a":["` + p.Redact(visa) + `"]}`
	for _, c := range []struct {
		caller          tools.Caller
		tool            string
		effect          tools.Effect
		arguments, want string
	}{
		{reviewer, "file_edit", tools.Write, "", "reviewer"},
		{reviewer, "deploy", tools.Execute, "", "reviewer"},
		{reviewer, "file_search", tools.Read, "", ""},
		{reviewer, "submit_review", tools.Coordinate, "", ""},
		{agent, "shell", tools.Execute, `{"command":"git push"}`, "git push"},
		{tools.Caller{}, "shell", tools.Execute, `{"command":"git push"}`, ""},
		{tools.Caller{Agent: "Bishop", ReadOnly: true}, "shell", tools.Execute, `{"command":"ls"}`, "no sandbox"},
		{agent, "github", tools.Execute, `{"command":"pr merge"}`, "only the developer"},
		{agent, "config_update", tools.Write, `{"key":"model"}`, ""},
		{agent, "config_update", tools.Write, `{"key":"models.fast"}`, ""},
		{agent, "config_update", tools.Write, `{"key":"policy.redact"}`, "may set only"},
		{agent, "config_update", tools.Write, `{"key":"models.a\npolicy.ask"}`, "may set only"},
		{agent, "web_fetch", tools.Execute, hidden, "never restored"},
		{agent, "web_fetch", tools.Execute, strings.Replace(hidden, "R", `\u0052`, 1), "never restored"},
		{agent, "squad_delegate", tools.Execute, hidden, ""},
		{agent, "file_edit", tools.Write, hidden, ""},
		{agent, "example__echo", tools.Read, "", "approval"},
		{agent, "wait", tools.Coordinate, "", ""},
	} {
		var err error
		if result := call(t.Context(), p, c.caller, c.tool, c.effect, c.arguments); !result.Success {
			err = errors.New(result.Text)
		}
		checkError(t, c.tool+" "+c.arguments, err, c.want)
	}
}

func TestResultsAreRedactedForAgents(t *testing.T) {
	p, agent := redacting(t.TempDir()), tools.Caller{Agent: "Hicks"}
	check := func(p Policy, caller tools.Caller, shown bool) {
		t.Helper()
		if result := call(t.Context(), p, caller, "read", tools.Read, ""); (result.Text == visa) != shown || (result.Data != nil) != shown {
			t.Errorf("%q got %+v", caller.Agent, result)
		}
	}
	check(p, agent, false)
	check(p, tools.Caller{}, true)
	check(p.guard.Under(Settings{}), agent, true)
	check(Policy{}, agent, true)
}

func TestRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		guard := NewGuard("", "")
		check := func(task string, perMinute, calls int, want time.Duration) {
			t.Helper()
			start := time.Now()
			for range calls {
				call(t.Context(), guard.Under(Settings{MaxCallsPerMinute: perMinute}), tools.Caller{Agent: "Hicks", Task: task}, "read", tools.Read, "")
			}
			if got := time.Since(start).Round(time.Second); got != want {
				t.Errorf("%d calls at %d a minute took %v, want %v", calls, perMinute, got, want)
			}
		}
		check("a", 6, 6, 0)
		check("b", 6, 6, 0)
		check("a", 6, 2, 20*time.Second)
		check("a", 0, 20, 0)
		check("a", 2, 3, 30*time.Second)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if call(ctx, guard.Under(Settings{MaxCallsPerMinute: 2}), tools.Caller{Agent: "Hicks", Task: "a"}, "read", tools.Read, "").Success {
			t.Error("a call outlived its context")
		}
		time.Sleep(time.Hour)
		if check("c", 6, 1, 0); len(guard.limiters.of) != 1 {
			t.Errorf("%d limiters are kept", len(guard.limiters.of))
		}
	})
}
