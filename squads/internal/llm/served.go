package llm

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

// servedPatience is short, since a person or a task waits, and can do without the answer.
const servedPatience = 3 * time.Second

type servedModel struct {
	ID     string
	VLLM   int `json:"max_model_len"`
	Loaded int `json:"loaded_context_length"` // LM Studio
	Other  int `json:"context_length"`
}

func (s servedModel) window() int { return cmp.Or(s.VLLM, s.Loaded, s.Other) }

// served returns the models that the server lists at a path.
func (m Model) served(ctx context.Context, key Key, path string) []servedModel {
	ctx, stop := context.WithTimeout(ctx, servedPatience)
	defer stop()
	var list struct{ Data []servedModel }
	m.lookUp(ctx, key, http.MethodGet, path, nil, &list)
	return list.Data
}

// ServedWindow asks a server that is not a hosted service for the context that it gives the model.
// It is 0 if that does not say, as Ollama and LM Studio do not until they have loaded the model.
func (m Model) ServedWindow(ctx context.Context, key Key) int {
	if m.isHosted() {
		return 0
	}
	ctx, stop := context.WithTimeout(ctx, servedPatience)
	defer stop()
	windowIn := func(models []servedModel) int {
		if i := slices.IndexFunc(models, func(s servedModel) bool { return strings.EqualFold(s.ID, m.Name) }); i >= 0 {
			return models[i].window()
		}
		return 0
	}
	models := m.served(ctx, key, "/v1/models")
	if window := windowIn(models); window > 0 || len(models) == 0 {
		return window
	}
	var llamaCpp struct {
		Slot struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	m.lookUp(ctx, key, http.MethodGet, "/props", nil, &llamaCpp)
	return cmp.Or(llamaCpp.Slot.Window, m.ollamaWindow(ctx, key), windowIn(m.served(ctx, key, "/api/v0/models")))
}
