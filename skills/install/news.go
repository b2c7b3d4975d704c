package install

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
)

// An Arrival names the skills that a source has gained, and that are not installed.
type Arrival struct {
	Source string   `json:"source"`
	Ref    string   `json:"ref,omitempty"`
	Skills []string `json:"skills"`
}

func (a Arrival) String() string {
	flags := "--skill NAME"
	if a.Ref != "" {
		flags += " --ref " + a.Ref
	}
	return fmt.Sprintf(`New in %s: %s. To install one, add that source with "%s".`, a.Source, some(a.Skills), flags)
}

// everything surveys the whole of a source, once. One that is too large to search has no news.
func (s *snapshot) everything(ctx context.Context) survey {
	if s.whole == nil {
		top := *s
		top.Subpath = ""
		found, _ := top.survey(ctx, false)
		s.whole = &found
	}
	return *s.whole
}

// neighbours returns the slugs that the user of a skill may care for: the source's usual ones, and those beside it.
func (s *snapshot) neighbours(ctx context.Context, skill candidate) []string {
	found := s.everything(ctx)
	beside := slices.DeleteFunc(slices.Clone(found.unusual), func(c candidate) bool { return path.Dir(c.subpath) != path.Dir(skill.subpath) })
	return slices.Compact(slices.Sorted(slices.Values(each(slices.Concat(found.usual, beside), func(c candidate) string { return c.slug }))))
}

// hear notes what a skill's source has gained. The record learns of it, so that it is news once.
func (u *updater) hear(dir string, source origin, before, now []string) error {
	gained := slices.DeleteFunc(slices.Clone(now), func(slug string) bool { return slices.Contains(before, slug) })
	if len(gained) == 0 {
		return nil
	}
	for _, slug := range gained {
		// A record with no list cannot tell what is new.
		if before != nil && !slices.ContainsFunc(u.roots(), func(root string) bool { return exists(filepath.Join(root, slug)) }) {
			u.gained[source] = append(u.gained[source], slug)
		}
	}
	current, err := readRecord(dir)
	if err != nil {
		return err
	}
	current.Offered = now
	return current.write(dir)
}

func (u *updater) arrivals() (all []Arrival) {
	for _, source := range slices.SortedFunc(maps.Keys(u.gained), origin.compare) {
		all = append(all, Arrival{source.String(), source.Ref, slices.Compact(slices.Sorted(slices.Values(u.gained[source])))})
	}
	return all
}
