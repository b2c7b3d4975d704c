package testreport

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// reportsVariable names the folder for reports, and turns the hooks on. The hook of a runner
// clears it, so that a runner that a test starts is not recorded.
const reportsVariable = "SQUADLS_TEST_REPORTS"

const reportsFolder = "reports"

// readers has a function for each extension of the files that hooks write.
var readers = map[string]func(*results, io.Reader){
	".go-test":    readGo,
	".cargo-test": readCargo,
	".events":     readEvents,
}

// A Recorder has the runners of one command write their reports, and reads them.
type Recorder struct {
	dir    folder
	output *output
	goesOn bool
}

// NewRecorder prepares dir, a new folder that the command can read, write and run programs from.
func NewRecorder(dir, workspace string) (*Recorder, error) {
	if err := errors.Join(os.MkdirAll(filepath.Join(dir, reportsFolder), 0o777), writeHooks(dir)); err != nil {
		return nil, fmt.Errorf("cannot prepare to record tests: %w", err)
	}
	own, dirErr := newFolder(dir)
	project, workspaceErr := newFolder(workspace)
	if err := errors.Join(dirErr, workspaceErr); err != nil {
		return nil, fmt.Errorf("cannot prepare to record tests: %w", err)
	}
	return &Recorder{dir: own, output: &output{found: newResults(project)}}, nil
}

// goOnFile tells hooks to hide a failure that they have recorded. They write in it when they do.
const goOnFile = "go-on"

// GoOn keeps a red test from stopping the command, so that the stages after its runner are run too.
func (r *Recorder) GoOn() error {
	r.goesOn = true
	return os.WriteFile(filepath.Join(r.dir.path, reportsFolder, goOnFile), nil, 0o600)
}

// Env adapts the command's whole environment.
func (r *Recorder) Env(env []string) []string {
	adapted := environment(env).with(reportsVariable, filepath.Join(r.dir.path, reportsFolder))
	adapted = adapted.withFirst("PYTHONPATH", filepath.Join(r.dir.path, "hooks", "python"))
	adapted = withGradleContinuing(withNodeHook(adapted, r.dir.path))
	if r.goesOn {
		adapted = adapted.with("MAVEN_OPTS", strings.TrimSpace(adapted.get("MAVEN_OPTS")+" -Dmaven.test.failure.ignore=true"))
	}
	return withWrappers(adapted, r.dir.path)
}

// Output is to be given all that the command prints.
func (r *Recorder) Output() io.Writer { return r.output }

// Report is for after the command has ended. What cannot be read is left out.
func (r *Recorder) Report() Report {
	r.output.mu.Lock()
	defer r.output.mu.Unlock()
	found, budget := r.output.found, &budget{bytes: maxBytes, files: maxFiles}
	r.output.ctest.flush(found)

	// With --quiet, a project's own script leaves no other sign that it has run.
	usesJVM := r.output.maven.hasRun || r.output.gradle.hasRun || found.workspace.has("mvnw") || found.workspace.has("gradlew")
	r.dir.walk(reportsFolder, func(root *os.Root, name string, _ fs.DirEntry) bool {
		if read := readers[filepath.Ext(name)]; read != nil {
			budget.read(root, name, func(file io.Reader) { read(found, file) })
		}
		usesJVM = usesJVM || filepath.Ext(name) == ".jvm"
		return name == reportsFolder
	})
	if usesJVM {
		readJVM(found, budget, r.dir.identity.ModTime()) // The file system's clock, which may lag ours.
	}
	report := found.report()
	marker, err := os.Lstat(filepath.Join(r.dir.path, reportsFolder, goOnFile))
	report.WentOn = r.goesOn && (err == nil && marker.Size() > 0 || found.runners["maven"] && slices.ContainsFunc(report.Tests, func(t Test) bool { return t.Status == Failed }))
	return report
}
