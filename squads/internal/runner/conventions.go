package runner

import (
	"encoding/json"
	"slices"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
)

// conventionsAt returns the words for those conventions of some files' folders that are not among the messages.
func conventionsAt(now settings.Snapshot, folder *workdir.Folder, messages []llm.Message, window int, files ...string) string {
	return agent.Untold(folder.ConventionsFor(now, files...), messages, agent.ConventionRoom(window), now.Policy.Redact)
}

// conventions returns what follows the result of a call that has taken the agent to a folder with conventions of its own.
func (c *caller) conventions(now settings.Snapshot, call llm.ToolCall) string {
	var args struct {
		Path       string
		WorkingDir string `json:"working_dir"`
	}
	if call.Permit || !slices.Contains([]string{"file_ops", "file_edit", diffTool, "shell"}, call.Name) || json.Unmarshal([]byte(call.Arguments), &args) != nil {
		return ""
	}
	if args.WorkingDir != "" {
		args.Path = args.WorkingDir + "/any"
	}
	if args.Path == "" {
		return ""
	}
	if words := conventionsAt(now, c.folder, c.conversation.messages.Visible(), window(now, c.sight.tier, c.conversation), args.Path); words != "" {
		return "\n[end of the result]" + words
	}
	return ""
}

// judged returns the files of the changes that the agent is to judge.
func (a Assignment) judged() (files []string) {
	var changed agent.Diff
	if a.Submission != nil {
		changed = slices.Clone(a.Submission.Diff)
	}
	for _, entry := range a.Entries {
		changed = append(changed, entry.Diff...)
	}
	for _, file := range changed {
		files = append(files, file.Path)
	}
	return files
}
