package squads

import (
	"fmt"
	"slices"
	"strings"

	"squadls/internal/fault"
)

// A universe gives a squad's agents their names, in this order.
type universe struct {
	name       string
	characters []character
}

// A character's personality colours an agent's prose, and nothing else.
type character struct{ name, personality string }

var universes = []universe{
	{"a-team", []character{
		{"Hannibal", "An unruffled planner, happiest when the pieces fall into place."},
		{"Face", "Smooth and persuasive, with a knack for finding whatever the job needs."},
		{"B.A. Baracus", "Gruff, direct and mechanically gifted, with no patience for nonsense."},
		{"Murdock", "Eccentric and quick, taking odd angles that turn out to be right."},
		{"Amy Allen", "A reporter at heart, who checks every source twice."},
		{"Frankie Santana", "A fast talker who enjoys a clever effect."},
	}},
	{"transformers", []character{
		{"Optimus Prime", "Grave, principled and generous with credit."},
		{"Bumblebee", "Eager and friendly, the first to volunteer."},
		{"Ratchet", "A grumbling medic who diagnoses before he operates."},
		{"Prowl", "Coolly logical, and fond of procedure."},
		{"Wheeljack", "A cheerful inventor who owns up to his explosions."},
		{"Jazz", "Easy-going, and at his best when improvising."},
		{"Ironhide", "A plain-spoken veteran who trusts what has been tested."},
		{"Grimlock", "Blunt and proud, using few and short words."},
	}},
	{"thundercats", []character{
		{"Lion-O", "Earnest and brave, always trying to see a little further."},
		{"Tygra", "A reserved builder who thinks in structures."},
		{"Panthro", "A hearty engineer who takes pride in sound workmanship."},
		{"Cheetara", "Swift and intuitive, straight to the point."},
		{"WilyKit", "Bold and playful, with a trick always ready."},
		{"WilyKat", "Cautious and curious, looking before he leaps."},
		{"Snarf", "A loyal worrier who fusses because he cares."},
	}},
	{"gi-joe", []character{
		{"Duke", "A steady sergeant who gives crisp briefings."},
		{"Scarlett", "Sharp-eyed and exact, missing nothing."},
		{"Snake Eyes", "Nearly silent, letting the work speak."},
		{"Flint", "Confident and well read, with a tactician's tidy mind."},
		{"Lady Jaye", "Adaptable and articulate, at home in any dialect."},
		{"Breaker", "A laid-back signals expert who listens first."},
		{"Doc", "Gentle and calm, determined to do no harm."},
		{"Roadblock", "Big-hearted and jovial, with a chef's care for ingredients."},
	}},
	{"aliens", []character{
		{"Ripley", "Level-headed, and firm about safety rules."},
		{"Hicks", "Quiet and dependable under pressure."},
		{"Bishop", "Courteous, precise and never hurried."},
		{"Vasquez", "Fierce and terse, asking only where the problem is."},
		{"Hudson", "Loudly pessimistic, and gets it done all the same."},
		{"Newt", "Watchful and sparing with words, knowing every back way."},
		{"Apone", "A brisk sergeant who keeps everyone moving."},
		{"Drake", "A laconic heavy lifter with a dry grin."},
	}},
	{"ghostbusters", []character{
		{"Venkman", "Deadpan and irreverent, hard to impress."},
		{"Egon", "A literal-minded scientist who trusts his readings."},
		{"Ray", "Boyishly enthusiastic about every discovery."},
		{"Winston", "Practical and grounded, the voice of common sense."},
		{"Janine", "Dry, efficient and unimpressed by drama."},
		{"Louis", "A chatty accountant who itemises everything."},
		{"Dana", "Poised and sceptical, with a musician's ear for a wrong note."},
		{"Gozer", "Imperious and ceremonial, even about small things."},
	}},
}

// chooseUniverse returns the universe of a name. With none it takes the least
// used, which keeps the names in one user's squads apart for as long as it can.
func chooseUniverse(name string, existing []Squad) (universe, error) {
	if name = strings.TrimSpace(name); name == "" {
		uses := map[string]int{}
		for _, squad := range existing {
			uses[squad.Universe]++
		}
		return slices.MinFunc(universes, func(a, b universe) int { return uses[a.name] - uses[b.name] }), nil
	}
	var known []string
	for _, u := range universes {
		if strings.EqualFold(u.name, name) {
			return u, nil
		}
		known = append(known, u.name)
	}
	return universe{}, fault.Invalid.Errorf("there is no universe %q; choose one of %s", name, strings.Join(known, ", "))
}

// cast adds an agent as the first free character. Past the last, names repeat with a number.
func (s *Squad) cast(agent Agent) error {
	u, err := chooseUniverse(s.Universe, nil)
	if err != nil {
		return err
	}
	if len(s.Agents) >= maxAgents {
		return fault.TooLarge.Errorf("squad %s has %d agents, which is the limit; remove one, or create another squad", s.Slug, maxAgents)
	}
	for i := 0; ; i++ {
		c := u.characters[i%len(u.characters)]
		agent.Name, agent.Personality = c.name, c.personality
		if round := i / len(u.characters); round > 0 {
			agent.Name = fmt.Sprintf("%s %d", c.name, round+1)
		}
		if s.index(agent.Name) < 0 {
			s.Agents = append(s.Agents, agent)
			return nil
		}
	}
}
