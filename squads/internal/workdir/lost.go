package workdir

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/proposal"
	"squadls/squads/tasks"
)

// A lostPart is earlier work that conflicted with the user's edits.
type lostPart struct {
	Name      string             `json:"name"`
	Conflicts []change.LineRange `json:"conflicts"`
	Lines     []string           `json:"lines"` // that it added
}

// lose notes the files of the last attempt's diff that have lost a part, for the agents
// to redo. They are kept too, since a prompt holds no binary file and only so much text.
func (f *Folder) lose(attempt int, files []change.File, parts map[string]lostPart) error {
	var names []string
	var kept []change.File
	for _, file := range files {
		name := change.Name(file.Path)
		names, f.Opening.LostParts = append(names, name), append(f.Opening.LostParts, parts[name])
		if file.After.Mode != change.Absent {
			kept = append(kept, change.File{Path: fmt.Sprint(attempt, "/", name), After: file.After})
		}
	}
	var cut bool
	if f.Opening.Lost, cut = proposal.ForPrompt(files); cut {
		f.Opening.Lost += "(The patch is cut here. It is of " + shorten.List(names) + ".)\n"
	}
	if f.task.Worker == "" || len(kept) == 0 {
		return proposal.KeepConflicting(f.source.Home, f.task.Task(), kept)
	}
	_, err := f.task.Transact(proposal.SendConflicting(kept))
	return err
}

// stillLost returns and warns of the parts that earlier revisions have lost, and that their diff lacks too.
// By accepting a file without its part, the user has settled that.
func (f *Folder) stillLost(ctx context.Context, record tasks.Record, diff []change.File) ([]lostPart, error) {
	last, err := folderField.Get(ctx, f.task.Read(), record.ID)
	accepted := record.AcceptedFiles()
	parts := slices.DeleteFunc(notRedone(last.Opening.LostParts, diff), func(part lostPart) bool { return accepted[part.Name] })
	if err == nil && len(parts) > 0 { // This attempt may be stopped before it captures anything.
		_, err = f.task.Update(func(r *tasks.Record) { f.warnOfLost(r, parts) })
	}
	return parts, err
}

// notRedone returns the lost parts of which a diff has no trace.
func notRedone(parts []lostPart, diff []change.File) (missing []lostPart) {
	if len(parts) == 0 {
		return nil
	}
	added := map[string]bool{}
	for _, f := range diff {
		for _, line := range f.AddedLines() {
			added[strings.TrimSpace(line)] = true
		}
	}
	for _, part := range parts {
		if len(part.Lines) > 0 && !slices.ContainsFunc(part.Lines, func(line string) bool { return !added[strings.TrimSpace(line)] }) {
			continue
		}
		if i := slices.IndexFunc(diff, func(f change.File) bool { return change.Name(f.Path) == part.Name }); i >= 0 {
			part.Conflicts = slices.DeleteFunc(slices.Clone(part.Conflicts), diff[i].Touches)
		}
		if len(part.Conflicts) > 0 {
			missing = append(missing, part)
		}
	}
	return missing
}

func (f *Folder) warnOfLost(r *tasks.Record, parts []lostPart) {
	var conflicts change.Conflicts
	for _, part := range parts {
		conflicts.Add(part.Name, part.Conflicts...)
	}
	home := f.source.Home
	if f.task.Worker != "" {
		home = "$SQUADLS_HOME" // The user's is on another machine.
	}
	r.WarnIf(len(conflicts) > 0, tasks.NotRedoneWarning, "the revision has not redone what conflicted with your edits at %s; the earlier version is kept in %s",
		conflicts, proposal.ConflictsFolder(home, r.ID))
}
