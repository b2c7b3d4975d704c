package install

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"squadls/internal/fault"
	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/skills"
)

// A candidate is a skill in a snapshot.
type candidate struct {
	subpath string // with slashes; empty for the root
	dir     string // with symlinks resolved
	file    string // the name of its SKILL.md
	slug    string
	name    string // from the frontmatter, made into a slug
}

// base returns the subpath of the folder that the source names.
func (s snapshot) base() string {
	base := path.Clean(s.Subpath)
	if !isFolder(filepath.Join(s.root, base)) && skills.IsSkillFile(base) {
		return path.Dir(base)
	}
	return base
}

// choose returns the skills that a source stands for, or those that are named,
// and notes on those that it passed over.
func (s snapshot) choose(ctx context.Context, names []string) (chosen []candidate, notes []string, err error) {
	if skill, ok := s.skillAt(s.base()); ok && len(names) == 0 {
		return distinct([]candidate{skill})
	}
	found, err := s.survey(ctx, len(names) > 0)
	switch {
	case err != nil:
		return nil, nil, err
	case len(found.usual) == 0:
		return nil, nil, fault.NotFound.Errorf("found no SKILL.md in %s, not following links out of it", filepath.Join(s.name(), s.base()))
	case len(names) > 0:
		return named(found.all(), names)
	}
	chosen, notes, err = distinct(found.usual)
	if len(found.strays) > 0 {
		notes = append(notes, "Not installed, being links that lead out of the source or nowhere: "+some(found.strays)+".")
	}
	if len(found.unusual) > 0 {
		notes = append(notes, "Not installed, being outside the usual folders: "+some(each(found.unusual, func(c candidate) string { return c.subpath }))+". To install one, name it with --skill.")
	}
	return chosen, notes, err
}

// A survey is the skills of a source. If none is in a usual place, all count as usual.
type survey struct {
	usual, unusual []candidate
	strays         []string
}

func (s survey) all() []candidate { return slices.Concat(s.usual, s.unusual) }

// survey looks inside skills too if wholly is set.
func (s snapshot) survey(ctx context.Context, wholly bool) (survey, error) {
	base, search := s.base(), search{snapshot: s, wholly: wholly}
	if err := search.walk(ctx, base); err != nil {
		return survey{}, err
	}
	found := survey{strays: search.strays}
	for _, skill := range search.found {
		if usualPlace().MatchString(strings.TrimPrefix(skill.subpath, base+"/")) {
			found.usual = append(found.usual, skill)
		} else {
			found.unusual = append(found.unusual, skill)
		}
	}
	// Dot folders often hold copies of the same skills, for one agent each.
	slices.SortStableFunc(found.usual, func(a, b candidate) int {
		return strings.Count("/"+a.subpath, "/.") - strings.Count("/"+b.subpath, "/.")
	})
	if len(found.usual) == 0 {
		found.usual, found.unusual = found.unusual, nil
	}
	return found, nil
}

// usualPlace tells the skills that a repository offers from its fixtures and examples.
var usualPlace = lazy.Regexp(`^[^/]*$|^(\.[^/]+/)?skills/`)

func named(all []candidate, names []string) (chosen []candidate, notes []string, _ error) {
	slugs := each(all, func(c candidate) string { return c.slug })
	var namesakes []candidate // The user may have meant one, so they get a note.
	for _, name := range names {
		slug, i := slugify(name), slices.Index(slugs, slugify(name))
		if strings.Contains(name, "/") || i < 0 {
			i = slices.IndexFunc(all, func(c candidate) bool { return c.subpath == path.Clean(name) })
		}
		if i < 0 && slug != "" {
			i = slices.IndexFunc(all, func(c candidate) bool { return c.name == slug })
		}
		if i < 0 {
			return nil, nil, fault.NotFound.Errorf("it has no skill %q, only %s; --list shows all that it has", name, some(slices.Compact(slices.Sorted(slices.Values(slugs)))))
		}
		chosen = append(chosen, all[i])
		if !strings.Contains(name, "/") {
			namesakes = append(namesakes, slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.slug != all[i].slug })...)
		}
	}
	return distinct(append(chosen, namesakes...))
}

