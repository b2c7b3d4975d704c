package checkout

import (
	"io"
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
	// compiledExtensions are source, unless the project has a file of the same stem.
	compiledExtensions = []string{".cjs", ".css", ".js", ".mjs", ".d.ts"}

	generatedNotice = lazy.Regexp(`(?i)\bgenerated\b.{0,40}\bby\b|do not edit|@generated|auto-?generated`)
)

// isOutputFolder judges an ignored folder of the work tree.
func (c Checkout) isOutputFolder(dir string) bool {
	name, parent := strings.ToLower(path.Base(dir)), path.Dir(dir)
	switch {
	case name[0] == '.' || name[0] == '_' || holds(c.work(), dir, "CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"):
		return true
	case !slices.Contains(outputFolders, name):
		return false
	}
	return parent == "." || parent+"/" == c.prefix() || holds(c.work(), parent, manifests...)
}

// An origin is where an ignored file seems to come from.
type origin int

const (
	unknown origin = iota
	person
	tool
)

// originOf judges an ignored file. stems holds the names of the project's files, up to their first dot.
func (c Checkout) originOf(name string, stems map[string]bool) origin {
	info, err := os.Lstat(c.work().Path(name))
	if err != nil || !info.Mode().IsRegular() {
		return unknown
	}
	start := change.Version{Mode: change.Regular, Data: head(c.work().Path(name))}
	endsIn := func(extension string) bool { return strings.HasSuffix(strings.ToLower(name), extension) }
	switch {
	case slices.ContainsFunc(outputExtensions, endsIn), strings.Contains(path.Base(name), "-lock."), strings.Contains(name, ".min."),
		slices.ContainsFunc(compiledExtensions, endsIn) && stems[stem(name)],
		!start.HasLines() && info.Mode()&0o100 != 0, generatedNotice().Match(start.Data):
		return tool
	case slices.ContainsFunc(sourceExtensions, endsIn) && start.HasLines():
		return person
	}
	return unknown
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
