package policy

import (
	"context"
	"encoding/json"
	"path"
	"slices"

	"squadls/internal/fileguard"
	"squadls/internal/lazy"
	"squadls/tools"
)

// Hooks returns the policies as hooks. None of them restricts a person.
func (p Policy) Hooks() tools.Hooks {
	rules := []tools.PreHook{reviewerLockout, fileGuard, p.shellLimit, githubLimit, configLimit, p.keepPlaceholdersOut, p.askFirst, p.rateLimit}
	hooks := tools.Hooks{Post: []tools.PostHook{p.redactResult}}
	for _, rule := range rules {
		hooks.Pre = append(hooks.Pre, func(ctx context.Context, call tools.Call) tools.Verdict {
			if call.Caller.Agent == "" {
				return tools.Allow()
			}
			return rule(ctx, call)
		})
	}
	return hooks
}

func reviewerLockout(_ context.Context, call tools.Call) tools.Verdict {
	if !call.Caller.Reviewing || call.Spec.SuitsReviewer() {
		return tools.Allow()
	}
	return tools.Block("a reviewer cannot use %s, which could change the work under review; say in your review what should be changed, or try it with shell", call.Spec.Name)
}

// fileGuard refuses what the file tools themselves would, but soon enough for the
// log to say so, and before a person is asked to approve it.
func fileGuard(_ context.Context, call tools.Call) tools.Verdict {
	var args struct{ Path string }
	if !among(call.Spec.Name, "file_ops file_edit file_search") || json.Unmarshal(call.Arguments, &args) != nil {
		return tools.Allow()
	}
	if err := fileguard.CheckPath(call.Caller.Protected, call.Caller.Dir, args.Path); err != nil {
		return tools.Block("%w", err)
	}
	return tools.Allow()
}

var modelKey = lazy.Regexp(`^(model|models\.[A-Za-z0-9_-]+)$`)

// configLimit keeps a model from loosening the rules that it works under.
func configLimit(_ context.Context, call tools.Call) tools.Verdict {
	if call.Spec.Name != "config_update" {
		return tools.Allow()
	}
	var args struct{ Key string }
	if json.Unmarshal(call.Arguments, &args) == nil && modelKey().MatchString(args.Key) {
		return tools.Allow()
	}
	return tools.Block("a model may set only the keys model and models.TIER, written just so; ask the developer to change %.80q", args.Key)
}

// keepPlaceholdersOut refuses a placeholder where nothing would restore its value.
func (p Policy) keepPlaceholdersOut(_ context.Context, call tools.Call) tools.Verdict {
	if call.Spec.Effect != tools.Execute || call.Spec.Name == "squad_delegate" {
		return tools.Allow()
	}
	// Decoding and encoding again undoes escapes such as \u005b.
	var args any
	if err := json.Unmarshal(call.Arguments, &args); err != nil {
		return tools.Block("%s was not run: %w", call.Spec.Name, err)
	}
	plain, _ := json.Marshal(args)
	if found := placeholder().Find(plain); found != nil {
		return tools.Block("%s was not run: %s stands for a value that is hidden from you, and is never restored in commands or URLs. "+
			"To keep it in a file, use file_edit or file_ops; a program can read it from the file that holds it", call.Spec.Name, found)
	}
	return tools.Allow()
}

func (p Policy) askFirst(_ context.Context, call tools.Call) tools.Verdict {
	listed := slices.ContainsFunc(p.Ask, func(glob string) bool {
		matched, _ := path.Match(glob, call.Spec.Name)
		return matched
	})
	if !listed || call.Spec.Effect == tools.Coordinate {
		return tools.Allow()
	}
	return tools.Ask("policy.ask lists %s", call.Spec.Name)
}

func (p Policy) redactResult(_ context.Context, call tools.Call, result tools.Result) tools.Result {
	if call.Caller.Agent == "" || !p.redacts() {
		return result
	}
	result.Text = p.Redact(result.Text)
	if result.Data != nil {
		if data, err := json.Marshal(result.Data); err != nil || p.Redact(string(data)) != string(data) {
			result.Data = nil
		}
	}
	return result
}
