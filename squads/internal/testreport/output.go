package testreport

import (
	"bytes"
	"strings"
	"sync"
)

// An output reads what the command prints, for the tools that a project starts by their
// own path, where no wrapper can be: ./mvnw, ./gradlew, and CTest under make.
type output struct {
	mu    sync.Mutex
	found *results
	line  []byte
	// errors has the lines in which compilers have complained.
	errors excerpt

	ctest  ctestOutput
	maven  mavenOutput
	gradle gradleOutput
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for part := range bytes.Lines(data) {
		o.line = append(o.line, part[:min(len(part), maxLine-len(o.line))]...)
		if part[len(part)-1] == '\n' {
			o.readLine(withoutColor(string(bytes.TrimRight(o.line, "\r\n"))))
			o.line = o.line[:0]
		}
	}
	return len(data), nil
}

func (o *output) readLine(line string) {
	if strings.Contains(line, "error: ") || strings.HasPrefix(line, "[ERROR] ") || strings.HasPrefix(line, "e: ") {
		o.errors.add(line + "\n")
	}
	if o.ctest.readLine(o.found, line) {
		return
	}
	o.maven.readLine(o.found, line)
	o.gradle.readLine(o.found, line)
	if isMavenUnbuilt(line) || isGradleUnbuilt(line) || isCMakeUnbuilt(line) {
		o.found.addUnbuilt(Unbuilt{Output: o.errors.String() + "\n" + line})
	}
}
