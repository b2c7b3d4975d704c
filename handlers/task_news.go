package handlers

import (
	"fmt"

	"go.lsp.dev/protocol"

	"squadls/squads/tasks"
)

// maxNotices is how many tasks that have moved at once each get a message.
const maxNotices = 3

// isNews reports whether a task has come to a state that the user should hear of.
func isNews(task tasks.Task) bool {
	return task.Question != nil || task.State.Undecided() && task.State != tasks.Cancelled
}

func (s *Session) announce(news []tasks.Task) {
	if len(news) > maxNotices {
		s.interrupt(protocol.MessageTypeInfo, fmt.Sprintf(`%d tasks await you. Each shows on its lines, and in "squadls task list".`, len(news)))
		return
	}
	for _, task := range news {
		switch task.State {
		case tasks.Ready:
			s.interrupt(protocol.MessageTypeInfo, status(task)+". "+whereToDecide(task))
		case tasks.Done:
			s.interrupt(protocol.MessageTypeInfo, status(task))
		case tasks.Failed:
			s.interrupt(protocol.MessageTypeError, status(task))
		default:
			s.interrupt(protocol.MessageTypeWarning, status(task))
		}
	}
}

func whereToDecide(task tasks.Task) string {
	if task.Location != nil {
		return "Review it from the code actions on its lines in " + sentence(task.Location.Path) + "."
	}
	return "Review it from the code actions at the top of a file that it changed, or run: squadls task show " + task.ID
}
