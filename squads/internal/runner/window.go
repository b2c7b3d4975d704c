package runner

import (
	"cmp"
	"context"

	"squadls/squads/internal/agent"
)

// A servedWindow is what a model's server has said of its context.
type servedWindow struct {
	model  string
	tokens int
	asked  int
}

// of returns the context of a model: as configured or listed, or else as served, or else the default.
func (s *servedWindow) of(ctx context.Context, use modelUse) int {
	const asks = 2 // A server may not know until the first request has loaded the model.
	if s.model != use.model.Ref {
		*s = servedWindow{model: use.model.Ref}
	}
	if known := use.model.Provider.ContextWindow; known > 0 {
		return known
	}
	if s.tokens == 0 && s.asked < asks {
		s.tokens, s.asked = use.model.ServedWindow(ctx, use.key), s.asked+1
	}
	return cmp.Or(s.tokens, agent.DefaultWindow)
}
