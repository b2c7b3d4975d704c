package checkout

import (
	"io"
	"iter"
	"os"
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/change"
)

// Projects ignore what their tools write, and by accident some source too: "lib/"
// matches at any depth. These tables tell the two apart.
var (
	// outputFolders count only at the top of a project or package, and so not src/build.
	outputFolders = strings.Fields(`bin build cache coverage dist env gen generated htmlcov log logs obj out output public
		site target temp tmp vendor venv`)
	manifests = strings.Fields(`CMakeLists.txt Cargo.toml Gemfile Makefile build.gradle build.gradle.kts composer.json go.mod
		package.json pom.xml pyproject.toml setup.py`)
	sourceExtensions = strings.Fields(`.bash .c .cc .cjs .clj .cpp .cs .css .cxx .dart .erl .ex .exs .fs .go .h .hpp .hs .java .jl
		.js .jsx .kt .kts .lua .m .md .mjs .ml .php .pl .proto .ps1 .py .pyi .r .rb .rs .scala .scss .sh .sql .svelte .swift
		.tf .ts .tsx .vue .zig`)
	outputExtensions = strings.Fields(`.a .class .d .dll .dylib .exe .gcda .gcno .jar .lock .log .map .o .obj .out .pid .prof
		.so .test .tmp .tsbuildinfo .wasm`)
	// compiledExtensions are source, unless the project has a file that they could be compiled from.
	compiledExtensions = []string{".cjs", ".css", ".js", ".mjs", ".d.ts"}

	// generatedNotice is a line that says so of the file itself, and not of, say, the ids in it.
	generatedNotice = lazy.Regexp(`(?im)^\W*(code |(this )?file (is |was |has been )?)?(auto-?|automatically )?generated( by| from| with| file| code|\W*$)|do not edit|@generated`)
)

// isOutputFolder judges an ignored folder of the work tree.
func (c Checkout) isOutputFolder(dir string) bool {
	name := strings.ToLower(path.Base(dir))
	return name[0] == '.' || name[0] == '_' || c.isMarkedAsOutput(dir) || c.folderLitter(dir) != "" ||
		slices.Contains(outputFolders, name) && c.isPackage(path.Dir(dir))
}

// isMarkedAsOutput reports whether a tool has declared a folder its own, so that there is no need to guess.
func (c Checkout) isMarkedAsOutput(dir string) bool {
	return holds(c.work(), dir, "CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg")
}

// isPackage reports whether dir is the top of a project or package.
func (c Checkout) isPackage(dir string) bool {
	return dir == "." || dir+"/" == c.prefix() || holds(c.work(), dir, manifests...)
}

// An origin is where an ignored file seems to come from.
type origin int

const (
	unknown origin = iota
	person
	tool
)

// originOf judges an ignored file.
func (c Checkout) originOf(name string, base layout) origin {
	info, err := os.Lstat(c.work().Path(name))
	if err != nil || !info.Mode().IsRegular() {
		return unknown
	}
	start := change.Version{Mode: change.Regular, Data: head(c.work().Path(name))}
	endsIn := func(extension string) bool { return strings.HasSuffix(strings.ToLower(name), extension) }
	switch {
	case slices.ContainsFunc(outputExtensions, endsIn), strings.Contains(path.Base(name), "-lock."), strings.Contains(name, ".min."),
		slices.ContainsFunc(compiledExtensions, endsIn) && c.isCompiled(name, base),
		!start.HasLines() && info.Mode()&0o100 != 0, generatedNotice().Match(start.Data):
		return tool
	case slices.ContainsFunc(sourceExtensions, endsIn) && start.HasLines():
		return person
	}
	return unknown
}

// A layout tells where the base has files.
type layout struct {
	folders map[string]bool
	stems   map[string]bool // names up to their first dot, both alone and after their folder and a slash
}

func layoutOf(names iter.Seq[string]) layout {
	l := layout{map[string]bool{".": true}, map[string]bool{}}
	for name := range names {
		l.stems[stem(name)], l.stems[path.Dir(name)+"/"+stem(name)] = true, true
		for dir := path.Dir(name); !l.folders[dir]; dir = path.Dir(dir) {
			l.folders[dir] = true
		}
	}
	return l
}

// isCompiled reports whether a file lies where a compiler would put it: beside one of its stem or, if
// that is elsewhere, in a new folder at the top of a package, such as lib/ but not src/lib/.
func (c Checkout) isCompiled(name string, base layout) bool {
	dir := path.Dir(name)
	parent := dir
	for !base.folders[parent] {
		parent = path.Dir(parent)
	}
	return base.stems[dir+"/"+stem(name)] || base.stems[stem(name)] && parent != dir && c.isPackage(parent)
}

func stem(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return stem
}

// head returns the start of a file, which is where tools sign their work.
func head(file string) []byte {
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, 256)) // What cannot be read is judged by its name.
	return data
}
