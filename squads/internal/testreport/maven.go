package testreport

import (
	"path"
	"strings"

	"squadls/internal/lazy"
)

var (
	mavenUnbuilt = lazy.Regexp(`^\[ERROR\] Failed to execute goal \S+:(?:compile|testCompile|test-compile) `)
	mavenClass   = lazy.Regexp(`^\[ERROR\] ([\w.$]+)$`)
)

// mavenOutput reads what Surefire's reports leave out: the classes that were running when its process ended.
type mavenOutput struct{ hasRun, isListingCrashes bool }

func (m *mavenOutput) readLine(found *results, line string) {
	m.hasRun = m.hasRun || strings.HasSuffix(line, "[INFO] Scanning for projects...")
	if strings.HasSuffix(line, " T E S T S") || isMavenUnbuilt(line) {
		found.runners["maven"] = true
	}
	if m.isListingCrashes && mavenClass().MatchString(line) {
		class := strings.TrimPrefix(line, "[ERROR] ")
		found.add(Test{Suite: class, Name: OutsideTests, Status: Failed, Output: "The process ended while this class was running."})
		return
	}
	m.isListingCrashes = line == "[ERROR] Crashed tests:"
}

func isMavenUnbuilt(line string) bool {
	return strings.HasPrefix(line, "[ERROR] ") && mavenUnbuilt().MatchString(line)
}

// mavenModule returns the folder of the module that a report is from, if Surefire or Failsafe wrote it.
func mavenModule(report string) (module string, ok bool) {
	dir := path.Dir(report)
	return path.Dir(path.Dir(dir)), path.Base(dir) == "surefire-reports" || path.Base(dir) == "failsafe-reports"
}
