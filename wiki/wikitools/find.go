package wikitools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/fileuri"
	"squadls/tools"
	"squadls/wiki/search"
)

const (
	maxHits      = 50
	maxListBytes = 16_000 // in the text of wiki_list
)

type searchArgs struct {
	Query string `json:"query" jsonschema:"Words, identifiers or a question."`
	Limit int    `json:"limit,omitempty" jsonschema:"The most pages to return: 10 unless given, at most 50."`
}

func (s Source) search(ctx context.Context, args searchArgs) (tools.Result, error) {
	hits, err := s.readableHits(ctx, args.Query, min(cmp.Or(max(args.Limit, 0), search.DefaultLimit), maxHits))
	if err != nil {
		return tools.Result{}, err
	}
	var text strings.Builder
	for _, hit := range hits {
		place := hit.Path
		if hit.Anchor != "" {
			place += "#" + hit.Anchor
		}
		fmt.Fprintf(&text, "- %s: %.200s\n  %s\n", place, hit.Title, hit.Snippet)
	}
	return tools.Result{
		Success: true,
		Text:    cmp.Or(text.String(), "No page matches. Try other words, or wiki_list."),
		Data:    map[string][]search.Hit{"pages": hits},
	}, nil
}

// readableHits lets no protected page take a place, since the gap would tell what words it has.
func (s Source) readableHits(ctx context.Context, query string, limit int) ([]search.Hit, error) {
	caller := tools.CallerFrom(ctx)
	for asked := limit; ; asked *= 4 {
		hits, err := s.Search(ctx, query, asked)
		isAll := len(hits) < asked
		hits = slices.DeleteFunc(hits, func(hit search.Hit) bool { return s.check(caller, hit.Path, string(hit.URI)) != nil })
		if err != nil || isAll || len(hits) >= limit {
			return hits[:min(len(hits), limit)], err
		}
	}
}

type listArgs struct {
	Folder string `json:"folder,omitempty" jsonschema:"List only this folder, such as docs/api."`
}

type entry struct {
	Path  string       `json:"path"`
	URI   fileuri.Path `json:"uri"`
	Title string       `json:"title"`
}

func (s Source) list(ctx context.Context, args listArgs) (tools.Result, error) {
	prefix, none := "", "The wiki has no pages yet."
	if folder := strings.TrimSuffix(args.Folder, "/"); folder != "" && folder != "." {
		prefix, none = folder+"/", "That folder has no pages. Leave it out to list them all."
	}
	var text strings.Builder
	caller := tools.CallerFrom(ctx)
	entries, leftOut := []entry{}, 0
	for _, page := range s.Wiki().Pages() {
		if ctx.Err() != nil {
			return tools.Result{}, ctx.Err()
		}
		// A title is part of a page's text. Judging the real path alone spares a look at the disk.
		if !strings.HasPrefix(page.Path, prefix) || caller.Protected != nil && caller.Protected(page.File) {
			continue
		}
		entries = append(entries, entry{page.Path, fileuri.Path(page.File), page.Title()})
		if text.Len() < maxListBytes {
			fmt.Fprintf(&text, "- %s: %.200s\n", page.Path, page.Title())
		} else {
			leftOut++
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(&text, "(%d more: name a folder, or use wiki_search.)\n", leftOut)
	}
	return tools.Result{Success: true, Text: cmp.Or(text.String(), none), Data: map[string][]entry{"pages": entries}}, nil
}
