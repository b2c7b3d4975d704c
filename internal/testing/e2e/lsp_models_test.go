package e2e

import (
	"testing"

	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
)

func TestLSPListsModels(t *testing.T) {
	s := newScene(t, "", nil)
	local, err := scripted.Start(map[string]string{"Models": `say {"data": [{"id": "small"}]}`})
	s.must(err)
	defer local.Close()
	s.must(s.Configure(testbed.ScriptedConfig(local.URL()) + "\n[prices.\"openai/gpt-5\"]\ninput = 7\n"))

	type facts struct {
		ContextWindow int
		Price         struct{ Input, Output float64 }
	}
	var choices struct {
		Providers []struct {
			Name   string
			Models []struct {
				Name string
				facts
			}
		}
	}
	s.window(s.Project).call("squadls/models/list", object{}, &choices)
	listed := map[string]facts{}
	for _, provider := range choices.Providers {
		for _, model := range provider.Models {
			listed[provider.Name+"/"+model.Name] = model.facts
		}
	}
	for ref, want := range map[string]struct {
		window int
		input  float64
	}{"anthropic/claude-sonnet-4-6": {200_000, 3}, "openai/gpt-5": {400_000, 7}, "scripted/small": {}} {
		if got, found := listed[ref]; !found || got.ContextWindow != want.window || got.Price.Input != want.input {
			t.Errorf("%s: got %+v, listed: %t", ref, got, found)
		}
	}
}

func TestLSPTriesTheModelAndSaysWhatOverridesIt(t *testing.T) {
	s := newScene(t, "", nil)
	w := s.window(s.Project)
	var tried struct{ Model string }
	w.call("squadls/models/try", nil, &tried)
	wantText(t, tried.Model, "scripted/")

	s.must(s.Configure("model = \"nobody/x\"\n[models]\nhigh = \"openai/gpt-5\"\n"))
	w = s.window(s.Project)
	wantText(t, w.wantKind("squadls/models/try", nil, "no_model"), "nobody")
	var choices struct{ Overrides []string }
	w.call("squadls/models/list", nil, &choices)
	wantEqual(t, "the overrides", choices.Overrides, []string{"Agents of the high tier still use openai/gpt-5, which models.high names."})
}
