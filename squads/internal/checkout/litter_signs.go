package checkout

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/tasks"
)

// Litter is left out although git does not ignore it, so these signs have to be sure ones. Each pattern matches the end of a path.
var (
	// deliberateFolders hold odd files on purpose.
	deliberateFolders = strings.Fields(`testdata test-data test_data fixture fixtures __fixtures__ test/resources vendor third_party`)

	cacheFolders = strings.Fields(`.pnpm-store .npm .yarn/cache .yarn/unplugged .bun/install .turbo .parcel-cache .gradle .kotlin
		.m2/repository .hypothesis .nox .ccache .gocache .gomodcache .cache`)
	// builtFolders count if one of their signs is there, as a path from the folder.
	builtFolders = map[string][]string{
		"target":     {"../pom.xml", "../build.sbt"},
		"build":      {"tmp/compileJava", "tmp/jar", "classes/java", "classes/kotlin", "reports/problems", "test-results", "intermediates"},
		"CMakeFiles": {"."},
		"Testing":    {"Temporary"},
		"coverage":   {"lcov.info", "coverage-final.json"},
		"htmlcov":    {"status.json"},
		".next":      {"../package.json"},
		"obj":        {"project.assets.json"},
	}

	builtFiles = strings.Fields(`*.gcda *.gcno *.gch *.pch *.tsbuildinfo CMakeCache.txt cmake_install.cmake CTestTestfile.cmake
		.ninja_deps .ninja_log .yarn/install-state.gz`)
	leftovers = strings.Fields(`*.orig *.rej .*.sw[op] nohup.out npm-debug.log yarn-error.log pnpm-debug.log hs_err_pid*.log
		.coverage.* coverage.xml lcov.info *.gcov *.profraw *.prof *.pprof *.cpuprofile *.heapsnapshot *.hprof gmon.out perf.data
		cpu.out mem.out trace.out`)
	// embeddedObjects are compiled, but Go projects commit them.
	embeddedObjects = strings.Fields(`*.syso *_bpfe[lb].o`)

	// machineCode starts ELF and Mach-O files, core dumps included, and Java's classes.
	machineCode = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
	// compiledFiles are known by name, if they are binary: an .obj can also be a 3D model.
	compiledFiles = strings.Fields(`*.o *.obj *.a *.lib *.exe *.dll *.pdb`)
	goCoverage    = lazy.Regexp(`^mode: (set|count|atomic)\n`)
)

// folderLitter says why a new folder is a tool's, or nothing.
func (c Checkout) folderLitter(dir string) (reason string) {
	signs := builtFolders[path.Base(dir)]
	switch {
	case endsInAny(dir, cacheFolders):
		return tasks.Cache
	case slices.ContainsFunc(signs, func(sign string) bool { return holds(c.work(), ".", path.Join(dir, sign)) }), path.Ext(dir) == ".dSYM":
		return tasks.BuildOutput
	case holds(c.work(), dir, "CMakeLists.txt", "pyproject.toml", "setup.py", "requirements.txt"): // It was built among its source.
		return ""
	case holds(c.work(), dir, "CMakeCache.txt"):
		return tasks.BuildOutput
	case c.isMarkedAsOutput(dir):
		return tasks.Cache
	}
	return ""
}

// fileLitter says why a file is a tool's, or nothing.
func (c Checkout) fileLitter(name string) (reason string) {
	if info, err := os.Lstat(c.work().Path(name)); err != nil || !info.Mode().IsRegular() || endsInAny(name, embeddedObjects) {
		return ""
	}
	start := head(c.work().Path(name))
	original, isBackup := strings.CutSuffix(name, ".bak")
	switch {
	case endsInAny(name, leftovers), goCoverage().Match(start), isBackup && holds(c.work(), ".", original):
		return tasks.Leftover
	case endsInAny(name, builtFiles), bytes.HasPrefix(start, []byte("# CMAKE generated file")),
		slices.ContainsFunc(machineCode, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }),
		endsInAny(name, compiledFiles) && bytes.IndexByte(start, 0) >= 0:
		return tasks.BuildOutput
	}
	return ""
}

// endsInAny reports whether the last parts of a path match one of some patterns.
func endsInAny(name string, patterns []string) bool {
	parts := strings.Split(name, "/")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		end := parts[max(0, len(parts)-1-strings.Count(pattern, "/")):]
		matched, _ := path.Match(pattern, strings.Join(end, "/")) // The patterns are valid.
		return matched
	})
}
