package testreport

import (
	"encoding/xml"
	"io"
	"iter"
	"slices"
)

// maxXML is lower than maxBytes, since the decoder holds each text whole.
const maxXML = 64 << 20

// A junitCase is a testcase element of a JUnit report.
type junitCase struct {
	class, name string
	status      Status
	output      excerpt
}

// junitCases yields the cases of a report, up to where it is broken. It builds no tree, so nesting costs no memory.
func junitCases(file io.Reader) iter.Seq[junitCase] {
	return func(yield func(junitCase) bool) {
		decoder := xml.NewDecoder(io.LimitReader(file, maxXML))
		decoder.Strict = false
		var current junitCase
		for inFailure := false; ; {
			token, err := decoder.RawToken()
			if err != nil {
				return
			}
			switch token := token.(type) {
			case xml.StartElement:
				switch token.Name.Local {
				case "testcase":
					current = junitCase{class: attribute(token, "classname"), name: attribute(token, "name"), status: Passed}
				case "failure", "error":
					current.status, inFailure = Failed, true
				case "skipped":
					if current.status != Failed {
						current.status = Skipped
					}
				}
			case xml.CharData:
				if inFailure {
					current.output.add(string(token))
				}
			case xml.EndElement:
				if inFailure = false; token.Name.Local == "testcase" && !yield(current) {
					return
				}
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return element.Attr[i].Value
	}
	return ""
}
