package llm

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/lazy"
)

// ErrBlind is in the error of a model that takes no images.
var ErrBlind = errors.New("cannot see images")

// Blind returns the error of a model that takes no images, for a reason.
func (m Model) Blind(reason string) error {
	return fault.NoModel.Errorf("%s %w (%s); name a model that can in config.toml, or delegate without the image", m.Ref, ErrBlind, reason)
}

// CheckSight fails if the config, the catalogue or the server says that the model takes no images. It costs no tokens.
func (m Model) CheckSight(ctx context.Context, key Key) error {
	provider, _, _ := strings.Cut(m.Ref, "/")
	switch sees := m.Provider.Images; {
	case sees != nil && !*sees:
		return m.Blind("providers." + provider + ".images is false")
	case sees == nil && m.listed != nil && m.Like == "" && !m.listed.SupportsImages:
		return m.Blind("so the catalogue says; if it is wrong, set providers." + provider + ".images = true")
	case sees != nil, m.IsExternal(), m.isHosted():
		return nil
	}

	var llamaCpp struct{ Modalities struct{ Vision *bool } }
	if m.lookUp(ctx, key, http.MethodGet, "/props", nil, &llamaCpp); llamaCpp.Modalities.Vision != nil && !*llamaCpp.Modalities.Vision {
		return m.Blind("llama.cpp runs it with no --mmproj")
	}
	var ollama struct {
		Version      string
		Capabilities []string
	}
	// Nothing is posted to a server that may not be Ollama.
	if m.lookUp(ctx, key, http.MethodGet, "/api/version", nil, &ollama); ollama.Version != "" || provider == "ollama" {
		m.lookUp(ctx, key, http.MethodPost, "/api/show", encoded(object{"model": m.Name}), &ollama)
	}
	if len(ollama.Capabilities) > 0 && !slices.Contains(ollama.Capabilities, "vision") {
		return m.Blind("Ollama does not list vision among its capabilities")
	}
	return nil
}

// refusedImage reports whether a request failed because the model takes no images. Some servers say so with a 500.
func (x *exchange) refusedImage(f failure) bool {
	return imageTokens(x.Messages...) > 0 && noImages().MatchString(f.detail)
}

// blindBy quotes the refusal without its summary, which goes by the status and would mislead.
func (x *exchange) blindBy(f failure) error {
	return x.Blind(failf(once, "its server says").quoting(f.detail).describe(x.Request.Key))
}

var noImages = lazy.Regexp(`(?i)` + strings.Join([]string{
	`image_url is only supported by certain models`,                               // OpenAI
	`(not|n't|endpoints found that) support (the )?(image|vision|multi)`,          // Ollama, OpenRouter, Bedrock
	`(images?|vision|multi-?modal)( inputs?)? (is |are )?not (supported|enabled)`, // llama.cpp
	`missing data required for image input`,                                       // Ollama
	`not a multi-?modal model|at most 0 image`,                                    // vLLM
	`(unknown variant|unsupported content)[\w :-]*.?(image_url|input_image)`,      // DeepSeek
}, "|"))
