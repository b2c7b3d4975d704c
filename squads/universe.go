package squads

import "slices"

// A universe gives a squad's agents their names, in this order.
type universe struct {
	name       string
	characters []string
}

var universes = []universe{
	{"a-team", []string{"Hannibal", "Face", "B.A. Baracus", "Murdock", "Amy Allen", "Frankie Santana"}},
	{"transformers", []string{"Optimus Prime", "Bumblebee", "Ratchet", "Prowl", "Wheeljack", "Jazz", "Ironhide", "Grimlock"}},
	{"thundercats", []string{"Lion-O", "Tygra", "Panthro", "Cheetara", "WilyKit", "WilyKat", "Snarf"}},
	{"gi-joe", []string{"Duke", "Scarlett", "Snake Eyes", "Flint", "Lady Jaye", "Breaker", "Doc", "Roadblock"}},
	{"aliens", []string{"Ripley", "Hicks", "Bishop", "Vasquez", "Hudson", "Newt", "Apone", "Drake"}},
	{"ghostbusters", []string{"Venkman", "Egon", "Ray", "Winston", "Janine", "Louis", "Dana", "Gozer"}},
}

// leastUsedUniverse keeps the names in one user's squads apart for as long as it can.
func leastUsedUniverse(existing []Squad) universe {
	uses := map[string]int{}
	for _, squad := range existing {
		uses[squad.Universe]++
	}
	return slices.MinFunc(universes, func(a, b universe) int { return uses[a.name] - uses[b.name] })
}
