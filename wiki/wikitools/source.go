// Package wikitools offers the wiki to agents and scripts, as the wiki_* tools.
package wikitools

import (
	"context"

	"squadls/tools"
	"squadls/wiki"
	"squadls/wiki/search"
)

// A Source is the wiki that the tools work on. They ask it on each call, so a
// long task sees pages written after it began.
type Source struct {
	Home string
	Wiki func() *wiki.Wiki
	// Changed makes a file that was written or deleted visible at once.
	Changed func(file string)
	Search  func(ctx context.Context, query string, limit int) ([]search.Hit, error)
}

// ReadTools returns wiki_read, wiki_search and wiki_list.
func ReadTools(s Source) []tools.Tool {
	return []tools.Tool{
		tools.Define(tools.Spec{
			Name:        "wiki_read",
			Description: "Read a wiki page, or one section of it.",
			Effect:      tools.Read,
		}, s.read),
		tools.Define(tools.Spec{
			Name:        "wiki_search",
			Description: "Search the project's wiki, best section first. Read a hit with wiki_read.",
			Effect:      tools.Read,
		}, s.search),
		tools.Define(tools.Spec{
			Name:        "wiki_list",
			Description: "List the wiki's pages with their titles.",
			Effect:      tools.Read,
		}, s.list),
	}
}

// WriteTools returns wiki_write and wiki_delete, which touch only the home's wiki/pages.
func WriteTools(s Source) []tools.Tool {
	return []tools.Tool{
		tools.Define(tools.Spec{
			Name:        "wiki_write",
			Description: "Create or replace a page of the user's own wiki. The old version goes to the trash.",
			Effect:      tools.Write,
		}, s.write),
		tools.Define(tools.Spec{
			Name:        "wiki_delete",
			Description: "Move a page of the user's own wiki to the trash.",
			Effect:      tools.Write,
		}, s.delete),
	}
}
