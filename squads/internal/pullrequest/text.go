package pullrequest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/markdown"
	"squadls/squads/internal/forge"
	"squadls/squads/tasks"
)

// GitHub takes 256 characters in a title, and 65,536 in a body.
const (
	maxTitleBytes   = 200
	maxPassageBytes = 8000
	maxBodyBytes    = 60_000
)

// redacted returns the task as others may read of it. Its words are redacted before
// they are cut or escaped, after which a secret would not be recognised.
func (p *publisher) redacted() tasks.Task {
	redact, r := p.now.Policy.Redact, p.task.View()
	r.Instruction, r.Summary = redact(r.Instruction), redact(r.Summary)
	if r.Proof != nil {
		shown := *r.Proof
		shown.Stale = false // That is about the user's files, and not the branch.
		if shown.Is(tasks.Unchecked) {
			shown.Reason = "no test ran" // Why not may name the user's folders.
		}
		r.Proof.Summary = redact(shown.String())
	}
	for i, review := range r.Reviews {
		review.Comments, review.Findings = redact(review.Comments), slices.Clone(review.Findings)
		for j := range review.Findings {
			review.Findings[j].Message = redact(review.Findings[j].Message)
		}
		review.TestChanges = slices.Clone(review.TestChanges)
		for j := range review.TestChanges {
			review.TestChanges[j].Reason = redact(review.TestChanges[j].Reason)
		}
		r.Reviews[i] = review
	}
	return r
}

var branchWord = lazy.Regexp(`[a-z0-9]{1,20}`)

func branchName(t tasks.Task) string {
	words := branchWord().FindAllString(strings.ToLower(title(t)), 5)
	return strings.Join(append([]string{"squad/" + t.ID}, words...), "-")
}

func title(t tasks.Task) string {
	line, _, _ := strings.Cut(strings.TrimSpace(t.Instruction), "\n")
	return cmp.Or(markdown.Abridge(forge.Inert(strings.TrimSpace(line)), maxTitleBytes), "Task "+t.ID)
}

func commitMessage(t tasks.Task) string {
	return strings.TrimSpace(title(t) + "\n\n" + forge.Inert(t.Summary))
}

func description(t tasks.Task) string {
	return proofOf(t) + fmt.Sprintf("**Asked:** %s\n\n**Done:** %s\n\nWritten and reviewed by AI agents, in squadls task %s. The comments below cover each version.\n",
		prose(t.Instruction), prose(t.Summary), markdown.Code(t.ID))
}

func proofOf(t tasks.Task) string {
	if t.Proof == nil {
		return ""
	}
	return "**Tests:** " + prose(t.Proof.Summary) + "\n\n"
}

// reviewComment reports the verdicts on the diff that a commit holds.
func reviewComment(r tasks.Task, commit, whyDraft string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### The squad's review of %s\n\n", commit)
	if whyDraft != "" {
		fmt.Fprintf(&b, "**Still a draft:** %s.\n\n", prose(whyDraft))
	}
	fmt.Fprintf(&b, "%s**Done:** %s\n\n", proofOf(r), prose(r.Summary))
	switch {
	case r.Check == nil:
		b.WriteString("**No check** was run.\n")
	case r.Check.Passed:
		b.WriteString("**The check passed.**\n")
	default:
		b.WriteString("**The check failed.**\n")
	}
	for _, review := range r.Reviews {
		fmt.Fprintf(&b, "\n**%s %s:** %s\n", prose(review.Mark()+" "+review.Reviewer), prose(review.Verdict), prose(review.Comments))
		for _, f := range review.Findings {
			fmt.Fprintf(&b, "- Line %d of %s: %s\n", f.Line, prose(f.Path), prose(f.Message))
		}
		for _, justified := range review.TestChanges {
			fmt.Fprintf(&b, "- %s\n", prose(justified.String()))
		}
	}
	return markdown.Abridge(b.String(), maxBodyBytes)
}

// prose returns words as Markdown, for the middle of a line, that only shows them.
func prose(words string) string {
	return markdown.Text(forge.Inert(markdown.Abridge(strings.Join(strings.Fields(words), " "), maxPassageBytes)))
}
