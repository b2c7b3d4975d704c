package cmd

import (
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"squadls/squads"
	"squadls/squads/tasks"
)

func (a *app) squadCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List the squads of all projects", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			all, err := a.squads().List(command.Context())
			if err != nil {
				return err
			}
			return a.print(map[string][]squads.Squad{"squads": all}, func(p *printer) {
				if len(all) == 0 {
					p.line("No squads yet. Delegating makes one, and so does: squadls squad create SLUG")
				}
				for i, squad := range all {
					if i > 0 {
						p.line("")
					}
					p.squad(squad)
				}
			})
		},
	}
	show := &cobra.Command{
		Use: "show SLUG", Short: "Show a squad's agents and what it lacks", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			squad, err := a.squads().Get(command.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(squad, func(p *printer) { p.squad(squad) })
		},
	}
	return group("squad", "Shape squads, and share them", list, show, a.squadCreateCommand(), a.squadImportCommand(), a.squadExportCommand())
}

func (a *app) squads() squads.Registry { return a.workspace.Tasks().Squads() }

func (a *app) squadCreateCommand() *cobra.Command {
	var name, universe string
	command := &cobra.Command{
		Use: "create SLUG", Short: "Create an empty squad for the workspace", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			squad, err := a.squads().Create(command.Context(), args[0], name, "", universe)
			if err != nil {
				return err
			}
			return a.print(squad, func(p *printer) {
				p.squad(squad)
				p.line("\nAdd an agent with:\n  squadls tool call squad_add_agent '{\"slug\": %q, \"role_title\": \"Backend Engineer\", \"charter\": \"Builds the API.\"}'", squad.Slug)
			})
		},
	}
	command.Flags().StringVar(&name, "name", "", "what people call it (default: the slug)")
	command.Flags().StringVar(&universe, "universe", "", "where its agents' names come from (default: the least used)")
	return command
}

func (a *app) squadImportCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import [DIR]", Short: "Import a .squad team as a squad of the workspace", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			dir := ""
			if len(args) > 0 {
				if dir, err = a.path(args[0]); err != nil {
					return err
				}
			}
			imported, err := a.squads().Import(command.Context(), dir)
			if err != nil {
				return err
			}
			return a.print(imported, func(p *printer) {
				p.squad(imported.Squad)
				p.line("\nAdded %s and %s.", english.Plural(imported.Agents, "agent", ""),
					english.Plural(imported.Notes, "decision or history entry", "decisions or history entries"))
				if imported.Updated > 0 {
					p.line("Updated %s.", english.Plural(imported.Updated, "agent", ""))
				}
				if len(imported.Kept) > 0 {
					p.line("Changed both here and in the team, and kept as they are here: %s", printable(strings.Join(imported.Kept, ", ")))
				}
			})
		},
	}
}

func (a *app) squadExportCommand() *cobra.Command {
	return &cobra.Command{
		Use: "export SLUG", Short: "Write a squad to its project's .squad folder", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			exported, err := a.squads().Export(command.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(exported, func(p *printer) {
				p.line("Wrote %s", printable(exported.Folder))
				if len(exported.Replaced) > 0 {
					p.line("It changed %s; what was there before is in %s", english.Plural(len(exported.Replaced), "file", ""), printable(exported.Backup))
				}
			})
		},
	}
}

func (p *printer) squad(squad squads.Squad) {
	p.line("%s  %s", p.paint(bold, squad.Slug), p.paint(faint, squad.Name+", "+squad.Universe+", "+squad.ProjectPath))
	var rows [][]string
	for _, agent := range squad.Agents {
		name := strings.TrimSpace(agent.Name + " " + tasks.Mark(agent.Lead, agent.QA))
		status := p.paint(map[string]style{"idle": faint, "working": cyan, "error": red}[agent.Status], agent.Status)
		if agent.Status == "error" {
			status += p.paint(plain, " in task "+agent.Failure.Task+": "+firstLine(agent.Failure.Message))
		}
		rows = append(rows, []string{"", p.paint(plain, name), p.paint(plain, agent.Role), p.paint(plain, agent.Tier), status})
	}
	p.table(rows)
	for _, warning := range squad.Warnings {
		p.block("  ", yellow, "⚠️ "+warning.Message)
	}
}
