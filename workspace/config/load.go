package config

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/watch"
)

// Loaded is the config in force, and the files that it came from.
type Loaded struct {
	Config
	// Files are the home's, then the workspace's; only those that exist.
	Files []File
	// Err is set if a file that counts is broken, with no good version to fall back on.
	Err error

	origins map[string]origin
	// seen is replaced when the files are touched and say the same as before.
	seen *atomic.Pointer[sightings]
}

// A File is one config file.
type File struct {
	Path, Text string
	Problems   []assist.Problem
	// MissingWikiDirs are those of Problems that say so of a folder in wiki.dirs.
	MissingWikiDirs []assist.Problem
	Stale           bool // its last good version is in force
	Untrusted       bool // some of it waits for trust

	good     *string // its last good version
	settings settings
	unusable bool
}

// sightings are the paths that a config depends on, as they were before it was read.
type sightings map[string]sighting

type sighting struct {
	real   string
	stamp  watch.Stamp
	exists bool
}

func sight(tree *watch.Tree, path string) sighting {
	entry := tree.Stat(path)
	return sighting{entry.Real, entry.Stamp, entry.Err == nil}
}

func (s sightings) hold(tree *watch.Tree) bool {
	for path, then := range s {
		if sight(tree, path) != then {
			return false
		}
	}
	return true
}

// Scan is the scan of a [watch.Value]. It returns previous if nothing differs,
// and reads no file that has not been touched. It waits for a file that is being saved.
func Scan(tree *watch.Tree, places Places, previous *Loaded) *Loaded {
	if previous != nil && previous.seen.Load().hold(tree) {
		return previous
	}
	l := loader{Places: places, tree: tree, previous: previous, seen: sightings{}, patience: settlePatience}
	loaded := l.load()
	if previous != nil && reflect.DeepEqual(loaded.Config, previous.Config) && reflect.DeepEqual(loaded.Files, previous.Files) {
		loaded = previous
	}
	loaded.seen.Store(&l.seen)
	return loaded
}

// Read returns the config in force now.
func (p Places) Read() *Loaded {
	return watch.New(func(tree *watch.Tree, _ *Loaded) *Loaded { return Scan(tree, p, nil) }).Current()
}

// ReadAtOnce is [Places.Read] that never waits: a file that may be in the middle of
// a save counts as it was before. previous, which may be nil, is an earlier [Scan].
func (p Places) ReadAtOnce(previous *Loaded) *Loaded {
	return watch.New(func(tree *watch.Tree, _ *Loaded) *Loaded {
		if previous != nil && previous.seen.Load().hold(tree) {
			return previous
		}
		l := loader{Places: p, tree: tree, previous: previous, seen: sightings{}}
		return l.load()
	}).Current()
}

// A loader is one scan.
type loader struct {
	Places
	tree     *watch.Tree
	previous *Loaded
	seen     sightings
	patience time.Duration // with a file that is being saved
}

func (l *loader) see(path string) { l.seen[path] = sight(l.tree, path) }

func (l *loader) load() *Loaded {
	loaded := &Loaded{seen: new(atomic.Pointer[sightings])}
	add := func(file File, counts bool) {
		loaded.Files = append(loaded.Files, file)
		if file.unusable && counts && loaded.Err == nil {
			loaded.Err = brokenError(file.Path, file.Problems, "fix it, as there is no earlier version to fall back on")
		}
	}

	home, _, exists := l.file(HomeFile(l.Home), nil)
	if exists {
		add(home, true)
	}
	merged, applied := settings{}, settings{}
	maps.Copy(merged, home.settings)
	secrets := keyVariables(home.settings)

	if l.Workspace != "" {
		l.see(l.WorkspaceFile())
		l.see(l.trustFile())
	}
	if l.isWorkspaceFile(l.WorkspaceFile()) {
		trust := l.trustRecord()
		secrets = append(secrets, trust.keyVariables()...)
		if file, written, exists := l.file(l.WorkspaceFile(), home.settings); exists {
			l.seeFolders(file.settings)
			var waiting []string
			applied, waiting = l.sift(file.settings, trust)
			maps.Copy(merged, applied)
			l.checkTrust(written, trust)
			file.Problems, file.Untrusted = written.problems, len(waiting) > 0
			add(file, trust != nil) // A repository that was only cloned cannot stop squadls.
		}
	}

	var err error
	loaded.Config, err = l.compose(merged, secrets)
	loaded.clearExtensions()
	err = errors.Join(err, loaded.extend(HomeFile(l.Home), home.settings, l.Home), loaded.extend(l.WorkspaceFile(), applied, l.Workspace))
	if err != nil {
		loaded.Err = fault.BadConfig.Errorf("cannot apply the config: %w", err)
	}
	return loaded
}

