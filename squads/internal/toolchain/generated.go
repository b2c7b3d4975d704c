package toolchain

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

var (
	sourceExtensions = strings.Fields(`.go .rs .py .pyi .js .mjs .cjs .jsx .ts .mts .cts .tsx .java .kt .c .cc .cpp .h .hpp`)
	generatedName    = lazy.Regexp(`^_version\.pyi?$|_pb2(?:_grpc)?\.pyi?$|\.pb(?:\.gw)?\.(?:go|cc|h)$|_pb\.(?:js|ts|d\.ts)$|^zz_generated|^next-env\.d\.ts$`)
	generatedSuffix  = lazy.Regexp(`[._](?:gen|generated)\.\w+$`)
	generatedNotice  = lazy.Regexp(`(?im)^\s*(?://|#|/?\*|""").*(?:@generated|\b(?:code|file|automatically|auto)[ -]?(?:is |was )?generated\b|\bgenerated (?:by|from|with|automatically)\b)|^\W*auto[ -]?generated\b`)
	// privateName matches files that may hold the user's secrets, even if a tool wrote them.
	privateName = lazy.Regexp(`(?i)secret|credential|passw|settings|config|exports|(?:^|[._-])(?:local|env|environment|keys?)[._-]`)
	// generatorFolders are where generators usually write. Each file in them must still show that it is generated.
	generatorFolders = strings.Fields(`gen generated _generated pb proto protos mocks`)
)

// generated returns the ignored sources that a tool wrote. Other ignored files may be secrets.
func (s *survey) generated() (found []string) {
	budget := 2000 // of files to look into
	isGenerated := func(name string) bool {
		base := path.Base(name)
		switch {
		case base[0] == '.', !slices.Contains(sourceExtensions, path.Ext(base)):
			return false
		case generatedName().MatchString(base):
			return true
		case privateName().MatchString(base):
			return false
		case generatedSuffix().MatchString(base):
			return true
		}
		budget--
		return budget > 0 && generatedNotice().MatchString(head(filepath.Join(s.Top, name)))
	}
	for _, name := range s.Ignored {
		switch base := path.Base(name); {
		case !strings.HasSuffix(name, "/"):
			if isGenerated(name) {
				found = append(found, name)
			}
		case base == "__generated__", strings.HasSuffix(base, ".egg-info"):
			found = append(found, name)
		case slices.Contains(generatorFolders, base):
			_ = fs.WalkDir(os.DirFS(s.Top), path.Clean(name), func(name string, entry fs.DirEntry, err error) error {
				if budget--; budget <= 0 {
					return fs.SkipAll
				}
				if err == nil && entry.Type().IsRegular() && (entry.Name() == "__init__.py" || isGenerated(name)) {
					found = append(found, name)
				}
				return nil
			})
		}
	}
	return found
}

// head returns the start of a regular file.
func head(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 1024))
	return strings.TrimPrefix(string(data), "\ufeff")
}
