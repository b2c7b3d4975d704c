package mcp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/picture"
	"squadls/tools"
)

// resultOf puts all that a model can use into a result's text and image.
func resultOf(tool string, given *sdk.CallToolResult) tools.Result {
	r := reading{tool: tool}
	for _, content := range given.Content {
		r.parts = append(r.parts, r.textOf(content))
	}
	if data := given.StructuredContent; data != nil && !r.says(data) {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false) // Redaction would not recognise a secret with an escaped & in it.
		_ = encoder.Encode(data)     // It was decoded from JSON.
		r.parts = append(r.parts, r.withoutBinary(strings.TrimSpace(text.String())))
	}
	return tools.Result{Success: !given.IsError, Text: strings.Join(r.parts, "\n"), Data: given.StructuredContent, Image: r.image}
}

// A reading is what has been made of a result's content so far.
type reading struct {
	tool  string
	parts []string
	image *picture.Image
	blobs [][]byte
}

// says reports whether the text has the data already. Servers often wrap it in an object of one field.
func (r *reading) says(data any) bool {
	forms := []any{data}
	if fields, _ := data.(map[string]any); len(fields) == 1 {
		for _, only := range fields {
			forms = append(forms, only)
		}
	}
	return slices.ContainsFunc(r.parts, func(part string) bool {
		var decoded any
		isJSON := json.Unmarshal([]byte(part), &decoded) == nil
		return slices.ContainsFunc(forms, func(form any) bool { return form == any(part) || isJSON && reflect.DeepEqual(form, decoded) })
	})
}

func (r *reading) textOf(content sdk.Content) string {
	switch content := content.(type) {
	case *sdk.TextContent:
		return content.Text
	case *sdk.ImageContent:
		return r.binary("an image", content.MIMEType, content.Data)
	case *sdk.AudioContent:
		return r.binary("audio", content.MIMEType, content.Data)
	case *sdk.ResourceLink:
		return fmt.Sprintf("[a link to the resource %s: %s]", content.Name, content.URI)
	case *sdk.EmbeddedResource:
		if resource := content.Resource; resource != nil && len(resource.Blob) > 0 {
			return r.binary("the resource "+resource.URI, resource.MIMEType, resource.Blob)
		} else if resource != nil {
			return fmt.Sprintf("[the resource %s]\n%s", resource.URI, resource.Text)
		}
	}
	return "[content that is not text, not shown]"
}

// binary keeps the first image, and describes all else.
func (r *reading) binary(what, mediaType string, data []byte) string {
	r.blobs = append(r.blobs, data)
	if r.image == nil && picture.Is(data) {
		if image, err := picture.Read("the image from "+r.tool, data); err == nil {
			r.image = &image
			return "[" + image.String() + "]"
		}
	}
	return fmt.Sprintf("[%s, not shown: %s, %d bytes]", what, mediaType, len(data))
}

// withoutBinary takes out the bytes of images and the like, which some servers repeat in their data.
func (r *reading) withoutBinary(data string) string {
	for _, blob := range r.blobs {
		if len(blob) > 0 {
			data = strings.ReplaceAll(data, `"`+base64.StdEncoding.EncodeToString(blob)+`"`, `"…"`)
		}
	}
	return data
}
