package testreport

import (
	"path"
	"strings"

	"squadls/internal/lazy"
)

var gradleUnbuilt = lazy.Regexp(`^Execution failed for task '\S*:compile\w*'`)

// withGradleContinuing has Gradle, also under ./gradlew, go on with the tasks that do not depend on one that fails.
func withGradleContinuing(env environment) environment {
	return env.with("GRADLE_OPTS", strings.TrimSpace("-Dorg.gradle.continue=true "+env.get("GRADLE_OPTS")))
}

// gradleOutput reads what Gradle's reports leave out: that the tests' process ended early.
type gradleOutput struct {
	hasRun     bool
	failedTask string
}

func (g *gradleOutput) readLine(found *results, line string) {
	g.hasRun = g.hasRun || strings.HasPrefix(line, "> Task :") || strings.HasPrefix(line, "BUILD ")
	if isGradleUnbuilt(line) {
		found.runners["gradle"] = true
	}
	if task, ok := strings.CutPrefix(line, "Execution failed for task '"); ok {
		g.failedTask, _, _ = strings.Cut(task, "'")
	} else if strings.HasPrefix(line, "> Process 'Gradle Test Executor") || strings.HasPrefix(line, "> Test process encountered") {
		found.runners["gradle"] = true
		found.add(Test{Suite: g.failedTask, Name: OutsideTests, Status: Failed, Output: line})
	}
}

func isGradleUnbuilt(line string) bool {
	return strings.HasPrefix(line, "Execution ") && gradleUnbuilt().MatchString(line)
}

// gradleModule returns the folder of the project that a report is from, if Gradle wrote it.
func gradleModule(report string) (module string, ok bool) {
	results := path.Dir(path.Dir(report))
	return path.Dir(path.Dir(results)), path.Base(results) == "test-results"
}