// distinct keeps the first skill of each slug.
func distinct(all []candidate) (kept []candidate, notes []string, _ error) {
	first := map[string]candidate{}
	for _, skill := range all {
		if !filepath.IsLocal(skill.slug) {
			return nil, nil, fault.Invalid.Errorf("neither the folder %q nor its name field makes a slug; give the skill a name of letters and digits", filepath.Base(skill.dir))
		}
		if earlier, taken := first[skill.slug]; !taken {
			first[skill.slug], kept = skill, append(kept, skill)
		} else if earlier.dir != skill.dir {
			notes = append(notes, fmt.Sprintf("Not installed: %s, which has the same slug as %s. To choose it, give --skill its path.", skill.subpath, earlier.subpath))
		}
	}
	return kept, notes, nil
}

type search struct {
	snapshot
	wholly  bool // look inside skills too
	found   []candidate
	strays  []string // links that may have been meant as skills
	visited int
}

func (s *search) walk(ctx context.Context, subpath string) error {
	dir, inside := s.resolve(filepath.Join(s.root, subpath))
	if !inside {
		return nil
	}
	if skill, ok := s.skillAt(subpath); ok {
		if s.found = append(s.found, skill); !s.wholly {
			return nil
		}
	}
	for _, entry := range entriesOf(dir) {
		if s.visited++; s.visited > maxRepositoryFiles {
			return fault.TooLarge.Errorf("it has over %d files to search; add the skill's own folder", maxRepositoryFiles)
		}
		child := path.Join(subpath, entry.Name())
		switch {
		case ignored(entry.Name()) || entry.Name() == "node_modules":
		case entry.IsDir():
			if err := s.walk(ctx, child); err != nil {
				return err
			}
		case entry.Type()&os.ModeSymlink != 0:
			if skill, ok := s.skillAt(child); ok {
				s.found = append(s.found, skill)
			} else if _, inside := s.resolve(filepath.Join(dir, entry.Name())); !inside && (skills.IsSkillFile(child) || path.Base(subpath) == "skills") {
				s.strays = append(s.strays, child)
			}
		}
	}
	return ctx.Err()
}

// resolve follows the symlinks in a path, and reports whether it ends at one of the source's files.
func (s snapshot) resolve(link string) (target string, inside bool) {
	target, err := filepath.EvalSymlinks(link)
	name, inside := paths.Within(s.root, target)
	return target, err == nil && inside && !slices.ContainsFunc(strings.Split(name, "/"), ignored)
}

func (s snapshot) skillAt(subpath string) (candidate, bool) {
	dir, inside := s.resolve(filepath.Join(s.root, subpath))
	if !inside {
		return candidate{}, false
	}
	file := skillFileIn(dir)
	if _, inside := s.resolve(file); file == "" || !inside {
		return candidate{}, false
	}
	folder := path.Base(subpath)
	if folder == "." {
		subpath, folder = "", s.name()
	}
	name := slugify(nameIn(file))
	return candidate{subpath: subpath, dir: dir, file: filepath.Base(file), slug: cmp.Or(slugify(folder), name), name: name}, true
}

// skillFileIn returns the path of a folder's SKILL.md, or "".
func skillFileIn(dir string) string {
	for _, entry := range entriesOf(dir) {
		if file := filepath.Join(dir, entry.Name()); skills.IsSkillFile(file) && !entry.IsDir() {
			return file
		}
	}
	return ""
}

var nameField = lazy.Regexp(`(?m)^name:([^#\n]*)`)

// nameIn returns a SKILL.md's name field, quotes and all.
func nameIn(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "" // Copying it will say why.
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	if field := nameField().FindSubmatch(head); field != nil {
		return string(field[1])
	}
	return ""
}

var slugWord = lazy.Regexp(`[\pL\pN]+`)

// slugify returns the nearest name that the spec allows, which may be empty.
func slugify(name string) string {
	const maxLength = 64
	slug := []rune(strings.Join(slugWord().FindAllString(strings.ToLower(norm.NFC.String(name)), -1), "-"))
	return strings.TrimRight(string(slug[:min(len(slug), maxLength)]), "-")
}

func each(all []candidate, label func(candidate) string) (labels []string) {
	for _, skill := range all {
		labels = append(labels, label(skill))
	}
	return labels
}

// some lists the first few names.
func some(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
