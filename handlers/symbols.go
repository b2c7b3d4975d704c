package handlers

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/internal/assist"
)

// maxSymbols is more than anyone scrolls through. Editors ask again as the query grows.
const maxSymbols = 500

// workspaceSymbols finds wiki pages and skills by name.
func (v view) workspaceSymbols(_ context.Context, params protocol.WorkspaceSymbolParams) ([]protocol.SymbolInformation, error) {
	roots, err := v.roots()
	if err != nil {
		return nil, err
	}
	symbols, texts := []protocol.SymbolInformation{}, v.reader()
	listed := map[assist.Place]bool{} // What is in the home is in every workspace.
	add := func(kind protocol.SymbolKind, name, container string, place assist.Place) {
		if !listed[place] && len(symbols) < maxSymbols {
			listed[place] = true
			symbol := protocol.SymbolInformation{Location: texts.locate(place)}
			symbol.Name, symbol.Kind, symbol.ContainerName = name, kind, &container
			symbols = append(symbols, symbol)
		}
	}
	for _, root := range roots {
		w := v.session.open(root)
		for _, page := range w.Wiki().With(v.pageBuffers()).Symbols(params.Query, maxSymbols/2) {
			add(protocol.SymbolKindFile, page.Name, page.Container, page.Place)
		}
		for _, skill := range w.Skills().Usable() {
			if matches(params.Query, skill.Slug) || matches(params.Query, skill.Name) {
				add(protocol.SymbolKindModule, skill.Slug, skill.Scope+" skill", assist.Place{File: string(skill.URI)})
			}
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
