package agent

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"squadls/internal/markdown"
)

//go:embed prompts/*.md
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"fence": markdown.Fence, "quote": quote}
	return template.Must(template.New("").Funcs(functions).ParseFS(promptFiles, "prompts/*.md"))
})

// render panics on an error, which only a fault in a template can cause.
func render(name string, data any) string {
	var text strings.Builder
	if err := prompts().ExecuteTemplate(&text, name+".md", data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

func quote(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

// A Member is an agent as prompts describe it.
type Member struct {
	Name, Role, Charter string
}

// A Briefing is what an agent knows before it hears of the task.
type Briefing struct {
	Member
	Specialists                []Member // whom a lead can route to
	Check                      string
	Personality                string
	Routes, Decisions, History []string
	Conventions                []Convention
	Skills                     string // their names and descriptions
	// The orchestrator is told of these.
	Project string
	Squads  []string
}

// Prompt returns the system prompt of a role, which names its file in prompts/.
func (b Briefing) Prompt(role string) string { return render(role, b) }

// A Request is what the developer has asked for, over all revisions.
type Request struct {
	Instruction string
	Excerpt     *Excerpt
	Pages       []Page
	Attachments Attachments `json:",omitzero"`
	Plan        string      `json:"-"` // that they have approved
	Revisions   []FollowUp
}

// After returns what is new to an agent who has heard some of the developer's messages.
func (r Request) After(heard int) Request {
	if heard == 0 {
		return r
	}
	return Request{Revisions: r.Revisions[min(heard-1, len(r.Revisions)):]}
}

// Texts returns the developer's own words.
func (r Request) Texts() []string {
	texts := []string{r.Instruction}
	for _, revision := range r.Revisions {
		texts = append(texts, revision.Text)
	}
	return texts
}

// A Skill is one that was asked for by name, and is given to the agent up front.
type Skill struct{ Slug, Text string }

// A FollowUp is a later word from the developer.
type FollowUp struct {
	Text        string
	Excerpt     *Excerpt
	Pages       []Page
	Attachments Attachments `json:",omitzero"`
	// AfterAccept is set if the work on all before it is in the developer's project.
	AfterAccept bool `json:",omitzero"`
}

// A Page is a part of the wiki that the developer's words or code link to.
type Page struct{ Path, Heading, Text string }

// An Excerpt is the code that the developer pointed at.
type Excerpt struct {
	Path          string
	Line, EndLine int
	Text          string
	FromComment   bool // the words came from a comment here, which is gone from the checkout
}

// An Assignment sets an agent to work.
type Assignment struct {
	// Request holds only what this agent has not heard yet.
	Request Request
	Skills  []Skill
	// Leads is set for an agent who has others do what the assignment asks.
	Leads bool
	// Plans is set for an agent who is to have a plan approved first.
	Plans bool
	// Resumed is set if the agent worked on an earlier version of the checkout.
	Resumed bool
	// Lost is the patch of files whose changes clashed with the developer's.
	Lost string
	// Excess is why the work of the last run could not all be collected.
	Excess string
	// SetupFailure is the output of a setup command that failed.
	SetupFailure string
	// Route is the lead's word, for an agent that the lead chose.
	Route *Route
	// Objections is why the change came back, for an agent that has to fix it.
	Objections *Objections
}

// Prompt returns the message that carries the assignment.
func (a Assignment) Prompt() string { return render("assignment", a) }

// Question returns the developer's words with no talk of a task, for the orchestrator.
func (a Assignment) Question() string { return render("question", a) }

// Steering returns the developer's words for an agent in the middle of its work.
func (a Assignment) Steering() string { return render("steering", a) }

// A PlanVerdict is what the developer has made of a plan.
type PlanVerdict struct {
	Approved bool
	// Answer is their words, and Edited their version of the plan, if they have one.
	Answer, Edited string
}

// Prompt returns the result of submitting the plan.
func (v PlanVerdict) Prompt() string { return render("plan_verdict", v) }

// A Route is the part of a task that the lead hands to a specialist.
type Route struct {
	From, Task, Context string
	// IsBeside is set if others are at work on other parts meanwhile.
	IsBeside bool
}

// A Conflict is where a specialist's part clashes with one that was merged before it, with the patches of both.
type Conflict struct{ Places, Theirs, Yours string }

// Prompt returns the message that sends the part back.
func (c Conflict) Prompt() string { return render("conflict", c) }

// Objections are what stands between a change and the developer.
type Objections struct {
	Check    *CheckResult
	Verdicts []Verdict
	// LacksTest is set if no test tells the change from the base.
	LacksTest bool
}

// A CheckResult is what the project's check has shown.
type CheckResult struct {
	Command, Output string
	Passed          bool
	LeftOut         string // what the author changed that is not in the diff

	// Proof is the summary of the proof. Failures and BaseFailures say why tests fail, with the change and without it.
	Proof, Failures, BaseFailures string
	// ChangedTests names the developer's tests that the change has weakened, and ChangedFiles where.
	ChangedTests string
	ChangedFiles []string
}

// FurtherFailures returns Failures, unless the output has all that they say.
func (c CheckResult) FurtherFailures() string {
	for line := range strings.Lines(c.Failures) {
		if line = strings.TrimSpace(line); !strings.HasSuffix(line, ":") && !strings.Contains(c.Output, line) {
			return c.Failures
		}
	}
	return ""
}

// A Verdict is a review, as agents read it.
type Verdict struct {
	Reviewer string
	Blocking bool
	Comments string
	Findings []string
}
