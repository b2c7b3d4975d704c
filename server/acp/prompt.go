package acp

import (
	"encoding/base64"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/internal/lazy"
	"squadls/squads/tasks"
)

// A message is a prompt as a task takes it.
type message struct {
	text        string
	attachments []tasks.Attachment
}

func readPrompt(blocks []sdk.ContentBlock) (m message, err error) {
	for _, block := range blocks {
		switch {
		case block.Text != nil:
			m.text += block.Text.Text
		case block.Image != nil:
			err = m.addEncoded(tasks.Attachment{Name: "pasted image"}, block.Image.Data)
		case block.ResourceLink != nil:
			m.addLink(block.ResourceLink.Uri)
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			blob := block.Resource.Resource.BlobResourceContents
			err = m.addEncoded(m.mention(blob.Uri), blob.Blob)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			m.addText(*block.Resource.Resource.TextResourceContents)
		default:
			err = fault.Invalid.Errorf("the squad takes text, files and images, and no sound; nothing was sent")
		}
		if err != nil {
			return m, err
		}
	}
	m.text = strings.TrimSpace(m.text)
	return m, nil
}

// lineRange is how clients write a selection in the fragment of a URI: L10:20, L10-20 or L10-L20.
var lineRange = lazy.Regexp(`^L(\d{1,9})(?:[:-]L?(\d{1,9}))?$`)

// mention names a resource where it stands in the sentence, and returns what is known of it from its address.
func (m *message) mention(address string) tasks.Attachment {
	a := tasks.Attachment{Name: address}
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
		a = tasks.Attachment{Name: path.Base(parsed.Path), Path: fileuri.PathOf(parsed)}
		if match := lineRange().FindStringSubmatch(parsed.Fragment); match != nil {
			a.Line, _ = strconv.Atoi(match[1]) // The pattern admits only small numbers.
			a.EndLine, _ = strconv.Atoi(match[2])
			a.EndLine = max(a.EndLine, a.Line)
		}
	}
	m.text += " " + a.Name + " "
	return a
}

// addLink attaches a file. Agents can look at a folder or a web page themselves.
func (m *message) addLink(address string) {
	a := m.mention(address)
	if info, err := os.Stat(a.Path); a.Path != "" && (err != nil || !info.IsDir()) {
		m.attachments = append(m.attachments, a)
	}
}

// addText attaches a text, which need not be the file's: Zed sends the outline of a large one.
func (m *message) addText(resource sdk.TextResourceContents) {
	a := m.mention(resource.Uri)
	a.Content = []byte(resource.Text)
	m.attachments = append(m.attachments, a)
}

func (m *message) addEncoded(a tasks.Attachment, encoded string) (err error) {
	if a.Content, err = base64.StdEncoding.DecodeString(encoded); err != nil {
		return fault.Invalid.Errorf("%s is not in base64 (%w); nothing was sent", a.Name, err)
	}
	m.attachments = append(m.attachments, a)
	return nil
}

// paths returns those of the files that it names.
func (m message) paths() (files []string) {
	for _, a := range m.attachments {
		if a.Path != "" {
			files = append(files, a.Path)
		}
	}
	return files
}
