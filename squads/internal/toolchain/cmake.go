package toolchain

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

type cmake struct{ asIs }

// cmakeOutput is not the user's build folder, which is full of their paths.
const cmakeOutput = ".squadls-build"

var (
	cmakeProject = lazy.Regexp(`(?im)^\s*project\s*\(`)
	cmakeTests   = lazy.Regexp(`(?im)^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\s*\))`)
	cmakeOption  = lazy.Regexp(`(?im)^\s*option\s*\(\s*(\w+)\s+"[^"]*"\s*([^\s)]*)`)
	cmakeCached  = lazy.Regexp(`(?m)^(\w+):(?:BOOL|STRING)=(\w+)$`)
	testsOption  = lazy.Regexp(`(?i)^(?:[a-z0-9]+_)?(?:(?:BUILD|ENABLE|WITH)_)?(?:UNIT_?)?TEST(?:S|ING)?$`)
	cmakeFolder  = lazy.Regexp(`(?im)^\s*add_subdirectory\s*\(\s*"?(?:\$\{\w+_(?:SOURCE|LIST)_DIR\}/)?([^\s"$)]+)`)
)

func (cmake) layout() layout {
	return layout{manifests: []string{"CMakeLists.txt"}, lockfiles: []string{"CMakePresets.json"}}
}

func (c cmake) detect(f folder) (p part) {
	if !c.declaresTests(f) {
		return p
	}
	p.program = "cmake"
	p.because("CMake: %s declares tests", f.join("CMakeLists.txt"))
	output, configure, test := cmakeOutput, "cmake -S . -B "+cmakeOutput, "ctest --test-dir "+cmakeOutput
	if preset, dir := c.testPreset(f); dir != "" {
		p.because("CMake: the test preset %s", preset.Name)
		output, configure, test = dir, "cmake "+quote("--preset="+preset.ConfigurePreset), "ctest "+quote("--preset="+preset.Name)
	} else {
		configure += c.options(&p, f)
	}
	p.Build, p.Compiles = chain(configure, "cmake --build "+quote(output)), true
	if f.ignored(output) == "" {
		p.Build = chain("mkdir -p "+quote(output), "echo '*' >"+quote(output+"/.gitignore"), p.Build)
	}
	p.Check = chain(p.Build, test+" --output-on-failure --no-tests=error")
	for _, level := range f.projects("CMakeLists.txt") {
		for _, match := range cmakeFolder().FindAllStringSubmatch(level.read("CMakeLists.txt"), -1) {
			p.follow(f.survey, level.abs("CMakeLists.txt"), match[1], "CMakeLists.txt")
		}
	}
	return p
}

// declaresTests looks only at the top file, since ctest finds no test that is enabled further down.
func (cmake) declaresTests(f folder) bool {
	if !f.has("CMakeLists.txt") {
		return false
	}
	text := f.read("CMakeLists.txt")
	return cmakeProject().MatchString(text) && cmakeTests().MatchString(text)
}

// options returns arguments for the project's options that the user has changed, and for any that its tests need.
func (c cmake) options(p *part, f folder) (args string) {
	cached := map[string]string{}
	if cache := c.usersCache(f); cache != "" {
		p.because("CMake: options as in %s", cache)
		for _, match := range cmakeCached().FindAllStringSubmatch(read(f.Top, cache), -1) {
			cached[match[1]] = match[2]
		}
	}
	if kind := cached["CMAKE_BUILD_TYPE"]; kind != "" {
		args += " -DCMAKE_BUILD_TYPE=" + kind
	}
	isOn := func(value string) bool {
		return slices.Contains([]string{"ON", "TRUE", "YES", "Y", "1"}, strings.ToUpper(value))
	}
	for _, match := range cmakeOption().FindAllStringSubmatch(f.read("CMakeLists.txt"), -1) {
		name, byDefault := match[1], match[2]
		wanted := cached[name]
		if testsOption().MatchString(name) {
			wanted = "ON"
		}
		if wanted != "" && (isOn(wanted) != isOn(byDefault) || strings.Contains(byDefault, "$")) {
			args += " -D" + name + "=" + wanted
		}
	}
	return args
}

// usersCache returns the path from Top of a CMakeCache.txt in one of the folder's ignored ones, if there is any.
func (cmake) usersCache(f folder) string {
	for _, name := range f.within(f.Ignored) {
		if strings.HasSuffix(name, "/") && path.Dir(path.Clean(name)) == f.name && paths.Exists(f.Top, name, "CMakeCache.txt") {
			return name + "CMakeCache.txt"
		}
	}
	return ""
}

type cmakePreset struct {
	Name, ConfigurePreset, BinaryDir string
	Hidden                           bool
	Inherits                         any // a name, or a list of them
}

// testPreset returns the one that the user has built, or else the project's default, with its build folder.
func (c cmake) testPreset(f folder) (chosen cmakePreset, output string) {
	var file struct{ ConfigurePresets, TestPresets []cmakePreset }
	_ = json.Unmarshal([]byte(f.read("CMakePresets.json")), &file) // Without presets, the plain commands may do.
	for _, test := range file.TestPresets {
		test.ConfigurePreset = c.inherited(file.TestPresets, test.Name, func(p cmakePreset) string { return p.ConfigurePreset })
		dir := c.inherited(file.ConfigurePresets, test.ConfigurePreset, func(p cmakePreset) string { return p.BinaryDir })
		dir = path.Clean(strings.NewReplacer("${sourceDir}", ".", "${presetName}", test.ConfigurePreset).Replace(dir))
		switch {
		case test.Hidden, !filepath.IsLocal(dir), strings.Contains(dir, "$"), len(f.at(f.join(dir)).files()) > 0:
		case paths.Exists(f.abs(dir), "CMakeCache.txt"):
			return test, "./" + dir
		case test.Name == "default", len(file.TestPresets) == 1:
			chosen, output = test, "./"+dir
		}
	}
	return chosen, output
}

// inherited returns a field of a preset, or of the first that it inherits it from.
func (cmake) inherited(presets []cmakePreset, name string, field func(cmakePreset) string) string {
	seen := map[string]bool{}
	var find func(name any) string
	find = func(name any) (value string) {
		if names, ok := name.([]any); ok {
			for _, name := range names {
				value = cmp.Or(value, find(name))
			}
			return value
		}
		i := slices.IndexFunc(presets, func(p cmakePreset) bool { return p.Name == name })
		if i < 0 || seen[presets[i].Name] {
			return ""
		}
		seen[presets[i].Name] = true
		return cmp.Or(field(presets[i]), find(presets[i].Inherits))
	}
	return find(name)
}

func (cmake) adapt(_ Copy, env *environment) {
	const name = "CMAKE_BUILD_PARALLEL_LEVEL" // With --parallel instead, make would start any number of jobs.
	env.set(name, cmp.Or(env.get(name), strconv.Itoa(runtime.GOMAXPROCS(0))))
}
