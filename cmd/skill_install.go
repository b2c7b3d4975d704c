package cmd

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"squadls/skills/install"
)

func (a *app) skillSearchCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "search QUERY",
		Short:             "Search the registry for skills to install",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, words []string) error {
			query := strings.Join(words, " ")
			hits, err := a.workspace.SkillStore().Search(command.Context(), query)
			if err != nil {
				return err
			}
			return a.print(map[string][]install.Hit{"skills": hits}, func(p *printer) {
				if len(hits) == 0 {
					p.line("The registry has no skill for %q. Try fewer words.", query)
				}
				// A table would cut a command off at the edge of the terminal.
				for _, hit := range hits {
					how := "from " + hit.Source + ", which is not a GitHub repository"
					if hit.Install != "" {
						how = "squadls skill add " + hit.Install
					}
					p.line("%s  %s\n  %s", p.paint(bold, hit.Name), p.paint(faint, "installs: "+humanize.Comma(hit.Installs)), p.paint(plain, how))
				}
			})
		},
	}
}

func (a *app) skillAddCommand() *cobra.Command {
	var options install.Options
	var list bool
	command := &cobra.Command{
		Use:   "add SOURCE",
		Short: "Install skills from a repository or a folder",
		Example: "  squadls skill add owner/repo          all the skills of a GitHub repository\n" +
			"  squadls skill add owner/repo@pdf      one of them\n" +
			"  squadls skill add https://github.com/owner/repo/tree/v2/skills/pdf\n" +
			"  squadls skill add git@example.com:team/skills.git --skill pdf --skill xlsx --ref v2\n" +
			"  squadls skill add ../my-skill --project",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if options.Dir, err = a.path("."); err != nil {
				return err
			}
			options.Env = a.workspace.CommandEnv()
			if list {
				return a.printOffers(a.workspace.SkillStore().Preview(command.Context(), args[0], options))
			}
			return a.printOutcomes(a.workspace.SkillStore().Add(command.Context(), args[0], options))
		},
	}
	command.Flags().BoolVar(&list, "list", false, "list the source's skills, and install none")
	command.Flags().StringArrayVar(&options.Skills, "skill", nil, "install only the skill with this `NAME`; may be repeated")
	command.Flags().StringVar(&options.Ref, "ref", "", "install this branch, tag or whole commit hash, and stay on it")
	command.Flags().BoolVar(&options.Project, "project", false, "install into the workspace's .squadls/skills, to commit and share")
	command.Flags().BoolVar(&options.Force, "force", false, "replace a skill that has local edits or came from another source")
	return command
}

func (a *app) printOffers(preview install.Preview, err error) error {
	if err != nil {
		return err
	}
	return a.print(preview, func(p *printer) {
		var rows [][]string
		for _, offer := range preview.Skills {
			about := strings.Join(strings.Fields(offer.Description), " ")
			if !offer.Default {
				about = "(only with --skill) " + about
			}
			rows = append(rows, []string{p.paint(bold, offer.Name), p.paint(plain, about)})
		}
		p.table(rows)
	})
}

func (a *app) skillUpdateCommand() *cobra.Command {
	var options install.Options
	command := &cobra.Command{
		Use:               "update [SLUG...]",
		Short:             "Bring installed skills level with their sources",
		ValidArgsFunction: a.completeSkills,
		RunE: func(command *cobra.Command, slugs []string) error {
			options.Env = a.workspace.CommandEnv()
			return a.printOutcomes(a.workspace.SkillStore().Update(command.Context(), slugs, options))
		},
	}
	command.Flags().BoolVar(&options.Force, "force", false, "replace local edits; the old files go to the trash")
	return command
}

func (a *app) skillRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "remove SLUG...",
		Short:             "Move skills from squadls' own folders to the trash",
		Long:              "Move skills from squadls' own folders to the trash. A slug means the skill in use; name any other by its path.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeSkills,
		RunE: func(command *cobra.Command, names []string) (err error) {
			for i, name := range names {
				if !strings.Contains(filepath.ToSlash(name), "/") {
					continue
				}
				if names[i], err = a.absolute(name); err != nil {
					return err
				}
			}
			return a.printOutcomes(a.workspace.SkillStore().Remove(command.Context(), names...))
		},
	}
}

var outcomeStyles = map[install.Status]style{
	install.Installed: green, install.Updated: green, install.Edited: yellow, install.Failed: red,
}

// printOutcomes fails the command if any skill may have been left out of date.
func (a *app) printOutcomes(report install.Report, err error) error {
	if err != nil {
		return err
	}
	err = a.print(report, func(p *printer) {
		if len(report.Skills) == 0 {
			p.line(`No skill here was installed with "squadls skill add", so there is nothing to update.`)
		}
		for _, skill := range report.Skills {
			place := nearby(skill.Path)
			if skill.Ref != "" {
				place += ", pinned to " + skill.Ref
			}
			p.line("%s: %s  %s", p.paint(bold, skill.Slug), p.paint(outcomeStyles[skill.Status], string(skill.Status)), p.paint(faint, place))
			if skill.Trash != "" {
				p.block("  ", plain, "the old files are in "+skill.Trash)
			}
			p.block("  ", plain, strings.Join(skill.Notes, "\n"))
		}
		p.block("", plain, strings.Join(report.Notes, "\n"))
		for _, arrival := range report.New {
			p.block("", plain, arrival.String())
		}
	})
	behind := func(skill install.Outcome) bool {
		return skill.Status == install.Edited || skill.Status == install.Failed
	}
	if err == nil && slices.ContainsFunc(report.Skills, behind) {
		return exitStatus(statusFailure)
	}
	return err
}
