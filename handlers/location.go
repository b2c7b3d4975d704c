package handlers

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/internal/assist"
)

// A reader turns places in any files into locations, and reads each file once.
type reader struct {
	view
	known map[string]*file
}

func (v view) reader() reader { return reader{v, map[string]*file{}} }

// locate gives the top of the file if that cannot be read.
func (r reader) locate(place assist.Place) protocol.Location {
	location := protocol.Location{URI: r.uriOf(place.File)}
	if place.Span == (assist.Span{}) {
		return location
	}
	f, known := r.known[place.File]
	if !known {
		f, _ = r.read(location.URI)
		r.known[place.File] = f
	}
	if f != nil && place.Span.End <= len(f.text.String()) {
		location.Range = f.rangeOf(place.Span)
	}
	return location
}

// uriOf prefers the name that the editor has the file open under.
func (r reader) uriOf(path string) uri.URI {
	if open := r.fileAt(path); open != nil {
		return open.uri
	}
	return uri.File(path)
}
