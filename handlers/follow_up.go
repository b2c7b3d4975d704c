package handlers

import (
	"context"
	"slices"
	"time"

	"squadls/internal/paths"
	"squadls/squads/client"
	"squadls/squads/tasks"
)

const (
	// followUpTime is how long after an accept a comment offers to follow the task up.
	followUpTime = 24 * time.Hour
	maxAccepted  = 20
)

// recallAccepted notes what was accepted before the session began, which a watch does not report.
func (s *Session) recallAccepted(ctx context.Context, client *client.Client) {
	latest, _ := client.List(ctx, maxAccepted) // The watch that follows reports a failure.
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, task := range latest {
		s.noteAccepted(task)
	}
}

// noteAccepted adds a task to the accepted ones, or takes it out. The session is locked.
func (s *Session) noteAccepted(task tasks.Task) {
	s.accepted = slices.DeleteFunc(s.accepted, func(other tasks.Task) bool { return other.ID == task.ID })
	if task.State == tasks.Accepted {
		s.accepted = append(s.accepted, task)
		slices.SortFunc(s.accepted, func(a, b tasks.Task) int { return b.Updated.Compare(a.Updated) })
		s.accepted = s.accepted[:min(len(s.accepted), maxAccepted)]
	}
}

// toFollowUp returns the latest accepted task that changed f, or else the latest of its project.
func (st state) toFollowUp(f *file) (found tasks.Task, ok bool) {
	for _, task := range st.accepted {
		switch _, inProject := paths.Within(string(task.Workspace), f.path); {
		case !inProject || time.Since(task.Updated) > followUpTime:
		case f.isChangedBy(task):
			return task, true
		case !ok:
			found, ok = task, true
		}
	}
	return found, ok
}
