package cmd

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"squadls/squads/tasks"
)

var stateStyles = map[tasks.State]style{
	tasks.Queued: cyan, tasks.Running: cyan, tasks.Reviewing: cyan,
	tasks.Ready: green, tasks.Accepted: green, tasks.Done: green,
	tasks.Vetoed: red, tasks.Failed: red,
	tasks.Waiting: yellow, tasks.Cancelled: yellow, tasks.Discarded: faint,
}

func styleOf(proof *tasks.Proof) style {
	switch {
	case proof.Is(tasks.Disproved):
		return red
	case proof == nil, proof.Stale, proof.Is(tasks.Unchecked), len(proof.ChangedTests) > 0:
		return yellow
	}
	return green
}

// task writes all that a person needs to decide on a task. The patch comes
// first, so that a long one does not push the verdicts off the screen.
func (p *printer) task(task tasks.Task, patch string) {
	if patch != "" {
		p.patch(patch)
		p.line("")
	}
	p.heading(task)
	if len(task.Attachments) > 0 {
		p.block("  ", faint, "Attached: "+strings.Join(task.Attachments, ", "))
	}
	if proof := task.Proof; proof != nil {
		p.block("  ", styleOf(proof), proof.Summary)
	}
	for _, part := range []struct {
		style style
		text  string
	}{{cyan, strings.Join(task.Progress, "\n")}, {red, task.Error}, {plain, task.Summary}} {
		if part.text != "" {
			p.line("")
			p.block("  ", part.style, part.text)
		}
	}
	if task.Question != nil {
		p.question(task.Question)
	}
	if task.Plan != "" && (task.Question == nil || !task.Question.Plan) {
		p.line("\n  %s", p.paint(bold, "Plan"))
		p.block("    ", plain, task.Plan)
	}
	p.files(task)
	p.line("")
	p.attempts(task.Attempts)
	for _, warning := range task.Warnings {
		if warning.Kind == tasks.OutputWarning {
			p.block("  ", faint, warning.Message)
		} else {
			p.block("  ", yellow, "⚠️ "+warning.Message)
		}
	}
	for _, comment := range task.Comments {
		p.block("  ", cyan, fmt.Sprintf("Your comment on %s:%d, which a revision sends: %s", comment.Path, comment.Line, comment.Message))
	}
	p.check(task.Check, task.Proof)
	for _, review := range task.Reviews {
		p.review(review)
	}
	p.line("  %s", p.paint(faint, task.Usage.String()))
	for _, share := range task.Usage.Agents {
		p.line("      %s", p.paint(faint, fmt.Sprintf("%s on %s: %s", share.Agent, share.Model, share)))
	}
	p.costNote("  ", task.Usage.CostNote)
	p.pullRequest(task.PullRequest)
	p.nextSteps(task)
}

// warnings writes those of some kinds.
func (p *printer) warnings(task tasks.Task, kinds ...tasks.WarningKind) {
	for _, warning := range task.Warnings {
		if slices.Contains(kinds, warning.Kind) && (task.State != tasks.Discarded || warning.Kind == tasks.StaysWarning) {
			p.line("")
			p.block("  ", yellow, "⚠️ "+warning.Message)
		}
	}
}

func (p *printer) question(question *tasks.Question) {
	p.line("\n  %s asks:", p.paint(bold, question.Agent))
	p.block("    ", yellow, question.Text)
	for i, choice := range question.Choices {
		mark := "-"
		if numbered(question.Choices) {
			mark = fmt.Sprint(i+1, ".")
		}
		p.line("    %s %s", mark, p.paint(plain, choice))
	}
}

func (p *printer) pullRequest(request *tasks.PullRequest) {
	switch {
	case request == nil:
	case request.Draft:
		p.line("\n  %s is a draft: %s", p.paint(cyan, request.URL), p.paint(yellow, request.Reason))
	default:
		p.line("\n  %s is ready for review", p.paint(cyan, request.URL))
	}
}

func (p *printer) heading(task tasks.Task) {
	p.line("Task %s is %s: %s", p.paint(bold, task.ID), p.paint(stateStyles[task.State], string(task.State)), p.paint(plain, firstLine(task.Instruction)))
}

