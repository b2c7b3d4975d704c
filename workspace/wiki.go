package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/panics"

	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/internal/walk"
	"squadls/internal/watch"
	"squadls/tools"
	"squadls/wiki"
	"squadls/wiki/search"
	"squadls/wiki/wikitools"
)

// Wiki returns the pages that there are now.
func (w *Workspace) Wiki() *wiki.Wiki { return w.wiki.Current() }

// Protects reports whether policy.protected_paths covers a file. A hover asks, so it does not wait for a config that is being saved.
func (w *Workspace) Protects(file string) bool {
	bounds, err := w.policyUnder(w.configAtOnce()).Bound(tools.Caller{Dir: w.root})
	return err != nil || bounds.Protected(file)
}

func (w *Workspace) wikiForAgents() *wiki.Wiki { return w.Wiki().Withholding(w.Protects) }

// SearchWiki returns the best saved pages for a query. A limit of 0 means the default.
func (w *Workspace) SearchWiki(ctx context.Context, query string, limit int) ([]search.Hit, error) {
	return w.SearchOpenWiki(ctx, nil, query, limit)
}

// SearchOpenWiki is SearchWiki with open buffers, by real path, counting instead of the disk.
func (w *Workspace) SearchOpenWiki(ctx context.Context, buffers map[string]string, query string, limit int) ([]search.Hit, error) {
	return w.index.Search(ctx, w.Wiki(), buffers, query, limit)
}

// WikiSource returns the wiki as its tools need it.
func (w *Workspace) WikiSource() wikitools.Source {
	return wikitools.Source{Home: w.options.Home, Wiki: w.Wiki, Changed: w.wiki.Touch, Search: w.SearchWiki}
}

func (w *Workspace) scanWiki(tree *watch.Tree, previous *wiki.Wiki) *wiki.Wiki {
	return wiki.Scan(tree, wiki.Places{Home: w.options.Home, Workspace: w.root, Dirs: w.configAtOnce().Wiki.Dirs}, previous)
}

func (w *Workspace) indexFile() string {
	return filepath.Join(w.options.Home, "cache", fmt.Sprintf("wiki-%.8x.db", sha256.Sum256([]byte(w.root))))
}

// keepWarm reads titles and updates the search index after each change, so that
// the first completion or search does not have to.
func (w *Workspace) keepWarm(ctx context.Context, changed <-chan struct{}) {
	// What the user is waiting for right after a change comes first.
	const courtesy = 300 * time.Millisecond
	for {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(courtesy):
		case <-ctx.Done():
			return
		}
		// A page that trips a parser must not take the server down. The next search reports it.
		var err error
		if caught := panics.Try(func() { err = w.warm(ctx) }); caught != nil {
			err = caught.AsError()
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot index the wiki", "error", err)
		}
	}
}

// longIndexing is how long it takes to leave garbage that is worth a collection.
const longIndexing = 200 * time.Millisecond

func (w *Workspace) warm(ctx context.Context) error {
	pages := w.Wiki()
	if len(pages.Pages()) == 0 {
		return nil
	}
	pages.Warm(ctx)
	start := time.Now()
	err := w.index.Update(ctx, pages)
	if time.Since(start) > longIndexing {
		debug.FreeOSMemory() // An idle process would keep it for minutes.
	}
	return err
}

// maxCodeBytes is larger than source that people write.
const maxCodeBytes = 2 << 20

// dataExtensions are those of files that have no comments, and of which a project may have thousands.
var dataExtensions = []string{".csv", ".gif", ".jpg", ".json", ".map", ".png", ".snap", ".svg"}

// LinkingCode yields the project's files that are not pages and may link to one: all, or only
// those in Markdown. Open buffers, by real path, count instead of the disk.
func (w *Workspace) LinkingCode(ctx context.Context, pages *wiki.Wiki, buffers map[string]wiki.Doc, all bool) iter.Seq[wiki.Doc] {
	return func(yield func(wiki.Doc) bool) {
		for file, doc := range buffers {
			if !pages.Holds(file) && !yield(doc) {
				return
			}
		}
		databases := w.databaseDirs() // Closing one of their files would drop SQLite's locks.
		for i, dir := range databases {
			databases[i] = paths.Real(dir)
		}
		for name, entry := range walk.Descendants(os.DirFS(w.root), ".") {
			file := filepath.Join(w.root, name)
			if _, open := buffers[file]; open || !entry.Type().IsRegular() || !all && !wiki.IsMarkdown(name) ||
				slices.Contains(dataExtensions, filepath.Ext(name)) ||
				pages.Holds(file) || slices.Contains(databases, filepath.Dir(file)) && strings.Contains(name, ".db") {
				continue
			}
			if info, err := entry.Info(); err != nil || info.Size() > maxCodeBytes {
				continue
			}
			data, _ := os.ReadFile(file) // What cannot be read has no links.
			if ctx.Err() != nil {
				return
			}
			text, _ := textfile.Decode(data)
			if doc := (wiki.Doc{File: file, Text: text}); doc.MayLink() && !strings.ContainsRune(text, 0) && !yield(doc) {
				return
			}
		}
	}
}
