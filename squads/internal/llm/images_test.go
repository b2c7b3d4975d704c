package llm

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"squadls/internal/picture"
)

var (
	shot = []picture.Image{{Name: "shot.png", Type: "image/png", Width: 4, Height: 3, Sum: "1", Data: []byte("shot")}}
	logo = []picture.Image{{Name: "logo.jpg", Type: "image/jpeg", Width: 2, Height: 1, Sum: "2", Data: []byte("logo")}}
)

// showing has an image from the user, and one from the first of two calls.
func showing(t *testing.T, api, ref string, answers ...answer) *provider {
	p := play(t, api, ref, answers...)
	p.request.Messages[1].Images = shot
	p.request.Messages = append(p.request.Messages,
		Message{Role: Assistant, Calls: []ToolCall{{ID: "c1", Name: "a"}, {ID: "c2", Name: "a"}}},
		Message{Role: Tool, CallID: "c1", Text: "one", Images: logo},
		Message{Role: Tool, CallID: "c2", Text: "two"})
	return p
}

func TestImagesInTheChatAPI(t *testing.T) {
	for _, ref := range []string{"ollama/gemma3", "gemini/gemini-3-pro", "openrouter/anthropic/claude-5"} {
		showing(t, apiOpenAI, ref, done[apiOpenAI]).sends(
			`{"content":[{"text":"The image shot.png (4x3 pixels):","type":"text"},{"image_url":{"url":"data:image/png;base64,c2hvdA=="},"type":"image_url"},{`, `"text":"Go.","type":"text"}],"role":"user"}`,
			`{"content":"one","role":"tool","tool_call_id":"c1"},{"content":`, `"two"`,
			`"tool_call_id":"c2"},{"content":[{"text":"The image logo.jpg (2x1 pixels):","type":"text"},{"image_url":{"url":"data:image/jpeg;base64,bG9nbw=="},"type":"image_url"}],"role":"user"}]`)
	}
}

func TestImagesInTheResponsesAPI(t *testing.T) {
	showing(t, apiResponses, "openai/gpt-5", done[apiResponses]).sends(
		`"type":"input_text"},{"detail":"auto","image_url":"data:image/png;base64,c2hvdA==","type":"input_image"},{"text":"Go.","type":"input_text"}],"role":"user"`,
		`{"call_id":"c1","output":[`, `{"detail":"auto","image_url":"data:image/jpeg;base64,bG9nbw==","type":"input_image"},{"text":"one","type":"input_text"}],"type":"function_call_output"}`,
		`{"call_id":"c2","output":"two"`)
}

func TestImagesInAnthropicsAPI(t *testing.T) {
	showing(t, apiAnthropic, "anthropic/claude-5", done[apiAnthropic]).sends(
		`"type":"text"},{"source":{"data":"c2hvdA==","media_type":"image/png","type":"base64"},"type":"image"},{`, `"text":"Go."`,
		`{"content":[{"text":"one","type":"text"},{"source":{"data":"bG9nbw==","media_type":"image/jpeg","type":"base64"},"type":"image"}],"is_error":false,"tool_use_id":"c1"`)
}

func TestAnImageThatIsDroppedLeavesTheCache(t *testing.T) {
	p := showing(t, apiResponses, "openai/gpt-5", done[apiResponses])
	p.request.Cache = new(Cache)
	p.sends("bG9nbw==")
	p.request.Messages[3].Images = nil
	p.sends("!bG9nbw==")
}

func TestAnImageCountsByItsPixels(t *testing.T) {
	if got := Tokens(Message{Images: []picture.Image{{Width: 1000, Height: 750, Data: make([]byte, 1<<20)}}}); got != 1001 {
		t.Errorf("got %d tokens", got)
	}
}

func TestRefusalsOfImages(t *testing.T) {
	for words, status := range map[string]int{
		"Invalid content type. image_url is only supported by certain models.":                           400,
		"this model does not support image input":                                                        400,
		"this model is missing data required for image input":                                            500,
		"image input is not supported - hint: if this is unexpected, you may need to provide the mmproj": 500,
		"No endpoints found that support image input":                                                    404,
		"qwen3 is not a multimodal model":                                                                400,
		"messages[1]: unknown variant `image_url`, expected `text`":                                      400,
		"Unsupported content part type for text-only server: image_url":                                  400,
	} {
		err := showing(t, apiOpenAI, "local/m", answer{status, refused(words).body}).fails("local/m cannot see images (its server says: "+words, 1)
		if !errors.Is(err, ErrBlind) {
			t.Errorf("%v is not ErrBlind", err)
		}
	}
	_ = play(t, apiOpenAI, "local/m", refused("this model does not support image input")).fails("refused the request", 1)
	_ = showing(t, apiOpenAI, "local/m", refused("Could not process image")).fails("refused the request", 1)
}

func TestCheckSight(t *testing.T) {
	const ollama = `GET /api/version {"version":"0.30.1"}` + "\nPOST /api/show "
	for _, c := range []struct {
		answers string
		stated  *bool
		want    string
	}{
		{},
		{stated: new(false), want: "providers.local.images is false"},
		{answers: `GET /props {"modalities":{"vision":false}}`, want: "--mmproj"},
		{answers: `GET /props {"modalities":{"vision":false}}`, stated: new(true)},
		{answers: `GET /props {"modalities":{"vision":true}}`},
		{answers: ollama + `{"capabilities":["completion","tools"]}`, want: "Ollama"},
		{answers: ollama + `{"capabilities":["completion","vision"]}`},
		{answers: ollama + `{"error":"model not found"}`},
		{answers: `POST /api/show {"capabilities":["completion"]}`},
	} {
		mux := http.NewServeMux()
		for line := range strings.Lines(c.answers) {
			route, body, _ := strings.Cut(line, " {")
			mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{"+body) })
		}
		server := httptest.NewServer(mux)
		model := modelAt(apiOpenAI, server.URL+"/v1")
		model.Provider.Images = c.stated
		if err := model.CheckSight(t.Context(), Key{Value: testKey}); c.want != "" {
			checkError(t, err, c.want)
		} else if err != nil {
			t.Errorf("%s: %v", c.answers, err)
		}
		server.Close()
	}
}
