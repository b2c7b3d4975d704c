package handlers

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// maxSymbols is more than anyone scrolls through. Editors ask again as the query grows.
const maxSymbols = 500

// workspaceSymbols finds skills by name.
func (v view) workspaceSymbols(_ context.Context, params protocol.WorkspaceSymbolParams) ([]protocol.SymbolInformation, error) {
	roots, err := v.roots()
	if err != nil {
		return nil, err
	}
	symbols := []protocol.SymbolInformation{}
	listed := map[uri.URI]bool{} // The user's own skills are in every workspace.
	for _, root := range roots {
		for _, skill := range v.session.open(root).Skills().Usable() {
			location := uri.File(string(skill.URI))
			if listed[location] || len(symbols) == maxSymbols || !matches(params.Query, skill.Slug) && !matches(params.Query, skill.Name) {
				continue
			}
			listed[location] = true
			symbol := protocol.SymbolInformation{Location: protocol.Location{URI: location}}
			symbol.Name, symbol.Kind, symbol.ContainerName = skill.Slug, protocol.SymbolKindModule, new(skill.Scope+" skill")
			symbols = append(symbols, symbol)
		}
	}
	return symbols, nil
}

// matches reports whether name has the letters of query in order, as LSP advises.
func matches(query, name string) bool {
	name = strings.ToLower(name)
	for _, letter := range strings.ToLower(strings.ReplaceAll(query, " ", "")) {
		var found bool
		if _, name, found = strings.Cut(name, string(letter)); !found {
			return false
		}
	}
	return true
}
