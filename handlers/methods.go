package handlers

import (
	"context"
	"reflect"

	"squadls/workspace"
)

// methods is every request that squadls adds to LSP.
var methods = []method{
	define("squadls/tools/list", "Lists the tools, with the schemas of their arguments.", listTools),
	define("squadls/tools/call", "Calls a tool. A refused, invalid or failed call is a result with success false.", callTool),
	define("squadls/skills/list", "Lists the skills, with their problems. Those that are shadowed or cannot be loaded come last.", listSkills),
	define("squadls/skills/read", "Returns a skill with its body and the names of its resources.", readSkill),
	define("squadls/wiki/search", "Searches the wiki and its unsaved pages, and gives the best section of each page, best first. Any text is a valid query.", searchWiki),
	define("squadls/models/list", "Returns the model in force, and the providers to choose from, with their known models. A local server is asked for its own if the config or `provider` names it. The tool config_update sets one.", listModels),
	define("squadls/models/try", "Asks the model in force for one tiny tool call, or starts the agent. An error says what is wrong.", tryModel),
	define("squadls/squads/list", "Lists the squads of all projects, oldest first.", listSquads),
	define("squadls/check", "Runs the setup and the check in a private copy, with unsaved buffers and no model. Progress names each command, under workDoneToken if that is given. A host that the sandbox would ask about comes as window/showMessageRequest. Cancelling the request or the progress stops it.", check),
	define("squadls/tasks/review", "Has a squad review the user's uncommitted changes, and returns at once.", reviewChanges),
	define("squadls/tasks/delegate", "Hands work to a squad, and returns at once.", delegate),
	define("squadls/ask", "Asks the orchestrator, and returns at once. Events of the kind delta stream the answer, which ends as the summary.", ask),
	define("squadls/tasks/list", "Lists the workspace's tasks, newest first.", listTasks),
	define("squadls/tasks/get", "Returns one task.", getTask),
	define("squadls/tasks/cancel", "Stops a task, and keeps its work so far.", cancelTask),
	define("squadls/tasks/discard", "Gives up a task's change.", discardTask),
	define("squadls/tasks/accept", "Merges a task's change, or some files or hunks of it, into buffers and files. Work that is not approved needs override. Another branch than its own needs force, which also overrides. With markers, it writes conflicts into the files. With a version, it refuses any other diff.", acceptTask),
	define("squadls/tasks/reject", "Takes files or hunks out of a task's change. That makes a new version of its diff, whose proof is stale until it has been checked again.", rejectPart),
	define("squadls/tasks/edit", "Replaces the text that a task proposes for a file, with the same effect. Accepted hunks must stay as they are.", editProposal),
	define("squadls/tasks/restore", "Undoes every reject and edit since the squad last worked on a task.", restoreProposal),
	define("squadls/tasks/comment", "Keeps a comment on a line of a task's change or, with removed, of the file before it. It follows its code until a revision sends it.", addComment),
	define("squadls/tasks/uncomment", "Drops a comment that has not been sent.", dropComment),
	define("squadls/tasks/revert", "Takes an accepted change out again. Another branch than the task's needs force.", revertTask),
	define("squadls/tasks/revise", "Runs an undecided task again, with further instructions and its comments. For an accepted task, it returns a new one that follows it up.", reviseTask),
	define("squadls/tasks/steer", "Sends a message to the agents at work on a task. If that has stopped meanwhile, it revises it.", steerTask),
	define("squadls/tasks/take", "Makes another of an undecided task's attempts its change, which is then checked and reviewed.", takeAttempt),
	define("squadls/tasks/answer", "Answers a waiting task's question. An approval takes allow, always or deny. A plan takes approve, or what to change in it.", answerTask),
	define("squadls/tasks/pr", "Opens or updates a task's pull request, which leaves draft only when approved.", openPullRequest),
	define("squadls/tasks/diff", "Returns a task's patch, and both texts and the hunks of each changed file.", diffTask),
	define("squadls/tasks/tests", "Lists the tests that a task's proof names, the most urgent first, with where each is declared.", listTests),
	define("squadls/tasks/events", "Returns a task's log, after a given entry.", taskEvents),
	define("squadls/usage", "Totals the tokens and cost of all the home's tasks, by day, model and project.", totalUsage),
}

// A method is a request's description and its handler.
type method struct {
	name, doc      string
	params, result reflect.Type
	answer         handler
}

// A call is a request's view, and the workspace that the request is about.
type call struct {
	view
	workspace *workspace.Workspace
}

// scope is part of every method's params.
type scope struct {
	// Workspace is a folder's URI. The default is the folder that holds the
	// location or the task, or else the first.
	Workspace string `json:"workspace,omitzero"`
}

type scoped interface {
	namedFolder() string
	impliedRoot(state) (string, error)
}

func (s scope) namedFolder() string                { return s.Workspace }
func (scope) impliedRoot(st state) (string, error) { return st.defaultRoot() }

func define[P scoped, R any](name, doc string, answer func(context.Context, call, P) (R, error)) method {
	return method{name, doc, reflect.TypeFor[P](), reflect.TypeFor[R](), handle(func(v view, ctx context.Context, params P) (any, error) {
		root, err := rootFor(v.state, params)
		if err != nil {
			return nil, err
		}
		result, err := answer(ctx, call{v, v.session.open(root)}, params)
		return asJSON{result}, err
	})}
}

func rootFor(st state, params scoped) (string, error) {
	if folder := params.namedFolder(); folder != "" {
		return namedRoot(folder)
	}
	return params.impliedRoot(st)
}

// orEmpty makes a nil list [] in JSON, not null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
