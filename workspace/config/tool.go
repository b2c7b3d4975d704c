package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/tools"
)

type updateArgs struct {
	Key   string `json:"key" jsonschema:"The dotted key, such as tasks.max_turns."`
	Value string `json:"value" jsonschema:"The value, with no quotes around it. A list is a JSON array, or items with commas between."`
}

// UpdateTool returns config_update.
func UpdateTool(places Places) tools.Tool {
	var names []string
	for _, k := range keys {
		if !k.hasHeader() && k.kind != aFreeTable && k.path()[0] != "hooks" {
			names = append(names, k.title())
		}
	}
	return tools.Define(tools.Spec{
		Name:        "config_update",
		Description: "Change one setting in the user's own config file.\nIt applies at once. The keys are " + strings.Join(names, ", ") + ".",
		Effect:      tools.Write,
	}, func(ctx context.Context, args updateArgs) (string, error) {
		if tools.CallerFrom(ctx).Agent != "" {
			if err := cmp.Or(places.checkServed(Change(args)), places.checkPriced(Change(args))); err != nil {
				return "", err
			}
		}
		if err := places.Set(args.Key, args.Value); err != nil {
			return "", err
		}
		s, err := Change(args).setting()
		lines := []string{fmt.Sprintf("Set %s = %s in %s.", dotted(s.path...), literal(s.value), HomeFile(places.Home))}
		return strings.Join(append(lines, places.Caveats(dotted(s.path...))...), "\n"), err
	})
}

// checkServed refuses a change that leaves no model to call. A person gets only a
// warning, but an agent would have no next turn in which to fix it.
func (p Places) checkServed(change Change) error {
	s, err := change.setting()
	if err != nil || s.key.kind != aModel || s.value == "" && s.key.name != "model" {
		return nil //nolint:nilerr // Set reports it.
	}
	source, _ := p.readSettled(HomeFile(p.Home), nil, settlePatience) // So it does a file that cannot be read.
	served := providersIn(read(source.text).settings)
	if provider, _, _ := strings.Cut(s.value.(string), "/"); !slices.Contains(served, provider) {
		return fmt.Errorf("nothing was changed: %.80q names no known provider; use one of %s, or ask the developer to add it", s.value, strings.Join(served, ", "))
	}
	return nil
}

// checkPriced refuses to swap a model that has a price for one that tasks.max_cost cannot count.
func (p Places) checkPriced(change Change) error {
	s, err := change.setting()
	if err != nil || s.key.kind != aModel {
		return nil //nolint:nilerr // Set reports it.
	}
	config := p.Read().Config
	present := map[string]string{"models.high": config.Tiers.High, "models.medium": config.Tiers.Medium, "models.low": config.Tiers.Low, "models.review": config.Tiers.Review}[s.key.name]
	next := cmp.Or(s.value.(string), config.Model)
	priced := func(ref string) bool {
		model, _ := config.Resolve(ref) // One that cannot be used has no price.
		return model.Price != nil
	}
	if priced(cmp.Or(present, config.Model)) && !priced(next) && config.Tasks.MaxCost > 0 {
		return fmt.Errorf("nothing was changed: %.80q has no price, so tasks.max_cost would not hold; ask the developer to give it one", next)
	}
	return nil
}

// Caveats returns, a line each, why keys just set in the home's file may not have
// the effect that was meant: that file's warnings, and the workspace's overrides.
func (p Places) Caveats(keys ...string) (lines []string) {
	for _, file := range p.Read().Files {
		for _, problem := range file.Problems {
			if file.Path == HomeFile(p.Home) && problem.Severity == assist.Warning {
				lines = append(lines, problem.In(file.Path))
			}
		}
	}
	return append(lines, p.Overrides(keys...)...)
}

// Overrides says where some keys of the home's file have no effect.
func (p Places) Overrides(keys ...string) (lines []string) {
	loaded := p.Read()
	for _, file := range loaded.Files {
		applied, _ := p.sift(file.settings, p.trustRecord())
		for _, key := range keys {
			if s, overrides := applied[key]; overrides && file.Path != HomeFile(p.Home) {
				lines = append(lines, fmt.Sprintf("In this workspace, %s overrides it with %s = %s.", file.Path, key, literal(s.value)))
			}
		}
	}
	for _, tier := range [][2]string{{"high", loaded.Tiers.High}, {"medium", loaded.Tiers.Medium}, {"low", loaded.Tiers.Low}} {
		if name, model := tier[0], tier[1]; model != "" && model != loaded.Model && slices.Contains(keys, "model") {
			lines = append(lines, fmt.Sprintf("Agents of the %s tier still use %s, which models.%[1]s names.", name, model))
		}
	}
	if model := loaded.Tiers.Review; model != "" && model != loaded.Model && slices.Contains(keys, "model") {
		lines = append(lines, "Reviewers still use "+model+", which models.review names.")
	}
	return lines
}
