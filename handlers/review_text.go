package handlers

import (
	"fmt"
	"strings"

	"squadls/internal/markdown"
	"squadls/squads/tasks"
)

// review renders all that a person needs to decide on a task. Whatever a model
// or a command wrote goes in a code block or span, where it can only be text.
func review(task tasks.Task, patch string) string {
	var page paragraphs
	page.add("# Review" + ofTask + task.ID)
	page.add(fmt.Sprintf("**%s.** %s", task.State, nextStep(task)))
	if task.Proof != nil {
		page.block("text", task.Proof.Summary)
	}
	page.section("Instruction", task.Instruction)
	page.section("Attachments", strings.Join(task.Attachments, "\n"))
	page.section("Error", task.Error)
	if task.Question != nil && !task.Question.Plan {
		page.section("Question", task.Question.Text)
	}
	if task.Conversation {
		page.section("Answer", task.Summary)
		return page.String()
	}
	page.section("Plan", task.Plan)
	page.section("Summary", task.Summary)
	if len(task.Attempts) > 0 {
		page.add("## Attempts")
		page.add("The rest of this review is about the chosen one. Code actions show the others, and take one.")
	}
	for _, attempt := range task.Attempts {
		page.block("text", attempt.String()+"\n"+attempt.Verdict)
	}

	var warnings, notes []string
	for _, warning := range task.Warnings {
		if warning.Kind == tasks.OutputWarning {
			notes = append(notes, warning.Message)
		} else {
			warnings = append(warnings, warning.Message)
		}
	}
	page.section("Warnings", strings.Join(warnings, "\n"))
	page.section("Notes", strings.Join(notes, "\n"))

	page.add("## Check")
	switch check := task.Check; {
	case check == nil || check.Command == "":
		page.add("No check was run.")
	case check.Passed:
		page.add(codeSpan(check.Command) + " passed.")
	default:
		page.add(codeSpan(check.Command) + " **failed**.")
		page.block("text", check.Output)
	}
	for _, list := range task.Proof.Lists() {
		page.add("### " + list.Title)
		page.block("text", strings.Join(list.Names, "\n"))
	}

	page.add("## Verdicts")
	if len(task.Reviews) == 0 {
		page.add("Nobody reviewed this.")
	}
	for _, r := range task.Reviews {
		page.add("### " + strings.TrimSpace(codeSpan(r.Reviewer)+" "+r.Mark()) + " " + markdown.Text(printable(r.Verdict)))
		page.block("text", r.Comments)
		for _, finding := range r.Findings {
			page.add(codeSpan(fmt.Sprintf("%s:%d", finding.Path, finding.Line)))
			page.block("text", finding.Message)
			page.block("console", finding.Evidence())
		}
		for _, justified := range r.TestChanges {
			page.block("text", justified.String())
		}
	}

	page.add("## Cost")
	page.add(task.Usage.String() + ".")
	for _, share := range task.Usage.Agents {
		page.add(fmt.Sprintf("- %s on %s: %s", codeSpan(share.Agent), codeSpan(share.Model), share))
	}
	if task.Usage.CostNote != "" {
		page.block("text", task.Usage.CostNote)
	}
	page.diff(patch)
	return page.String()
}

func nextStep(task tasks.Task) string {
	const revise = "\nFor another version, write a `squad: …` comment in the code and use its action."
	switch {
	case can(task, "accept") && task.State == tasks.Vetoed:
		return "Discard it or override the veto with a code action in this document." + revise
	case can(task, "accept"):
		return "Accept or discard it with a code action anywhere in this document." + revise
	case can(task, "discard"):
		return "Discard it with a code action anywhere in this document." + revise
	case task.State == tasks.Waiting:
		return "A question's choices are code actions anywhere in this document."
	case can(task, "revert"):
		return "Revert it with a code action anywhere in this document.\nTo follow it up, write a `squad: …` comment in the code and use its action."
	default:
		return "There is nothing to decide now."
	}
}

type paragraphs []string

func (p *paragraphs) add(paragraph string) { *p = append(*p, paragraph) }

func (p *paragraphs) section(title, text string) {
	if strings.TrimSpace(text) != "" {
		p.add("## " + title)
		p.block("text", text)
	}
}

func (p *paragraphs) block(language, text string) {
	if text = strings.Trim(printable(text), "\n"); text != "" {
		p.add(markdown.Fence(language, text))
	}
}

func (p *paragraphs) diff(patch string) {
	p.add("## Diff")
	if patch == "" {
		p.add("No files changed.")
	}
	p.block("diff", patch)
}

func (p *paragraphs) String() string { return strings.Join(*p, "\n\n") + "\n" }

func codeSpan(text string) string { return markdown.Code(printable(text)) }
