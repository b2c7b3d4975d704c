package squads

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"squadls/internal/fault"
	"squadls/internal/lazy"
	"squadls/internal/shorten"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

// A note is an entry in a squad's decision log, or in an agent's history.
type note struct {
	Date    string `json:"date,omitzero"`
	Author  string `json:"author,omitzero"`
	Section string `json:"section,omitzero"`
	Summary string `json:"summary"`
	Body    string `json:"body,omitzero"`
}

// decisionLog is the owner of the notes that belong to the whole squad.
const decisionLog = ""

// What a prompt holds of each log, however long that is.
const (
	promptNotes     = 25
	promptNoteRunes = 400
	promptLogBytes  = 5000
)

// newNote takes the first line of text for the summary, and loses none of the rest.
func newNote(author, section, text string) note {
	first, rest, _ := strings.Cut(plain(text), "\n")
	return note{time.Now().Format(time.DateOnly), author, section, strings.TrimSpace(first), strings.TrimSpace(rest)}
}

func (n note) String() string {
	label := strings.Join(strings.Fields(n.Date+" "+cmp.Or(n.Section, n.Author)), " ")
	if label != "" {
		label = "(" + label + ") "
	}
	return strings.TrimSpace(label + n.Summary + "\n" + n.Body)
}

func searchable(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func (n note) row(slug, owner string) store.NoteRow {
	return store.NoteRow{Squad: slug, Owner: owner, Day: n.Date, Words: searchable(n.String())}
}

// plain gives text the line endings that it would have after an export and import.
func plain(text string) string { return strings.TrimSpace(lineEnding().ReplaceAllString(text, "\n")) }

var lineEnding = lazy.Regexp(`\r+\n?`)

func (r Registry) addNote(ctx context.Context, slug, owner string, n note) error {
	if n.Summary == "" {
		return fault.Invalid.Errorf("there is nothing to record; say it in a sentence")
	}
	if err := checkSize("the entry", n.String()); err != nil {
		return err
	}
	_, err := r.change(ctx, slug, func(q store.Queries, s *Squad) error {
		row := n.row(s.Slug, owner)
		row.Task = r.Task
		_, err := q.AddNote(ctx, row, n, true)
		return err
	})
	return err
}

// Memory returns what an agent's prompt holds of its squad's decisions and of its
// own history: a line for each of the latest, newest first, within a fixed budget.
func (r Registry) Memory(ctx context.Context, slug, agent string) (decisions, history []string, err error) {
	db, err := r.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	latest := func(owner string) (lines []string) {
		notes, readErr := store.Notes[note](ctx, db.Read(), slug, owner, r.Task, promptNotes)
		err = errors.Join(err, readErr)
		room := promptLogBytes
		for _, n := range notes {
			line := shorten.Line(n.String(), promptNoteRunes)
			if room -= len(line); room < 0 {
				break
			}
			lines = append(lines, line)
		}
		return lines
	}
	decisions, history = latest(decisionLog), latest(agent)
	return decisions, history, err
}

// A recollection is what squad_recall gives.
type recollection struct {
	Squad     Squad      `json:"squad"`
	Decisions []note     `json:"decisions"`
	History   []note     `json:"history,omitzero"`
	Tasks     []pastTask `json:"tasks"`
}

type pastTask struct {
	ID          string      `json:"id"`
	State       tasks.State `json:"state"`
	Instruction string      `json:"instruction"`
	Squad       string      `json:"squad"`
	CostText    string      `json:"costText,omitzero"`
}

// recall returns a squad with its latest decisions and tasks. With a query, the
// decisions, and the agent's own notes if one asks, are those that have its words.
func (r Registry) recall(ctx context.Context, slug, agent, query string) (found recollection, err error) {
	const notes, latest, maxWords = 20, 10, 20
	s, q, err := r.read(ctx, slug)
	if err != nil {
		return found, err
	}
	words := strings.Fields(searchable(shorten.Runes(query, 1000)))
	words = words[:min(len(words), maxWords)]
	var decisionsErr, historyErr error
	found.Squad = s
	found.Decisions, decisionsErr = store.Notes[note](ctx, q, s.Slug, decisionLog, r.Task, notes, words...)
	if agent != "" {
		found.History, historyErr = store.Notes[note](ctx, q, s.Slug, agent, r.Task, notes, words...)
	}
	records, err := store.RecentTasks[tasks.Record](ctx, q, s.Slug, latest)
	found.Tasks = make([]pastTask, len(records))
	for i, r := range records {
		found.Tasks[i] = pastTask{r.ID, r.State, r.Instruction, r.Squad, r.View().Usage.CostText}
	}
	return found, errors.Join(decisionsErr, historyErr, err)
}

func (r recollection) String() string {
	const noteRunes = 1500
	lines := []string{r.Squad.String()}
	list := func(title string, notes []note) {
		if len(notes) == 0 {
			title += " none"
		}
		lines = append(lines, "", title)
		for _, n := range notes {
			lines = append(lines, "- "+shorten.Line(n.String(), noteRunes))
		}
	}
	list("Decisions, newest first:", r.Decisions)
	if r.History != nil {
		list("Your own history:", r.History)
	}
	if len(r.Tasks) > 0 {
		lines = append(lines, "", "Latest tasks:")
	}
	for _, task := range r.Tasks {
		line := "- " + task.ID + " (" + string(task.State) + ") " + shorten.Line(task.Instruction, 120)
		if task.CostText != "" {
			line += " (" + task.CostText + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
