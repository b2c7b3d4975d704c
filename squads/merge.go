package squads

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"squadls/squads/internal/teamfile"
)

// A baseline holds digests of a member as last shared: of the whole, and then of each field.
// An older release stored only the first.
type baseline [7]string

// share notes what the team's files say of a member, for the next merge.
func (s *Squad) share(m teamfile.Member) {
	if s.Shared == nil {
		s.Shared = map[string]string{}
	}
	s.Shared[m.Name] = strings.Join([]string{
		digestOf(m), digest(m.Role), digest(m.Charter), digest(m.Tier), digest(m.Lead), digest(m.QA), digest(m.Housekeeping),
	}, " ")
}

func (s Squad) baselineOf(name string) (b baseline) {
	copy(b[:], strings.Fields(s.Shared[name]))
	return b
}

func (b baseline) is(m teamfile.Member) bool { return b[0] == digestOf(m) }

func digestOf(m teamfile.Member) string {
	return digest(fmt.Sprintf("%q %q %q %t %t %t", m.Role, m.Charter, m.Tier, m.Lead, m.QA, m.Housekeeping))
}

func digest(value any) string { return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, value))) }

// combine returns a member with the changes of both sides. If both changed one field, that stays ours, and they clash.
func (b baseline) combine(ours, theirs teamfile.Member) (_ teamfile.Member, clash bool) {
	ours.Role = changed(b[1], ours.Role, theirs.Role, &clash)
	ours.Charter = changed(b[2], ours.Charter, theirs.Charter, &clash)
	ours.Tier = changed(b[3], ours.Tier, theirs.Tier, &clash)
	ours.Lead = changed(b[4], ours.Lead, theirs.Lead, &clash)
	ours.QA = changed(b[5], ours.QA, theirs.QA, &clash)
	ours.Housekeeping = changed(b[6], ours.Housekeeping, theirs.Housekeeping, &clash)
	return ours, clash
}

// changed returns whichever value differs from the base.
func changed[T comparable](base string, ours, theirs T, clash *bool) T {
	if digest(ours) == base {
		return theirs
	}
	*clash = *clash || ours != theirs && digest(theirs) != base
	return ours
}
