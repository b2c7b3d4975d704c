package proposal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/tasks"
)

const appliedField store.Field[[]application] = "applied"

// An application is what one accept did to one of the user's files.
type application struct {
	change.Stored
	// Withdrawn is set if it is thought to be out again, on the word of a buffer.
	// A revert still tries it, since editors bring unsaved buffers back.
	Withdrawn bool `json:",omitzero"`
	// Proposed is the squad's own change, if the file got conflict markers in its place.
	Proposed change.Stored `json:",omitzero"`
}

// unsavedField holds an unsavedFile for each name of a file that a decision changed only in a buffer.
const unsavedField store.Field[map[string]unsavedFile] = "unsaved"

// An unsavedFile is how things stand with a file if its buffer is closed without saving.
type unsavedFile struct {
	Path  []byte `json:"path"`
	Saved string `json:"saved"` // the sum of what is on disk
	standing
	// BeforeRevision is set if the buffer had the decision when the task was last revised.
	BeforeRevision bool `json:"beforeRevision,omitzero"`
}

// A standing is how much of a task is in one file.
type standing struct {
	Whole   bool   `json:"whole,omitzero"`
	Partly  bool   `json:"partly,omitzero"`
	Hunks   []int  `json:"hunks,omitzero"`
	Earlier bool   `json:"earlier,omitzero"`
	InForce []bool `json:"inForce,omitzero"` // for each of its applications, whether it is not withdrawn
}

func (s standing) inForce(i int) bool { return i < len(s.InForce) && s.InForce[i] }

// An account is what is in the user's project of one task. It is written within the transaction that read it.
type account struct {
	task    *tasks.Record
	files   map[string]*tasks.File
	applied map[string][]application
	unsaved map[string]unsavedFile
}

func openAccount(ctx context.Context, q store.Queries, task *tasks.Record) (*account, error) {
	a := &account{task: task, applied: map[string][]application{}, unsaved: map[string]unsavedFile{}}
	a.list(task.Result.Files)
	applied, appliedErr := appliedField.Get(ctx, q, task.ID)
	for _, one := range applied {
		a.applied[one.Name] = append(a.applied[one.Name], one)
	}
	unsaved, err := unsavedField.Get(ctx, q, task.ID)
	maps.Copy(a.unsaved, unsaved)
	return a, errors.Join(appliedErr, err)
}

// list makes files those of the task.
func (a *account) list(files []tasks.File) {
	slices.SortFunc(files, func(a, b tasks.File) int { return strings.Compare(a.Path, b.Path) })
	a.task.Result.Files, a.files = files, map[string]*tasks.File{}
	for i, f := range files {
		a.files[f.Path] = &files[i]
	}
}

func (a *account) standingOf(name string) standing {
	s := standing{Hunks: a.task.Decision.Hunks[name], Earlier: slices.Contains(a.task.Decision.Earlier, name)}
	if f := a.files[name]; f != nil {
		s.Whole, s.Partly = f.Accepted, f.PartlyAccepted
	}
	for _, one := range a.applied[name] {
		s.InForce = append(s.InForce, !one.Withdrawn)
	}
	return s
}

func (a *account) set(name string, s standing) {
	task := a.task
	if f := a.files[name]; f != nil {
		f.Accepted, f.PartlyAccepted, f.Overridden, f.Left = s.Whole, s.Partly, f.Overridden && s.Partly, nil
	}
	if delete(task.Decision.Hunks, name); s.Hunks != nil {
		if task.Decision.Hunks == nil {
			task.Decision.Hunks = map[string][]int{}
		}
		task.Decision.Hunks[name] = s.Hunks
	}
	if task.Decision.Earlier = slices.DeleteFunc(task.Decision.Earlier, func(other string) bool { return other == name }); s.Earlier {
		task.Decision.Earlier = append(task.Decision.Earlier, name)
	}
	for i := range a.applied[name] {
		a.applied[name][i].Withdrawn = !s.inForce(i)
	}
}

