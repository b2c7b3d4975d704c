package cmd

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"squadls/internal/fault"
	"squadls/squads/tasks"
)

func (a *app) usageCommand() *cobra.Command {
	var since string
	command := &cobra.Command{
		Use:   "usage",
		Short: "Total the tokens and cost of all your tasks, by day, model and project",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			totals, err := a.workspace.Tasks().Usage(command.Context(), since)
			if err == nil {
				return a.print(totals, func(p *printer) { p.totals(totals) })
			}
			if fault.KindOf(err) == fault.Invalid {
				return usagef("--since: %w", err)
			}
			return err
		},
	}
	command.Flags().StringVar(&since, "since", "", "count only from the start of `DATE`, written as YYYY-MM-DD")
	return command
}

func (p *printer) totals(totals tasks.Totals) {
	if len(totals.Days) == 0 {
		p.line("No task has called a model in that time.")
		return
	}
	p.subtotals("Day", totals.Days)
	p.subtotals("Model", totals.Models)
	p.subtotals("Project", totals.Projects)
	p.line("%s %s", p.paint(bold, "Total:"), totals.Total)
	p.costNote("", totals.CostNote)
}

func (p *printer) subtotals(heading string, all []tasks.Subtotal) {
	rows := [][]string{{p.paint(bold, heading), p.paint(bold, "Cost"), p.paint(bold, "Tokens in"), p.paint(bold, "Tokens out")}}
	for _, s := range all {
		rows = append(rows, []string{p.paint(plain, s.Name), s.CostText, humanize.Comma(int64(s.InputTokens)), humanize.Comma(int64(s.OutputTokens))})
	}
	p.table(rows)
	p.line("")
}

func (p *printer) costNote(indent, note string) {
	if note != "" {
		p.block(indent, faint, note)
	}
}
