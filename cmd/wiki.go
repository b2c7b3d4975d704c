package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"squadls/wiki/search"
)

const noPages = `The wiki has no pages yet. Put Markdown files in docs/ or wiki/, or name their folder in wiki.dirs.`

func (a *app) wikiCommand() *cobra.Command {
	command := group("wiki", "Search the wiki and check its links",
		a.wikiSearchCommand(), a.wikiCheckCommand(), a.wikiRestoreCommand())
	// The wiki works without a config, but the pages in wiki.dirs are then missing.
	// A check needs it, so as not to pass on the wrong pages.
	command.PersistentPreRunE = a.startWithoutConfig("check")
	return command
}

func (a *app) wikiSearchCommand() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use:               "search QUERY...",
		Short:             "Find sections by words, identifiers or a question",
		Example:           "  squadls wiki search retry policy\n  squadls wiki search \"how do we roll back a release?\"",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			if limit < 1 {
				return usagef("--limit must be 1 or more")
			}
			hits, err := a.workspace.SearchWiki(command.Context(), strings.Join(args, " "), limit)
			if err != nil {
				return err
			}
			return a.print(map[string][]search.Hit{"pages": hits}, func(p *printer) {
				for _, hit := range hits {
					name, place := hit.Title, a.checkedPath(string(hit.URI))
					if hit.Heading != "" {
						name, place = name+" › "+hit.Heading, fmt.Sprint(place, ":", hit.Line)
					}
					p.line("%s  %s", p.paint(bold, name), p.paint(faint, place))
					p.block("  ", plain, hit.Snippet)
				}
				switch {
				case len(hits) > 0:
				case len(a.workspace.Wiki().Pages()) == 0:
					p.line(noPages)
				default:
					p.line("No page matches.")
				}
			})
		},
	}
	command.Flags().IntVar(&limit, "limit", 10, "show at most `N` pages")
	return command
}

func (a *app) wikiRestoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore PATH",
		Short: "Bring back a page that a tool replaced or deleted",
		Long: "Bring back the latest version of a page from the trash. The present version\n" +
			"goes to the trash in turn, so restoring again undoes it.",
		Example:           "  squadls wiki restore pages/retry-policy.md",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			change, err := a.workspace.WikiSource().Restore(command.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(change, func(p *printer) { p.block("", plain, change.String()) })
		},
	}
}
