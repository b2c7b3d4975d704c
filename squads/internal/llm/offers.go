package llm

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Siblings names the models of the same provider that the catalogue knows.
func (m Model) Siblings() (names []string) {
	for _, known := range m.ofService() {
		names = append(names, known.ID)
	}
	return names
}

// ServedSiblings names those that its server lists.
func (m Model) ServedSiblings(ctx context.Context, key Key) (names []string) {
	for _, served := range m.served(ctx, key, "/v1/models") {
		names = append(names, served.ID)
	}
	return names
}

// Summary gives the model's price and window for a person to read, as far as they are known.
func (m Model) Summary() string {
	var parts []string
	if price := m.Price; price != nil {
		parts = append(parts, fmt.Sprintf("$%.4g in, $%.4g out per million tokens", price.Input, price.Output))
	}
	if window := m.Provider.ContextWindow; window > 0 {
		parts = append(parts, humanize.Comma(int64(window))+" tokens of context")
	}
	if m.Like != "" && m.listPrice {
		parts = append(parts, "assumed from "+m.Like)
	}
	return strings.Join(parts, "; ")
}
