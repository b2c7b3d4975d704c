package agent

// An Entry is one of the attempts that a lead chooses among.
type Entry struct {
	Number           int
	Report, Evidence string
	Diff             Diff
}

// Compare returns the message that asks for the choice. Each entry gets the same share of room, in bytes.
func Compare(request Request, entries []Entry, room int) string {
	type shownEntry struct {
		Entry
		Patch, Unshown string
	}
	share := max(room-len(render("request", request)), room/2) / len(entries)
	var shown []shownEntry
	for _, e := range entries {
		e.Report, e.Evidence = bothEnds(e.Report, share/8), bothEnds(e.Evidence, share/8)
		patch, rest := e.Diff.fit(share * 5 / 8)
		shown = append(shown, shownEntry{e, patch, rest.list(share / 8)})
	}
	return render("comparison", struct {
		Request Request
		Entries []shownEntry
	}{request, shown})
}
