package builtin

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/process"
)

// maxOutputBytes is how much is shown of one output of a cell.
const maxOutputBytes = 2000

func isNotebook(p place) bool { return strings.EqualFold(path.Ext(p.name), ".ipynb") }

// A notebook is a Jupyter file of format 4.
type notebook struct {
	Cells []struct {
		Type    string       `json:"cell_type"`
		Source  multiline    `json:"source"`
		Outputs []cellOutput `json:"outputs"`
	} `json:"cells"`
}

type cellOutput struct {
	Text  multiline                  `json:"text"`
	Data  map[string]json.RawMessage `json:"data"` // by media type
	Error string                     `json:"ename"`
	Value string                     `json:"evalue"`
}

// A multiline is a text that is stored as a string, or as a list of its lines.
type multiline string

func (m *multiline) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(m))
	}
	*m = multiline(strings.Join(lines, ""))
	return nil
}

func parseNotebook(content string) (n notebook, ok bool) {
	err := json.Unmarshal([]byte(strings.TrimPrefix(content, bom)), &n)
	return n, err == nil && len(n.Cells) > 0
}

// notebookText returns a file's cells. One that is broken or too large is left to be read as it is.
func notebookText(file io.ReaderAt) (text string, ok bool) {
	content, _ := io.ReadAll(io.NewSectionReader(file, 0, maxFileBytes)) // A read error comes up again on reading.
	n, ok := parseNotebook(string(content))
	return n.String(), ok
}

func (n notebook) String() string {
	var text strings.Builder
	text.WriteString("[a notebook, shown as cells; file_edit changes the text of one]\n")
	for i, cell := range n.Cells {
		fmt.Fprintf(&text, "\n[cell %d: %s]\n%s\n", i+1, cell.Type, withoutPictures(strings.TrimSuffix(string(cell.Source), "\n")))
		for _, output := range cell.Outputs {
			fmt.Fprintf(&text, "[output]\n%s\n", output)
		}
	}
	return text.String()
}

// pastedPicture is how Colab stores an image in a cell's text.
var pastedPicture = lazy.Regexp(`(data:[\w.+-]+/[\w.+-]+;base64,)[A-Za-z0-9+/=]{100,}`)

const unshownBytes = "[not shown]"

func withoutPictures(text string) string {
	return pastedPicture().ReplaceAllString(text, "${1}"+unshownBytes)
}

func (o cellOutput) String() string {
	text := o.Text
	if o.Error != "" {
		text = multiline(o.Error + ": " + o.Value)
	}
	var unshown []string
	for _, mediaType := range slices.Sorted(maps.Keys(o.Data)) {
		if mediaType != "text/plain" || json.Unmarshal(o.Data[mediaType], &text) != nil {
			unshown = append(unshown, mediaType)
		}
	}
	shown := strings.TrimRight(string(process.Plain([]byte(text))), "\n")
	if len(shown) > maxOutputBytes {
		shown = clip(shown, 0, maxOutputBytes) + "\n[the rest of this output is not shown]"
	}
	if unshown != nil {
		shown = strings.TrimLeft(shown+"\n[not shown: "+strings.Join(unshown, ", ")+"]", "\n")
	}
	return shown
}
