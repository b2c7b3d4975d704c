package mcp

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestSchemasOfOtherDialects(t *testing.T) {
	r, done := newRig(t), &sdk.TextContent{Text: "done"}
	r.add("t", `{"type": "object", "required": null, "properties": {
		"pattern": {"anyOf": [{"type": "string", "pattern": "^(?!\\.)\\w+$"}]},
		"ref": {"oneOf": [{"type": "string", "pattern": "^#"}, {"type": "string", "pattern": "^(?!#)"}]},
		"name": {"not": {"pattern": "^(?=_)"}, "if": {"pattern": "^(?=x)"}, "then": {"minLength": 9}},
		"code": {"type": "string", "pattern": "^[a-z]+$", "required": true},
		"size": {"type": "number", "minimum": 0, "exclusiveMinimum": true, "maximum": 9, "exclusiveMaximum": false},
		"tags": {"type": "object", "patternProperties": {"^(?=x)": {}}, "additionalProperties": false}}}`, done)
	if offer := r.connect(r.url, "TOKEN"); len(offer.Problems) > 0 {
		t.Fatal(offer.Problems)
	}
	r.check("s__t", `{"pattern": "a", "code": "a", "size": 9, "tags": {"x": 1}}`, "done")
	r.check("s__t", `{"ref": "#1", "name": "a"}`, "done")
	r.check("s__t", `{"ref": 1}`, "invalid arguments")
	r.check("s__t", `{"code": "A"}`, "invalid arguments")
	r.check("s__t", `{"size": 0}`, "invalid arguments")
	r.check("s__t", `{"pattern": 1}`, `Must match /^(?!\\.)`)
}

func TestStructuredResultsAreToldOnce(t *testing.T) {
	for _, c := range []struct {
		text string
		data map[string]any
		want string
	}{
		{"Found it.", map[string]any{"id": 7.0}, "Found it.\n{\"id\":7}"},
		{`{ "id": 7 }`, map[string]any{"id": 7.0}, `{ "id": 7 }`},
		{"Found it.", map[string]any{"key": "a&b<c"}, "Found it.\n{\"key\":\"a&b<c\"}"},
		{"words", map[string]any{"result": "words"}, "words"},
		{"[1]", map[string]any{"result": []any{1.0}}, "[1]"},
	} {
		if got := resultOf("t", &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: c.text}}, StructuredContent: c.data}); got.Text != c.want {
			t.Errorf("got %q, want %q", got.Text, c.want)
		}
	}
}

func TestTheFirstImageIsShown(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 3, 2))); err != nil {
		t.Fatal(err)
	}
	shot := &sdk.ImageContent{MIMEType: "image/png", Data: file.Bytes()}
	got := resultOf("t", &sdk.CallToolResult{Content: []sdk.Content{shot, shot}, StructuredContent: map[string]any{"data": shot.Data}})
	if got.Image == nil || got.Image.Width != 3 || strings.Count(got.Text, "not shown") != 1 || !strings.HasSuffix(got.Text, `{"data":"…"}`) {
		t.Errorf("got %+v", got)
	}
}

func TestAServerWithOnlyResources(t *testing.T) {
	r := newRig(t)
	r.server.AddResource(&sdk.Resource{URI: "doc://refunds", Name: "Refunds"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "Ten days."}}}, nil
	})
	r.connect(r.url, "TOKEN")
	r.check("s__read_resource", "", "doc://refunds (Refunds)")
	r.check("s__read_resource", `{"uri": "doc://refunds"}`, "Ten days.")
	r.check("s__read_resource", `{"uri": "doc://other"}`, "not found")
}