// file returns a file with the settings that it gives, and its text as read.
func (l *loader) file(path string, under settings) (file File, written *reading, exists bool) {
	l.see(path)
	source, err := l.readSettled(path, l.previous.goodText(path), l.patience)
	unsettled := errors.Is(err, errUnsettled)
	if unsettled || sight(l.tree, path) != l.seen[path] {
		l.seen[path] = sighting{} // What was read is not what was seen.
	}
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(l.lastGood(path)) // There is usually none.
		return file, nil, false
	}
	written = read(source.text)
	if err != nil && !unsettled {
		written.broken, written.problems = true, []assist.Problem{assist.Error.At("", assist.Span{}, "cannot read the file: %v", err)}
		l.seen[path] = sighting{} // Fixing its permissions leaves no stamp.
	}
	written.checkModels(under)
	missing := l.checkWikiDirs(written, path == HomeFile(l.Home))
	file = File{Path: path, Text: source.text, Problems: written.problems, MissingWikiDirs: missing, settings: written.usable()}
	if written.good() {
		file.good = &source.text
	} else if earlier := l.earlier(path); earlier != nil {
		file.Stale, file.good, file.settings = true, &earlier.text, earlier.usable()
	} else if written.broken {
		file.unusable, file.settings = true, nil
	}
	if !unsettled && !file.Stale && !file.unusable {
		l.remember(path, source.text)
	}
	if !written.good() {
		file.settings = written.failingClosed(file.settings)
	}
	return file, written, true
}

// earlier returns the last good version of a file, or nil.
func (l *loader) earlier(path string) *reading {
	if kept, err := readSource(l.lastGood(path)); err == nil {
		if r := read(kept.text); r.good() {
			return r
		}
	}
	if text := l.previous.goodText(path); text != nil {
		return read(*text)
	}
	return nil
}

// goodText returns the last good version of a file as this config knows it, or nil.
func (l *Loaded) goodText(path string) *string {
	if l != nil {
		for _, file := range l.Files {
			if file.Path == path {
				return file.good
			}
		}
	}
	return nil
}

// seeFolders notices when a symlink takes a folder out of the workspace.
func (l *loader) seeFolders(file settings) {
	for _, s := range file {
		if s.key.trust == folders {
			for _, folder := range itemsOf(s.value) {
				l.see(l.absolute(folder.(string)))
			}
		}
	}
}

// compose turns the merged settings into a config whose folders are absolute, and
// which hides each of secrets from commands.
func (p Places) compose(merged settings, secrets []string) (Config, error) {
	config, err := merged.config()
	for _, dirs := range [][]string{config.Skills.Dirs, config.Wiki.Dirs} {
		for i, dir := range dirs {
			dirs[i] = p.absolute(dir)
		}
	}
	config.OtherKeys, config.Policy = secrets, config.Policy.Expanded()
	return config, err
}

// keyVariables returns them sorted.
func keyVariables(file settings) (variables []string) {
	for _, s := range file {
		if s.key.name == "providers.*.api_key_env" && s.value != "" {
			variables = append(variables, s.value.(string))
		}
		if s.key.name == "providers.*.headers_env" {
			for _, variable := range s.value.(map[string]any) {
				variables = append(variables, variable.(string))
			}
		}
	}
	slices.Sort(variables)
	return variables
}

// brokenError lists the errors of a file, and then what follows from them.
func brokenError(path string, problems []assist.Problem, consequence string) error {
	var lines []string
	for _, problem := range problems {
		if problem.Severity == assist.Error {
			lines = append(lines, problem.In(path))
		}
	}
	return fault.BadConfig.Errorf("%s\n(%s)", strings.Join(lines, "\n"), consequence)
}
