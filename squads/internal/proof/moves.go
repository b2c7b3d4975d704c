package proof

import "cmp"

// followMoves gives the user's tests the suites that the change has moved them to, so that they are neither lost nor new.
func (c *comparison) followMoves() {
	arrivals := map[string][]string{} // the new suites that have a name
	for _, t := range c.change.tests {
		if !c.base.suites[t.Suite] {
			arrivals[t.Name] = append(arrivals[t.Name], t.Suite)
		}
	}
	moves, shared := c.moves, map[[2]string]int{}
	for _, t := range c.base.tests {
		if c.change.suites[t.Suite] || c.change.lacks(t.Suite) {
			continue
		}
		for _, to := range arrivals[t.Name] {
			shared[[2]string{t.Suite, to}]++
			if shared[[2]string{t.Suite, to}] > shared[[2]string{t.Suite, moves[t.Suite]}] {
				moves[t.Suite] = to
			}
		}
	}
	if len(moves) > 0 {
		c.base, c.usersTests = c.base.moved(moves), c.usersTests.moved(moves)
	}
}

func (r *observed) moved(moves map[string]string) *observed {
	if r == nil {
		return nil
	}
	after := *r
	after.tests, after.index, after.suites = nil, map[testID]int{}, map[string]bool{}
	for _, t := range r.tests {
		t.Suite = cmp.Or(moves[t.Suite], t.Suite)
		after.add(t)
	}
	return &after
}
