package cmd

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
)

// checkWikiSites says which pages were found, and by whose rules their links are read. It never fails.
func (a *app) checkWikiSites() checkup {
	w := a.workspace.Wiki()
	c := checkup{Name: "wiki", Status: healthy, Message: english.Plural(len(w.Pages()), "page", "")}
	for _, site := range w.Sites() {
		c.Details = append(c.Details, fmt.Sprintf("%s: %s, %s", a.checkedPath(site.Dir), site.Dialect, english.Plural(site.Pages, "page", "")))
	}
	for _, skipped := range w.Skipped() {
		c.Status, c.Details = ailing, append(c.Details, a.checkedPath(skipped.File)+": "+skipped.Reason)
	}
	return c
}
