package squads

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

const (
	maxAgents     = 200
	maxTitleRunes = 100
	maxTextBytes  = 256 << 10 // of a charter or a note
)

// An activeTask is one that the squad has more to do on.
type activeTask struct {
	ID      string
	Working []string // the agents who are in a run
}

func (s Squad) activeTasks(ctx context.Context, q store.Queries) (active []activeTask, err error) {
	records, err := store.Tasks[tasks.Record](ctx, q, s.ProjectPath, tasks.ActiveStates...)
	for _, r := range records {
		if r.Squad == s.Slug && err == nil {
			task := activeTask{ID: r.ID}
			task.Working, err = q.ActiveAgents(ctx, r.ID)
			active = append(active, task)
		}
	}
	return active, err
}

func idsOf(active []activeTask) string {
	ids := make([]string, len(active))
	for i, task := range active {
		ids[i] = task.ID
	}
	return strings.Join(ids, ", ")
}

// observe works out the warnings, and each agent's status from the stored tasks,
// which is why that is the same in every process.
func (s *Squad) observe(ctx context.Context, q store.Queries) error {
	active, err := s.activeTasks(ctx, q)
	s.Agents, s.Warnings = append([]Agent{}, s.Agents...), s.Coverage()
	for i, a := range s.Agents {
		switch {
		case len(busyWith(a, active)) > 0:
			s.Agents[i].Status = "working"
		case a.Failure != nil:
			s.Agents[i].Status = "error"
		default:
			s.Agents[i].Status = "idle"
		}
	}
	return err
}

func busyWith(a Agent, active []activeTask) []activeTask {
	return slices.DeleteFunc(slices.Clone(active), func(t activeTask) bool { return !slices.Contains(t.Working, a.Name) })
}

// changeAgent edits the agent of a name, which is s.Agents[i].
func (r Registry) changeAgent(ctx context.Context, slug, name string, edit func(q store.Queries, s *Squad, i int) error) (Squad, error) {
	return r.change(ctx, slug, func(q store.Queries, s *Squad) error {
		if _, err := s.Agent(name); err != nil {
			return err
		}
		return edit(q, s, s.index(name))
	})
}

func (r Registry) addAgent(ctx context.Context, slug, role, charter, tier string) (Agent, error) {
	if role = shorten.Line(role, maxTitleRunes); role == "" {
		return Agent{}, fault.Invalid.Errorf(`role_title is empty; give one such as "Backend Engineer"`)
	}
	if err := checkSize("the charter", charter); err != nil {
		return Agent{}, err
	}
	s, err := r.change(ctx, slug, func(_ store.Queries, s *Squad) error {
		return s.cast(Agent{Role: role, Charter: plain(charter), Tier: cmp.Or(tier, "medium")})
	})
	if err != nil {
		return Agent{}, err
	}
	return s.Agents[len(s.Agents)-1], nil
}

func checkSize(what, text string) error {
	if len(text) > maxTextBytes {
		return fault.TooLarge.Errorf("%s is over %d KiB; put the details in a wiki page and link to it", what, maxTextBytes>>10)
	}
	return nil
}

func (r Registry) removeAgent(ctx context.Context, slug, name string) (Squad, error) {
	return r.changeAgent(ctx, slug, name, func(q store.Queries, s *Squad, i int) error {
		a := s.Agents[i]
		active, err := s.activeTasks(ctx, q)
		if err != nil {
			return err
		}
		if busy := busyWith(a, active); len(busy) > 0 {
			return fault.WrongState.Errorf("%s is working on task %s; wait for it or cancel it first", a.Name, idsOf(busy))
		}
		s.Agents = slices.Delete(s.Agents, i, i+1)
		// The history is kept, but is not for the next agent who gets the name.
		return q.MoveNotes(ctx, s.Slug, a.Name, fmt.Sprintf("%s (left %s)", a.Name, time.Now().UTC().Format(time.RFC3339Nano)))
	})
}

// resetAgent clears an agent's error, and the conversation that ended in it.
func (r Registry) resetAgent(ctx context.Context, slug, name string) (wasFailed bool, err error) {
	_, err = r.changeAgent(ctx, slug, name, func(q store.Queries, s *Squad, i int) error {
		a := &s.Agents[i]
		if wasFailed = a.Failure != nil; !wasFailed {
			return nil
		}
		task := a.Failure.Task
		a.Failure = nil
		active, err := s.activeTasks(ctx, q)
		if err != nil || slices.ContainsFunc(active, func(t activeTask) bool { return t.ID == task }) {
			return err // A task that has been revised since needs its conversations.
		}
		return q.DeleteConversations(ctx, task, a.Name)
	})
	return wasFailed, err
}

// Report notes how an agent's conversation ended: with a failure, or with nil.
// The agent or its squad may be gone by then.
func (r Registry) Report(ctx context.Context, slug, name string, failure *Failure) error {
	_, err := r.changeAgent(ctx, slug, name, func(_ store.Queries, s *Squad, i int) error {
		s.Agents[i].Failure = failure
		return nil
	})
	if fault.KindOf(err) == fault.NotFound {
		return nil
	}
	return err
}