func (p *printer) files(task tasks.Task) {
	var rows [][]string
	for _, f := range task.Files {
		row := []string{"", f.Status, p.paint(plain, f.Path), p.paint(green, fmt.Sprint("+", f.Added)) + " " + p.paint(red, fmt.Sprint("-", f.Removed))}
		if f.Binary {
			row[3] = p.paint(yellow, "binary")
		}
		switch {
		case f.Accepted && task.State != tasks.Accepted:
			row = append(row, "accepted")
		case f.Left != nil:
			row = append(row, fmt.Sprintf("partly accepted, +%d -%d left", f.Left.Added, f.Left.Removed))
		case f.PartlyAccepted:
			row = append(row, "partly accepted")
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		p.line("")
		p.table(rows)
	}
}

func (p *printer) attempts(all []tasks.Candidate) {
	for _, attempt := range all {
		p.block("  ", stateStyles[attempt.State], attempt.String())
		if attempt.Verdict != "" {
			p.block("      ", faint, attempt.Verdict)
		}
	}
	if len(all) > 0 {
		p.line("")
	}
}

func (p *printer) check(check *tasks.Check, proof *tasks.Proof) {
	switch {
	case check == nil:
	case check.Passed && proof.Is(tasks.Unchecked):
		p.line("  %s check ran no test: %s", p.paint(yellow, "!"), p.paint(plain, check.Command))
	case check.Passed:
		p.line("  %s check passed: %s", p.paint(green, "✓"), p.paint(plain, check.Command))
	case proof.Is(tasks.Proved, tasks.Checked):
		p.line("  %s check failed, for no fault of this change: %s", p.paint(yellow, "!"), p.paint(plain, check.Command))
	default:
		p.line("  %s check failed: %s", p.paint(red, "✗"), p.paint(plain, check.Command))
		p.block("      ", faint, check.Output)
	}
	if proof != nil && proof.Details != "" {
		p.block("      ", plain, proof.Details)
	}
}

func (p *printer) review(review tasks.Review) {
	mark := p.paint(green, "✓")
	switch {
	case review.Blocks():
		mark = p.paint(red, "✗")
	case !review.Approved:
		mark = p.paint(yellow, "!")
	}
	p.line("  %s %s %s", strings.TrimSpace(mark+" "+review.Mark()), p.paint(bold, review.Reviewer), review.Verdict)
	p.block("      ", plain, review.Comments)
	for _, finding := range review.Findings {
		p.block("      ", plain, fmt.Sprintf("%s:%d: %s", finding.Path, finding.Line, finding.Message))
		if evidence := finding.Evidence(); evidence != "" {
			p.block("        ", faint, evidence)
		}
	}
	for _, justified := range review.TestChanges {
		p.block("      ", plain, justified.String())
	}
}

func (p *printer) nextSteps(task tasks.Task) {
	var steps []string
	switch {
	case task.Question != nil && task.Question.Plan:
		steps = []string{"answer ID approve", "answer ID approve --edit", "answer ID TEXT", "cancel ID"}
	case task.Question != nil:
		steps = []string{"answer ID TEXT", "cancel ID"}
	case task.State.Active():
		steps = []string{"log ID --follow", "steer ID TEXT", "cancel ID"}
	case task.State == tasks.Discarded || task.Expired:
		return
	case task.State == tasks.Accepted:
		steps = []string{"revise ID TEXT", "revert ID"}
	case len(task.Files) == 0 || task.OwnChanges:
		steps = []string{"revise ID TEXT", "discard ID"}
	case task.State == tasks.Ready && task.Warns(tasks.ConflictWarning):
		steps = []string{"accept ID --markers", "revise ID TEXT", "discard ID"}
	case task.State == tasks.Ready:
		steps = []string{"accept ID", "revise ID TEXT", "discard ID"}
	default:
		steps = []string{"revise ID TEXT", "accept ID --force", "discard ID"}
	}
	if len(task.Attempts) > 0 && task.State.Undecided() {
		steps = append(steps, "diff ID --attempt N", "take ID N")
	}
	p.line("\nNext:")
	for _, step := range steps {
		p.line("  squadls task %s", strings.Replace(step, "ID", task.ID, 1))
	}
}

func (p *printer) taskList(all []tasks.Task, workspace string) {
	if len(all) == 0 {
		p.line("No tasks in %s yet. Start one with: squadls delegate \"TEXT\"", p.paint(plain, workspace))
		return
	}
	var rows [][]string
	for _, task := range all {
		rows = append(rows, []string{
			p.paint(bold, task.ID), p.paint(stateStyles[task.State], string(task.State)), p.paint(styleOf(task.Proof), task.Proof.Label()),
			p.paint(faint, humanize.Time(task.Created)), p.paint(faint, task.Usage.CostText), p.paint(plain, task.Title),
		})
	}
	p.table(rows)
}

// event returns a painted entry of a log.
func (p *printer) event(event tasks.Event) string {
	who, look := event.Who(), plain
	switch event.Kind {
	case tasks.StateEvent:
		look = stateStyles[tasks.State(event.Text)]
	case tasks.ToolEvent:
		look = faint
	case tasks.ToolErrorEvent, tasks.RetryEvent, tasks.QuestionEvent:
		look = yellow
	case tasks.ErrorEvent:
		look = red
	}
	if event.Verdict != "" {
		who = "[" + event.Verdict + "] " + who
	}
	return fmt.Sprintf("%s  %s %s", p.paint(faint, event.Time.Local().Format(time.TimeOnly)), p.paint(bold, who+":"), p.paint(look, event.Text))
}

func (p *printer) patch(patch string) {
	inHeader := false
	p.verbatim(patch, func(line string) style {
		switch {
		case strings.HasPrefix(line, "@@"):
			inHeader = false
			return cyan
		case inHeader || strings.HasPrefix(line, "diff "):
			inHeader = true
			return bold
		case line[0] == '+':
			return green
		case line[0] == '-':
			return red
		}
		return plain
	})
}
