package checkout

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
	"squadls/squads/internal/toolchain"
)

// A build may name folders beside the repository. So the work tree lies as deep in the checkout as the
// project does in its region: the folder some levels above it. The region's copy has only what is needed.
const maxLevels = 3

// nestOf returns the path of a project in its region.
func nestOf(project string) string {
	region := project
	for range maxLevels {
		region = filepath.Dir(region)
	}
	name, _ := paths.Within(region, project)
	return name
}

// above returns the folder in which top has the path nest.
func above(top, nest string) string {
	for ; nest != "" && nest != "."; nest = path.Dir(nest) {
		top = filepath.Dir(top)
	}
	return top
}

func (c Checkout) region() string { return above(c.Project, c.Nest) }

// Region returns the folder that holds the work tree and the siblings' copies.
func (c Checkout) Region() string { return above(c.Top, c.Nest) }

// inRegion turns a path in the work tree into one in the region.
func (c Checkout) inRegion(name string) string { return c.nestPrefix() + name }

func (c Checkout) nestPrefix() string {
	if c.Nest == "" || c.Nest == "." {
		return ""
	}
	return c.Nest + "/"
}

// Surroundings are what a build uses besides the base and the extras.
type Surroundings struct {
	// Siblings have been copied, and Installed are folders of dependencies to copy. Both are paths in the region.
	Siblings, Installed []string `json:",omitzero"`
	// Read holds folders that commands read where they are, less what is in Hide.
	Read, Hide []string `json:",omitzero"`
	// LeftBehind holds ignored files and folders that have not been copied, by their paths in the work tree.
	LeftBehind []string `json:",omitzero"`
}

// SiblingCopies maps each of the user's siblings to its copy.
func (c Checkout) SiblingCopies() map[string]string {
	copies := map[string]string{}
	for _, name := range c.Around.Siblings {
		copies[change.Folder(c.region()).Path(name)] = change.Folder(c.Region()).Path(name)
	}
	return copies
}

// A neighbourhood follows what the project's build names, and what those builds name in turn.
type neighbourhood struct {
	Surroundings
	checkout Checkout
	src      Source
	files    map[string]mirror.File // by their paths in the region
	seen     map[string]bool
}

func (c Checkout) surveyAround(ctx context.Context, project *survey, src Source) (*neighbourhood, error) {
	n := &neighbourhood{checkout: c, src: src, files: map[string]mirror.File{}, seen: map[string]bool{}}
	n.LeftBehind = project.leftBehind(c.Plan.Needs.Ignored)
	n.add(c.nestPrefix(), slices.Collect(maps.Values(project.extra)))
	return n, n.follow(ctx, c.nestPrefix(), c.Plan.Needs)
}

func (n *neighbourhood) add(prefix string, files []mirror.File) {
	for _, f := range files {
		f.Name = prefix + f.Name
		n.files[f.Name] = f
	}
}

// follow meets the needs of the folder that is at prefix in the region.
func (n *neighbourhood) follow(ctx context.Context, prefix string, needs toolchain.Needs) error {
	for _, name := range needs.Installed {
		n.Installed = append(n.Installed, prefix+strings.TrimSuffix(name, "/"))
	}
	for i, sibling := range slices.Concat(needs.Siblings, needs.Read) {
		if err := n.visit(ctx, sibling, i < len(needs.Siblings)); err != nil {
			return fmt.Errorf("its build names %s: %w", sibling, err)
		}
	}
	return nil
}

func (n *neighbourhood) visit(ctx context.Context, sibling string, wantsCopy bool) error {
	const maxSiblings = 200
	name, inRegion := paths.Within(n.checkout.region(), sibling)
	wantsCopy = wantsCopy && inRegion
	info, err := os.Stat(sibling)
	key := fmt.Sprint(wantsCopy, sibling)
	if err != nil || n.seen[key] || len(n.seen) >= maxSiblings || !n.mayUse(paths.Real(sibling)) {
		return nil //nolint:nilerr // The build will say what it lacks.
	}
	n.seen[key] = true
	switch {
	case !info.IsDir() && wantsCopy:
		if stamp := mirror.Stat(n.checkout.region(), []string{name})[0]; isFile(stamp) {
			n.files[name], n.Siblings = mirror.File{Name: name, Stamp: stamp}, append(n.Siblings, name)
		}
		return nil
	case !info.IsDir() || holds(change.Folder(sibling), ".", "pyvenv.cfg", "conda-meta"):
		n.Read = append(n.Read, sibling)
		return nil
	}

	s, needs, err := n.survey(ctx, paths.Real(sibling))
	if err != nil {
		return err
	}
	if !wantsCopy {
		n.Read, n.Hide = append(n.Read, sibling), append(n.Hide, s.private(needs)...)
		return n.follow(ctx, "", toolchain.Needs{Read: slices.Concat(needs.Siblings, needs.Read)})
	}
	n.Siblings = append(n.Siblings, name)
	n.add(name+"/", slices.AppendSeq(s.base, maps.Values(s.extra)))
	return n.follow(ctx, name+"/", needs)
}

// mayUse keeps a repository from naming its way to all else that the user has.
func (n *neighbourhood) mayUse(sibling string) bool {
	userHome, _ := os.UserHomeDir()
	for _, place := range []string{n.checkout.Project, paths.Real(n.src.Skip), paths.Real(userHome)} {
		if _, holdsIt := paths.Within(sibling, place); holdsIt {
			return false
		}
	}
	_, inProject := paths.Within(n.checkout.Project, sibling)
	_, inHome := paths.Within(paths.Real(n.src.Skip), sibling)
	return !inProject && !inHome
}

func (n *neighbourhood) survey(ctx context.Context, sibling string) (*survey, toolchain.Needs, error) {
	p, err := locate(ctx, sibling)
	if err != nil {
		return nil, toolchain.Needs{}, err
	}
	s := n.checkout.newSurvey(sibling, n.src, func(name string) bool { return n.src.Protected != nil && n.src.Protected(name) })
	if err := s.list(ctx, p.objects != ""); err != nil {
		return nil, toolchain.Needs{}, err
	}
	// The user has delegated none of this, so not even its tracked secrets go.
	s.base = slices.DeleteFunc(s.base, func(f mirror.File) bool {
		if s.protected(f.Name) {
			s.withheld = append(s.withheld, f.Name)
		}
		return s.protected(f.Name)
	})
	needs := toolchain.SiblingNeeds(s.describe(sibling, n.src.Env))
	return s, needs, s.addNeeded(needs.Ignored)
}

// private returns the paths in a folder that its copy would lack.
func (s *survey) private(needs toolchain.Needs) (hidden []string) {
	for _, name := range slices.Concat([]string{".git"}, s.ignored, s.withheld) {
		isInside := func(needed string) bool {
			return needed == name || strings.HasSuffix(name, "/") && strings.HasPrefix(needed, name)
		}
		names := []string{name}
		if slices.Contains(needs.Installed, path.Clean(name)) {
			continue
		} else if slices.ContainsFunc(needs.Ignored, isInside) {
			names = s.filesIn(names, nil)
		}
		for _, name := range names {
			if s.extra[name].Name == "" {
				hidden = append(hidden, s.project.Path(name))
			}
		}
	}
	return hidden
}
