package workdir

import "squadls/tools/confine"

// Unattended returns a box whose commands ask the user nothing, since their agent goes on meanwhile.
// What the user has allowed so far still counts.
func (f *Folder) Unattended(box confine.Box) (confine.Box, error) {
	record, err := f.task.Get()
	box.User = unattended{absent(record.Waits), box.User}
	return box, err
}

// unattended is an absent user who is still told of refusals.
type unattended struct {
	absent
	told confine.User
}

func (u unattended) Tell(command string, refusals []string) { u.told.Tell(command, refusals) }
