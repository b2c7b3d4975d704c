package agent

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

// A fileKind says how much a file needs a reviewer's eyes. The first needs them most.
type fileKind int

const (
	source  fileKind = iota // tests included
	support                 // docs, config and data
	lockfile
	generated
	vendored
	minified
)

// isBulk reports whether a tool wrote the file, or somebody outside the project.
func (k fileKind) isBulk() bool { return k >= lockfile }

var bulkNames = map[fileKind]string{lockfile: "lockfile", generated: "generated", vendored: "vendored", minified: "minified"}

var (
	supportExtensions = strings.Fields(`.adoc .cfg .conf .csv .golden .ini .ipynb .json .jsonl .log .md .mdx .po .properties .rst .snap
		.svg .toml .tsv .txt .xml .yaml .yml`)
	lockfileEndings  = strings.Fields(`.lock .lockfile .lock.json .lock.hcl -lock.json -lock.yaml /go.sum /go.work.sum /npm-shrinkwrap.json /package.resolved`)
	generatedEndings = strings.Fields(`.pb.go .pb.cc .pb.h _pb2.py _pb2.pyi _pb2_grpc.py .g.dart .designer.cs`)
	minifiedEndings  = strings.Fields(`.min.js .min.mjs .min.css .js.map .css.map`)
	vendorFolders    = strings.Fields(`/vendor/ /third_party/ /node_modules/ /.yarn/`)

	generatedMark = lazy.Regexp(`(?im)^\W+(.*generated.*do not edit|@generated|auto-?generated)`)
)

func kindOf(f ChangedFile) fileKind {
	const markBytes, longLineBytes = 1024, 2000
	name := "/" + strings.ToLower(f.Path)
	endsIn := func(ending string) bool { return strings.HasSuffix(name, ending) }
	switch {
	case slices.ContainsFunc(vendorFolders, func(folder string) bool { return strings.Contains(name, folder) }):
		return vendored
	case slices.ContainsFunc(lockfileEndings, endsIn):
		return lockfile
	case slices.ContainsFunc(minifiedEndings, endsIn), !f.Binary && len(f.Content) > longLineBytes*(1+bytes.Count(f.Content, []byte("\n"))):
		return minified
	case slices.ContainsFunc(generatedEndings, endsIn), generatedMark().Match(f.Content[:min(len(f.Content), markBytes)]):
		return generated
	case slices.Contains(supportExtensions, path.Ext(name)) && !endsIn("/cmakelists.txt"):
		return support
	}
	return source
}
