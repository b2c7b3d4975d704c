package testreport

import (
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"squadls/internal/lazy"
)

// objectHash matches the end of what Java prints for an object, which may be in the name of a test with parameters.
var objectHash = lazy.Regexp(`@[0-9a-f]{5,8}\b`)

// readJVM reads the reports that Maven and Gradle have written in the workspace since a time.
func readJVM(found *results, budget *budget, since time.Time) {
	found.workspace.walk(".", func(root *os.Root, name string, entry fs.DirEntry) bool {
		if entry.IsDir() {
			return mayHoldReports(name)
		}
		runner := "maven"
		module, ok := mavenModule(name)
		if !ok {
			runner = "gradle"
			module, ok = gradleModule(name)
		}
		if ok && strings.HasPrefix(entry.Name(), "TEST-") && path.Ext(name) == ".xml" && isWrittenSince(entry, since) {
			found.runners[runner] = true
			budget.read(root, name, func(file io.Reader) { readClasses(found, root, module, file) })
		}
		return false
	})
}

// mayHoldReports leaves out what is large, and where tests keep or copy projects of their own.
func mayHoldReports(dir string) bool {
	name := path.Base(dir)
	if path.Base(path.Dir(dir)) == "target" {
		return strings.HasSuffix(name, "-reports")
	}
	isOutput := path.Base(path.Dir(dir)) == "build" && slices.Contains([]string{"classes", "resources", "tmp"}, name)
	isSource := path.Base(path.Dir(dir)) == "src" && slices.Contains([]string{"main", "test", "it"}, name)
	return dir == "." || len(dir) < maxPath && !isOutput && !isSource && name != "node_modules" && name[0] != '.'
}

func isWrittenSince(entry fs.DirEntry, since time.Time) bool {
	info, err := entry.Info()
	return err == nil && info.Mode().IsRegular() && info.ModTime().After(since) && info.ModTime().Before(time.Now().Add(time.Minute))
}

func readClasses(found *results, root *os.Root, module string, file io.Reader) {
	var class, source string
	for each := range junitCases(file) {
		if source == "" || each.class != class {
			class, source = each.class, sourceOf(root, module, each.class)
		}
		test := Test{Suite: class, Name: OutsideTests, Status: each.status, Path: source, Output: each.output.String()}
		if module != "." {
			test.Suite = module + ":" + class
		}
		if each.name != "" {
			name := objectHash().ReplaceAllString(strings.TrimSuffix(each.name, "()"), "")
			test.Name = class[strings.LastIndex(class, ".")+1:] + "." + name
		}
		found.add(test)
	}
}

// sourceOf returns the file of a class if it is in the usual place, and else its module.
func sourceOf(root *os.Root, module, class string) string {
	outer, _, _ := strings.Cut(class, "$")
	for _, language := range [][2]string{{"java", ".java"}, {"kotlin", ".kt"}, {"groovy", ".groovy"}, {"scala", ".scala"}} {
		name := path.Join(module, "src/test", language[0], strings.ReplaceAll(outer, ".", "/")+language[1])
		if _, err := root.Lstat(name); err == nil {
			return name
		}
	}
	return module
}
