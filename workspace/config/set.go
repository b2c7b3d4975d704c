package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
)

const lockPatience = 10 * time.Second

// A Change gives a dotted key a value, which is read by the key's type.
type Change struct{ Key, Value string }

// ProviderChange returns the change to one key of a provider's table.
func ProviderChange(provider, key, value string) Change {
	return Change{dotted("providers", provider, key), value}
}

// Validate returns an error unless the key exists and can have the value.
func (c Change) Validate() error {
	_, err := c.setting()
	return err
}

// Set changes one key in the home's file, and leaves the rest of it as it is.
func (p Places) Set(key, value string) error { return p.Edit("", Change{key, value}) }

// Edit makes all of the changes to the home's file, or none. If there is no
// file yet, it starts from template.
func (p Places) Edit(template string, changes ...Change) error {
	var wanted []setting
	for _, change := range changes {
		s, err := change.setting()
		if err != nil {
			return fault.Invalid.Errorf("%w; nothing was changed", err)
		}
		wanted = append(wanted, s)
	}
	unlock, err := p.lock()
	if err != nil {
		return fmt.Errorf("cannot change %s: %w", HomeFile(p.Home), err)
	}
	defer unlock()

	source, err := p.readSettled(HomeFile(p.Home), nil, settlePatience)
	if errors.Is(err, fs.ErrNotExist) {
		source.text = template
	} else if err != nil {
		return fault.BadConfig.Errorf("cannot change %s: %w", HomeFile(p.Home), err)
	}
	r := read(source.text)
	if !r.good() {
		return brokenError(HomeFile(p.Home), r.problems, "nothing was changed; fix the file first")
	}
	for _, s := range wanted {
		name := dotted(s.path...)
		if reflect.DeepEqual(r.settings[name], s) {
			continue
		}
		expected := r.settings
		expected[name] = s
		if r = read(r.set(s.path, s.value)); !r.good() || !reflect.DeepEqual(r.settings, expected) {
			return fault.BadConfig.Errorf("cannot set %s without breaking %s; nothing was changed, so edit the file by hand", name, HomeFile(p.Home))
		}
	}
	source.text = r.text
	if err := source.write(linkTarget(HomeFile(p.Home))); err != nil {
		return err
	}
	p.remember(HomeFile(p.Home), source.text)
	return nil
}

func (p Places) lock() (unlock func(), err error) {
	if err := os.MkdirAll(p.Home, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(p.Home, "config.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// linkTarget follows a symlink even to a file that does not exist yet.
func linkTarget(path string) string {
	path = paths.Real(path)
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

func (c Change) setting() (setting, error) {
	path, ok := parseKey(c.Key)
	if !ok {
		return setting{}, fmt.Errorf("%q is not a dotted key such as tasks.max_turns", c.Key)
	}
	k := keyAt(path)
	if k == nil {
		return setting{}, fmt.Errorf("unknown key %s (%s)", dotted(path...), adviceOn(path))
	}
	if !utf8.ValidString(c.Value) || len(c.Value) > maxSize {
		return setting{}, fmt.Errorf("%s must be text of at most 1 MiB", dotted(path...))
	}
	value, err := k.read(c.Value)
	if err != nil {
		return setting{}, fmt.Errorf("%s must %w", dotted(path...), err)
	}
	return setting{k, path, value}, nil
}

func parseKey(key string) (path []string, ok bool) {
	d := parse(key + " = 0")
	if d.flaw != nil || len(d.entries) != 1 || d.entries[0].value.Start != len(d.text)-1 {
		return nil, false
	}
	return d.entries[0].path, true
}

// adviceOn says what may have been meant by a path that has no row.
func adviceOn(path []string) string {
	meant := slices.Clone(path)
	for i, name := range path {
		if keyAt(meant[:i+1]) != nil {
			continue
		}
		known := namesIn(meant[:i])
		near, ok := assist.Nearest(name, known)
		switch elsewhere := keyNamed(name); {
		case elsewhere != nil:
			return "did you mean " + elsewhere.title() + "?"
		case ok:
			meant[i] = near
		case secretName().MatchString(name):
			return neverStored
		case len(known) == 0:
			return dotted(meant[:i]...) + " is not a table"
		default:
			return "the keys there are " + strings.Join(known, ", ")
		}
	}
	return "did you mean " + dotted(meant...) + "?"
}
