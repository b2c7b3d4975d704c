package tasks

import (
	"cmp"
	"fmt"
	"time"

	"squadls/tools"
)

// An Event is one entry in a task's log.
type Event struct {
	Seq   int       `json:"seq"` // from 1, with no gaps
	Time  time.Time `json:"time"`
	Kind  EventKind `json:"kind"`
	Agent string    `json:"agent,omitzero"`
	// Attempt is the number of the attempt that it is about, while there are several.
	Attempt int    `json:"attempt,omitzero"`
	Text    string `json:"text"`
	// Verdict is what hooks and policies made of a tool call: see [tools.Ruling].
	Verdict string `json:"verdict,omitzero"`
}

// Who names the agent of an event or, failing that, its kind, with its attempt if there are several.
func (e Event) Who() string {
	who := cmp.Or(e.Agent, string(e.Kind))
	if e.Kind == StateEvent {
		who = "task"
	}
	if e.Attempt != 0 {
		return fmt.Sprintf("attempt %d, %s", e.Attempt, who)
	}
	return who
}

// An EventKind says what an event's text is.
type EventKind string

// The kinds of event.
const (
	StateEvent     EventKind = "state"      // the new state
	MessageEvent   EventKind = "message"    // an agent's words
	DeltaEvent     EventKind = "delta"      // in a conversation, a piece of a message before it comes whole
	ToolEvent      EventKind = "tool"       // a call
	ToolErrorEvent EventKind = "tool_error" // its failure
	QuestionEvent  EventKind = "question"
	AnswerEvent    EventKind = "answer"
	SteerEvent     EventKind = "steer"    // a message from the developer to a task at work
	PlanEvent      EventKind = "plan"     // as the developer has edited it
	RetryEvent     EventKind = "retry"    // why a model is asked again
	SummaryEvent   EventKind = "summary"  // of a conversation that had grown too long
	SetupEvent     EventKind = "setup"    // the command, or its failure
	CheckEvent     EventKind = "check"    // the command, or its outcome
	ProofEvent     EventKind = "proof"    // its summary
	SandboxEvent   EventKind = "sandbox"  // what a command was refused
	ReviewEvent    EventKind = "review"   // a verdict
	RevisionEvent  EventKind = "revision" // what is to be done again
	AttemptEvent   EventKind = "attempt"  // which of several is chosen or set aside, and why
	WorkerEvent    EventKind = "worker"   // who in a fleet has taken the task
	ErrorEvent     EventKind = "error"
)

// Log adds an event, which is saved together with the record.
func (r *Record) Log(kind EventKind, agent, text string) {
	r.add(Event{Kind: kind, Agent: agent, Text: text})
}

// LogCall adds the event of a tool call.
func (r *Record) LogCall(agent, text string, ruling tools.Ruling) {
	r.add(Event{Kind: ToolEvent, Agent: agent, Text: text, Verdict: string(ruling)})
}

func (r *Record) add(event Event) {
	r.LastEvent++
	event.Seq, event.Time, event.Attempt = r.LastEvent, time.Now(), r.actor
	r.unsaved = append(r.unsaved, event)
}

// Flush hands over the events that are to be saved. It fails if the record must not be.
func (r *Record) Flush() ([]Event, error) {
	events := r.unsaved
	r.unsaved = nil
	return events, r.invalid
}
