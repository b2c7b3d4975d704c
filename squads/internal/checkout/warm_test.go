package checkout

import (
	"testing"
	"time"
)

// CMake prefers an option's cached value to its default, so the cache must not outlive a change of that.
func TestANewDefaultOfACMakeOptionIsSeen(t *testing.T) {
	const (
		turnOn = `echo 'option(FAST "" ON)' >`
		cached = "CMakeCache.txt CMakeFiles/a.o CMakeFiles/cmake.check_cache"
		anew   = "CMakeFiles/a.o CMakeFiles/cmake.check_cache"
	)
	for _, test := range []struct{ name, byUser, byTask, want string }{
		{name: "a source", byTask: "echo two >a.c", want: cached},
		{name: "by the task", byTask: turnOn + "CMakeLists.txt", want: anew},
		{name: "by the user", byUser: turnOn + "CMakeLists.txt", want: anew},
		{name: "in a module", byTask: turnOn + "options.cmake", want: anew},
	} {
		project, dir := newProject(t, "echo out >.gitignore; repo CMakeLists.txt options.cmake a.c"), t.TempDir()
		recipe := Recipe{Build: "cmake"}
		take := func() Checkout {
			c := mustCreate(t, dir, Source{Workspace: project})
			_, err := c.Provide(t.Context(), recipe, c.Base)
			must(t, err)
			return c
		}
		c := take()
		must(t, c.BeginBuild(t.Context(), recipe, c.Base))
		sh(t, c.Dir, "mkdir out; cd out; put "+cached)
		must(t, c.EndBuild(t.Context(), recipe, c.Base, time.Hour))

		sh(t, project, test.byUser)
		c = take()
		sh(t, c.Dir, test.byTask)
		must(t, c.OutdateOutput(t.Context(), snapshot(t, c)))
		equal(t, test.name, listing(t, c.work().Path("out")), test.want)
	}
}