// note keeps what to return to if an update is never saved. It comes before the update is recorded.
func (a *account) note(u change.Update) {
	name := u.Change.Name
	if _, noted := a.unsaved[name]; !u.Unsaved() {
		delete(a.unsaved, name)
	} else if !noted {
		a.unsaved[name] = unsavedFile{Path: []byte(u.Change.Path()), Saved: u.Disk.After.Sum, standing: a.standingOf(name)}
	}
}

// accept records an update that brought these hunks of a file or, with none, all of it.
func (a *account) accept(u change.Update, hunks []int, proposed change.Stored) {
	a.note(u)
	name := u.Change.Name
	s := a.standingOf(name)
	a.task.Decision.Forced = a.task.Decision.Forced || a.task.State != tasks.Ready
	if f := a.files[name]; f != nil {
		f.Overridden = a.task.State != tasks.Ready
	}
	s.Whole, s.Partly, s.Hunks = hunks == nil, hunks != nil, hunks
	if !u.Change.Empty() {
		a.applied[name], s.InForce = append(a.applied[name], application{Stored: u.Change, Proposed: proposed}), append(s.InForce, true)
	}
	a.set(name, s)
}

func (a *account) revert(u change.Update) {
	a.note(u)
	if a.set(u.Change.Name, standing{}); !u.Unsaved() {
		delete(a.applied, u.Change.Name)
	}
}

// close stores the account, and moves the task to the state that it adds up to.
func (a *account) close(ctx context.Context, q store.Queries) error {
	task := a.task
	switch complete := len(task.Result.Files) > 0 && !slices.ContainsFunc(task.Result.Files, func(f tasks.File) bool { return !f.Accepted }); {
	case complete && task.State.Undecided():
		task.Decision.Before = task.State
		task.Enter(tasks.Accepted)
	case !complete && task.State == tasks.Accepted:
		task.Enter(task.Decision.Before)
	}
	if len(task.Decision.Earlier) == 0 {
		task.Decision.Earlier = nil
	}
	task.Decision.Unsaved = slices.Sorted(maps.Keys(a.unsaved))
	var applied []application
	for _, name := range slices.Sorted(maps.Keys(a.applied)) {
		applied = append(applied, a.applied[name]...)
	}
	err := errors.Join(a.measureRest(ctx, q), appliedField.Put(ctx, q, task.ID, applied), unsavedField.Delete(ctx, q, task.ID))
	if err == nil && len(a.unsaved) > 0 {
		err = unsavedField.Put(ctx, q, task.ID, a.unsaved)
	}
	return err
}

// measureRest notes how much is left of each file that is partly accepted.
func (a *account) measureRest(ctx context.Context, q store.Queries) error {
	if len(a.task.Decision.Hunks) == 0 {
		return nil
	}
	files, err := changesField.Get(ctx, q, a.task.ID)
	for _, stored := range files {
		hunks, listed := a.task.Decision.Hunks[stored.Name], a.files[stored.Name]
		if hunks == nil || listed == nil || listed.Left != nil {
			continue
		}
		rest, err := choice{Stored: stored, earlier: hunks}.load(ctx, q.Blobs(a.task.ID))
		if err != nil {
			return err
		}
		added, removed := rest.Lines()
		listed.Left = &tasks.Lines{Added: added, Removed: removed}
	}
	return err
}

// rebase is for a new diff, in whose base is all that was accepted of the last one.
func (a *account) rebase(files []tasks.File) {
	task := a.task
	task.Decision.Split = task.Decision.Split || slices.ContainsFunc(task.Result.Files, func(f tasks.File) bool { return f.Accepted || f.PartlyAccepted })
	task.Decision.Earlier = task.FilesInProject()
	task.Decision.Hunks, task.Decision.Edited = nil, nil
	a.list(files)
	for name, noted := range a.unsaved {
		noted.standing = standing{Earlier: noted.Earlier || noted.Whole || noted.Partly, InForce: noted.InForce}
		noted.BeforeRevision = true
		a.unsaved[name] = noted
	}
}
