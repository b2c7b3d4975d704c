package checkout

import "strings"

// A Protection reports whether a file, by its path in the workspace, is not for
// agents to change. A nil Protection covers nothing.
type Protection func(path string) bool

func (c Checkout) protects(protected Protection, name string) bool {
	return protected != nil && protected(strings.TrimPrefix(name, c.prefix()))
}
