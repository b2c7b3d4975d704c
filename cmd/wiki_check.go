package cmd

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/internal/paths"
	"squadls/wiki"
)

func (a *app) wikiCheckCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Find dead links in the workspace's pages and comments",
		Long: "Find links to pages, headings and files that do not exist, in pages, the README and\n" +
			"comments. Each is an error, and fails the command. A page that the wiki skips is a warning.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			reports, checked, err := a.checkWiki(command.Context(), all)
			if err != nil {
				return err
			}
			return a.printCheck(map[string]any{"checked": checked, "pages": reports}, english.Plural(checked, "page", ""), reports, false)
		},
	}
	command.Flags().BoolVar(&all, "all", false, "also check the pages outside the workspace, such as your own")
	return command
}

// checkWiki reports on the pages and other files that have problems, and then on what was skipped.
func (a *app) checkWiki(ctx context.Context, all bool) (reports []checkedFile, checked int, err error) {
	w := a.workspace.Wiki()
	home := paths.Real(filepath.Join(a.options.Home, "wiki"))
	concerns := func(file string) bool {
		_, own := paths.Within(home, file)
		_, inWorkspace := paths.Within(a.workspace.Root(), file)
		return all || inWorkspace && !own
	}
	pages := slices.DeleteFunc(slices.Clone(w.Pages()), func(page *wiki.Page) bool { return !concerns(page.File) })
	reports = make([]checkedFile, len(pages))
	var checking errgroup.Group
	checking.SetLimit(runtime.GOMAXPROCS(0))
	for i, page := range pages {
		checking.Go(func() error {
			if ctx.Err() == nil {
				reports[i] = checkedFile{fileuri.Path(page.File), deadLinks(w, page)}
			}
			return ctx.Err()
		})
	}
	if err := checking.Wait(); err != nil {
		return nil, 0, err
	}
	checked = len(pages)
	for doc := range a.workspace.LinkingCode(ctx, w, nil, true) {
		if len(pages) == 0 && wiki.IsMarkdown(doc.File) && filepath.Dir(doc.File) == a.workspace.Root() {
			checked++ // A README may be all of a project's docs.
		}
		reports = append(reports, checkedFile{fileuri.Path(doc.File), asErrors(w.Check(doc))})
	}
	reports = slices.DeleteFunc(reports, func(report checkedFile) bool { return len(report.Problems) == 0 })

	for _, skipped := range w.Skipped() {
		if concerns(skipped.File) {
			reports = append(reports, checkedFile{fileuri.Path(skipped.File), atTop(assist.Warning, skipped.Reason)})
		}
	}
	isEmpty := checked == 0 && len(reports) == 0
	for _, file := range a.workspace.Config().Files {
		if len(file.MissingWikiDirs) > 0 && isEmpty {
			return nil, 0, fault.NotFound.Errorf("there are no pages to check: %s", file.MissingWikiDirs[0].In(file.Path))
		} else if len(file.MissingWikiDirs) > 0 {
			reports = append(reports, checkedFile{fileuri.Path(file.Path), file.MissingWikiDirs})
		}
	}
	if isEmpty {
		return nil, 0, fault.NotFound.Errorf("%s has no pages to check; put Markdown files in docs/ or wiki/, or name their folder in wiki.dirs (--all checks those outside it too)", a.workspace.Root())
	}
	return reports, checked, ctx.Err()
}

func deadLinks(w *wiki.Wiki, page *wiki.Page) []assist.Problem {
	text, err := page.Read()
	if err != nil {
		return atTop(assist.Error, err.Error())
	}
	return asErrors(w.Check(wiki.Doc{File: page.File, Language: "markdown", Text: text}))
}

// asErrors makes errors of what an editor only warns of, so that they stop CI.
func asErrors(problems []assist.Problem) []assist.Problem {
	for i := range problems {
		if problems[i].Severity == assist.Warning {
			problems[i].Severity = assist.Error
		}
	}
	return problems
}

func atTop(severity assist.Severity, message string) []assist.Problem {
	return []assist.Problem{{Severity: severity, Line: 1, Column: 1, Message: message}}
}
