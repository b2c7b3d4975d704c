package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"squadls/internal/assist"
	"squadls/skills"
)

func (a *app) skillCommand() *cobra.Command {
	command := group("skill", "Browse, install and write skills",
		a.skillListCommand(), a.skillShowCommand(), a.skillSearchCommand(), a.skillAddCommand(),
		a.skillUpdateCommand(), a.skillRemoveCommand(), a.skillNewCommand(), a.skillCheckCommand(),
	)
	// Skills work without a config, but those in skills.dirs are then missing.
	// A search needs it, since the query may be meant for a private registry.
	command.PersistentPreRunE = a.startWithoutConfig("search")
	return command
}

func (a *app) completeSkill(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeSkills(command, nil, typed)
}

func (a *app) completeSkills(_ *cobra.Command, named []string, _ string) (slugs []cobra.Completion, _ cobra.ShellCompDirective) {
	if a.start() != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	offered := map[string]bool{}
	for _, skill := range a.workspace.Skills().List() {
		if !offered[skill.Slug] && !slices.Contains(named, skill.Slug) {
			offered[skill.Slug] = true
			slugs = append(slugs, cobra.CompletionWithDesc(printable(skill.Slug), printable(synopsis(skill))))
		}
	}
	return slugs, cobra.ShellCompDirectiveNoFileComp
}

func synopsis(skill skills.Skill) string { return strings.Join(strings.Fields(skill.Description), " ") }

func (a *app) skillListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the skills that agents get here, and those that they do not",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			catalogue := a.workspace.Skills()
			return a.print(map[string][]skills.Skill{"skills": catalogue.List()}, func(p *printer) { p.skillList(catalogue) })
		},
	}
}

func (p *printer) skillList(catalogue *skills.Catalogue) {
	all := catalogue.List()
	if len(all) == 0 {
		p.line("No skills yet. A skill is a folder with a SKILL.md, which teaches agents one job.\n")
		p.table([][]string{
			{"  squadls skill search QUERY", "find one"},
			{"  squadls skill add owner/repo", "install from a repository"},
			{"  squadls skill new SLUG", "write your own"},
		})
		return
	}
	var rows [][]string
	var problems int
	usable := len(catalogue.Usable()) // They come first.
	for _, skill := range all[:usable] {
		rows = append(rows, []string{p.paint(bold, skill.Slug), p.paint(faint, skill.Scope), p.paint(plain, synopsis(skill))})
		for _, problem := range skill.Problems {
			if problem.Severity != assist.Hint {
				problems++
			}
		}
	}
	p.table(rows)
	if usable < len(all) {
		p.line("\nNot in use:")
	}
	for _, skill := range all[usable:] {
		p.line("  %s  %s", p.paint(bold, skill.Slug), p.paint(faint, nearby(string(skill.URI))))
		p.block("    ", yellow, cmp.Or(skill.Error, "shadowed by "+nearby(string(skill.ShadowedBy))))
	}
	if problems > 0 {
		p.line("\n%s in the skills in use (see \"squadls skill check --all\").", english.Plural(problems, "problem", ""))
	}
}

func (a *app) skillShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show SLUG",
		Short:             "Show a skill's instructions and files",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSkill,
		RunE: func(_ *cobra.Command, args []string) error {
			detail, err := a.workspace.Skills().Read(args[0])
			if err != nil {
				return err
			}
			return a.print(detail, func(p *printer) { p.skill(detail) })
		},
	}
}

func (p *printer) skill(detail skills.Detail) {
	file := nearby(string(detail.URI))
	p.line("%s  %s  %s", p.paint(bold, detail.Slug), p.paint(faint, detail.Scope), p.paint(faint, file))
	p.block("", plain, detail.Description)
	if body := strings.Trim(detail.Body, "\r\n"); body != "" {
		p.line("")
		p.block("", plain, body)
	}
	if len(detail.Files) > 0 {
		p.line("\n%s", p.paint(bold, "Files:"))
		p.block("  ", plain, strings.Join(detail.Files, "\n"))
	}
	if len(detail.Problems) > 0 {
		p.line("")
		p.problems(file, detail.Problems)
	}
}
