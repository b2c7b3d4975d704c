package toolchain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
)

// follow takes in a folder that a manifest names, as a dependency or a module. The manifest
// may be hostile, so a folder outside the project counts only if it has one of the stack's own.
func (p *part) follow(s *survey, manifest, target string, wanted ...string) {
	place := filepath.Clean(paths.From(filepath.Dir(manifest), filepath.FromSlash(target)))
	resolved := paths.Real(place)
	_, staysInside := paths.Within(s.Top, place)
	_, leadsInside := paths.Within(s.Top, resolved)
	switch {
	case leadsInside && filepath.IsAbs(target):
		p.Doubt = cmp.Or(p.Doubt, fmt.Sprintf("%s names %s by its absolute path, which leads to your code and not the task's; make that path relative", s.show(manifest), target))
	case leadsInside, !s.mayShare(resolved), !slices.ContainsFunc(wanted, func(name string) bool { return paths.Exists(resolved, name) }):
	case filepath.IsAbs(target):
		p.Needs.Read = append(p.Needs.Read, resolved)
		p.because("%s is read where it is: %s names it", resolved, s.show(manifest))
	default:
		if staysInside { // A link leads out.
			place = resolved
		}
		p.Needs.Siblings = append(p.Needs.Siblings, place)
		p.because("%s comes along: %s names it", s.show(place), s.show(manifest))
	}
}

// mayShare reports whether a real path neither is nor holds the user's home or the project.
func (p Project) mayShare(path string) bool {
	return !slices.ContainsFunc([]string{p.Top, environment(p.Env).home()}, func(private string) bool {
		_, holds := paths.Within(path, paths.Real(private))
		return holds
	})
}

// show returns a path as seen from Top.
func (p Project) show(path string) string {
	name, _ := paths.Within(p.Top, path)
	return cmp.Or(name, path)
}

// isNamedIn reports whether a command leads to the user's own folder.
func (p Project) isNamedIn(command string) bool {
	home := environment(p.Env).home()
	command = strings.NewReplacer("~/", home+"/", `"$HOME"`, home, "$HOME", home, "${HOME}", home).Replace(command)
	if (moves{p.Top: ""}).apply(command) != command {
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(command, isPathEnd), func(word string) bool {
		_, inside := paths.Within(p.Top, paths.Real(word))
		return filepath.IsAbs(word) && inside
	})
}

// moves maps the user's folders to their copies.
type moves map[string]string

func (c Copy) moves() moves {
	m := moves{c.UserTop: c.Top}
	for sibling, copied := range c.Siblings {
		m[sibling], m[copied] = copied, copied
	}
	// These stay, even if the project holds them.
	for _, place := range []string{c.Top, c.Home, environment(c.Env).home()} {
		m[place] = place
	}
	delete(m, "")
	return m
}

// apply moves each path in a text, by the longest folder that holds it.
func (m moves) apply(text string) string {
	var moved strings.Builder
	for i := 0; i < len(text); {
		longest := ""
		if startsPath(text[:i]) {
			for from := range m {
				rest, found := strings.CutPrefix(text[i:], from)
				if found && len(from) > len(longest) && (rest == "" || rest[0] == '/' || rest[0] == '\\' || isPathEnd(rune(rest[0]))) {
					longest = from
				}
			}
		}
		if longest == "" {
			moved.WriteByte(text[i])
			i++
			continue
		}
		moved.WriteString(m[longest])
		i += len(longest)
	}
	return moved.String()
}

// startsPath reports whether a path can start after a text, as it does after "-I" or "file://".
func startsPath(before string) bool {
	n := len(before)
	return n == 0 || isPathEnd(rune(before[n-1])) || strings.HasSuffix(before, "://") || n >= 2 && before[n-2] == '-'
}

func isPathEnd(r rune) bool { return strings.ContainsRune(" \t\r\n'\":;,=()&|<>", r) }
