package agent

import (
	"slices"
	"strings"

	"squadls/squads/internal/llm"
	"squadls/tools"
)

// A Submission is a change put before a reviewer.
type Submission struct {
	Request    Request
	Skills     []Skill
	OwnChanges bool // the developer wrote it
	Report     string
	Check      *CheckResult
	// FailedChecks holds the summaries of those that earlier versions failed.
	FailedChecks []string
	// Earlier is the reviewer's own last verdict, which Report answers.
	Earlier *Verdict
	Diff    Diff
	// These are not in the diff: what the author changed, and what tools made.
	LeftOut, Output string
}

const (
	// bytesPerCodeToken is less than that of prose, since diffs are dense in signs and indentation.
	bytesPerCodeToken = 3
	// maxReviewBytes bounds the cost of a review in a very large window.
	maxReviewBytes = 192 << 10
)

// ReviewRoom returns the bytes that a submission may take. With the messages before it and the tools it
// fills half of the window, since no summary shortens it. The rest is for reading, and for the verdict.
func ReviewRoom(window int, before []llm.Message, offered []tools.Info) int {
	room := window/2*bytesPerCodeToken - llm.Tokens(before...)*llm.BytesPerToken
	for _, tool := range offered {
		room -= len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
	}
	return min(max(room, window/8*bytesPerCodeToken), maxReviewBytes)
}

// Prompt returns the message that asks for the review, redacted, in at most room bytes.
// It is longer only if room cannot hold its fixed words.
func (s Submission) Prompt(room int, redact func(string) string) string {
	// Fences and redaction add what cannot be known beforehand.
	for budget := room; ; budget = budget * 7 / 8 {
		if text := redact(s.within(budget)); len(text) <= room || budget == 0 {
			return text
		}
	}
}

// A shownSubmission has its diff as text.
type shownSubmission struct {
	Submission
	Patch, Unshown, Binary string
}

func (s Submission) within(budget int) string {
	const headingBytes = 800
	shown := shownSubmission{Submission: s.abridged(budget - headingBytes - min(s.Diff.size(), budget/2))}
	shown.Binary = slices.DeleteFunc(slices.Clone(s.Diff), func(f ChangedFile) bool { return !f.Binary }).list(budget / 16)
	room := budget - len(render("submission", shown))
	var rest Diff
	if shown.Patch, rest = s.Diff.fit(room); len(rest) > 0 {
		listRoom := min(room/4, 8<<10)
		shown.Patch, rest = s.Diff.fit(room - listRoom)
		shown.Unshown = rest.list(listRoom)
	}
	return render("submission", shown)
}

// abridged cuts the longest of the texts around the diff, so that together they fit a budget.
func (s Submission) abridged(budget int) Submission {
	var check CheckResult
	if s.Check != nil {
		check = *s.Check
		s.Check = &check
	}
	texts := []*string{&s.Report, &s.LeftOut, &s.Output, &check.Command, &check.Output, &check.Proof, &check.Failures, &check.BaseFailures, &check.ChangedTests}
	if s.FailedChecks != nil {
		s.FailedChecks = []string{strings.Join(s.FailedChecks, "\n")}
		texts = append(texts, &s.FailedChecks[0])
	}
	if s.Earlier != nil {
		s.Earlier = &Verdict{Blocking: s.Earlier.Blocking, Comments: strings.Join(append([]string{s.Earlier.Comments}, s.Earlier.Findings...), "\n- ")}
		texts = append(texts, &s.Earlier.Comments)
	}
	asked := render("loaded", s.Skills) + render("request", s.Request)
	all := []string{asked}
	for _, text := range texts {
		all = append(all, *text)
	}
	limit := fairShare(max(0, budget), all...)
	for _, text := range texts {
		*text = bothEnds(*text, limit)
	}
	if len(asked) > limit { // The developer's own words matter more than what came with them.
		texts := s.Request.Texts()
		limit = fairShare(limit, append(texts, s.Request.Plan)...)
		cut := Request{Instruction: bothEnds(texts[0], limit), Attachments: s.Request.Attachments.unquoted(), Plan: bothEnds(s.Request.Plan, limit)}
		for _, revision := range s.Request.Revisions {
			cut.Revisions = append(cut.Revisions, FollowUp{Text: bothEnds(revision.Text, limit), Attachments: revision.Attachments.unquoted(), AfterAccept: revision.AfterAccept})
		}
		s.Skills, s.Request = nil, cut
	}
	return s
}

// bothEnds cuts the middle out of a text that is over a limit. It cuts between words, to leave no half of a key.
func bothEnds(text string, limit int) string {
	const gap, spaces = "\n[… cut to fit …]\n", " \t\n"
	if len(text) <= max(limit, len(gap)) {
		return text
	}
	half := max(0, limit-len(gap)) / 2
	head, tail := text[:half], text[len(text)-half:]
	if i := strings.LastIndexAny(head, spaces); i > half/2 {
		head = head[:i]
	}
	if i := strings.IndexAny(tail, spaces); i < half/2 {
		tail = tail[i+1:]
	}
	return strings.ToValidUTF8(head+gap+tail, "")
}
