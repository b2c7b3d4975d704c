package scripted

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	reviewTool = "submit_review"
	probeTool  = "report_status" // what "squadls doctor" offers
)

var introduction = regexp.MustCompile(`^You are (.+?), `)

// A conversation is what choosing a script needs to know of a request.
type conversation struct {
	system     string
	reviewTool string // its name for that, if it is a reviewer
	probing    bool
	hasOurs    bool // it has tools of our MCP server
	body       string
	// turns holds the results of the calls in each of the model's earlier replies.
	turns []string
}

// hear notes a message, or one result in it.
func (c *conversation) hear(role, result string) {
	if role == "assistant" {
		c.turns = append(c.turns, "")
	} else if len(c.turns) > 0 {
		c.turns[len(c.turns)-1] += result
	}
}

// offer notes a tool. An external agent puts the name of our server before ours.
func (c *conversation) offer(tool string) {
	c.hasOurs, c.probing = c.hasOurs || strings.Contains(tool, "squadls"), tool == probeTool
	if strings.HasSuffix(tool, reviewTool) {
		c.reviewTool = tool
	}
}

// brief notes a text of the user's, which is where an external agent is told who it is.
// A request without our tools is not its work, but one for a title or the like.
func (c *conversation) brief(text string) {
	if c.hasOurs && strings.Contains(text, "MCP server `squadls`") {
		c.system = text[max(0, strings.Index(text, "You are ")):]
	}
}

func (c conversation) agent() string {
	if match := introduction.FindStringSubmatch(c.system); match != nil {
		return match[1]
	}
	return ""
}

func (c conversation) script() string {
	if c.reviewTool != "" {
		return c.agent() + ".review"
	}
	return c.agent()
}

// readOpenAI reads a request, and refuses a history that the real API would.
func readOpenAI(body []byte) (conversation, error) {
	var request struct {
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role       string
			Content    content
			ToolCallID string `json:"tool_call_id"`
			ToolCalls  []struct {
				ID       string
				Function struct{ Arguments string }
			} `json:"tool_calls"`
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	asked := conversation{body: string(body)}
	for _, tool := range request.Tools {
		asked.offer(tool.Function.Name)
	}
	var history callChecker
	for _, message := range request.Messages {
		history.images(message.Content, message.Role == "user")
		switch message.Role {
		case "system":
			asked.system += message.Content.text()
		case "tool":
			history.result(message.ToolCallID)
			asked.hear(message.Role, message.Content.text())
		default:
			asked.brief(message.Content.text())
			asked.hear(message.Role, "")
			history.settle()
			for _, call := range message.ToolCalls {
				history.call(call.ID, call.Function.Arguments)
			}
		}
	}
	return asked, history.close()
}

// readAnthropic reads a request, and refuses a history that the real API would.
func readAnthropic(body []byte) (conversation, error) {
	var request struct {
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	asked := conversation{system: request.System.text(), body: string(body)}
	for _, tool := range request.Tools {
		asked.offer(tool.Name)
	}
	var history callChecker
	for _, message := range request.Messages {
		asked.hear(message.Role, "")
		history.images(message.Content, message.Role == "user")
		for _, block := range message.Content {
			asked.brief(block.Text)
			if block.Type == "tool_result" {
				history.images(block.Content, true)
				asked.hear(message.Role, block.Content.text())
				history.result(block.ToolUseID)
			}
		}
		history.settle()
		for _, block := range message.Content {
			if block.Type == "tool_use" {
				history.call(block.ID, string(block.Input))
			}
			if block.Type == "text" && strings.TrimSpace(block.Text) == "" {
				history.fail("a text block is blank")
			}
		}
	}
	return asked, history.close()
}

// content is a message's blocks, which the APIs also take as one string.
type content []block

type block struct {
	Type, Text, ID string
	Input          json.RawMessage
	Content        content
	ToolUseID      string               `json:"tool_use_id"`
	ImageURL       struct{ URL string } `json:"image_url"`
	Source         struct {
		MediaType string `json:"media_type"`
		Data      string
	}
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var text strings.Builder
	for _, block := range c {
		text.WriteString(block.Text)
	}
	return text.String()
}

// A callChecker checks that each call in a history is well formed and answered at once.
type callChecker struct {
	open     []string
	problems []error
}

func (c *callChecker) call(id, arguments string) {
	c.open = append(c.open, id)
	if !json.Valid([]byte(arguments)) {
		c.fail("the arguments of tool call %q are not JSON", id)
	}
}

func (c *callChecker) result(id string) {
	i := slices.Index(c.open, id)
	if i < 0 {
		c.fail("tool result %q answers no call", id)
		return
	}
	c.open = slices.Delete(c.open, i, i+1)
}

// images checks that each is where the API takes one, and is what it is said to be.
func (c *callChecker) images(blocks content, allowed bool) {
	for _, block := range blocks {
		mediaType, encoded := block.Source.MediaType, block.Source.Data
		if block.Type == "image_url" {
			mediaType, encoded, _ = strings.Cut(strings.TrimPrefix(block.ImageURL.URL, "data:"), ";base64,")
		} else if block.Type != "image" {
			continue
		}
		data, err := base64.StdEncoding.DecodeString(encoded)
		if !allowed || err != nil || http.DetectContentType(data) != mediaType {
			c.fail("an image is out of place, or is not %q", mediaType)
		}
	}
}

func (c *callChecker) settle() {
	for _, id := range c.open {
		c.fail("tool call %q has no result", id)
	}
	c.open = nil
}

func (c *callChecker) fail(format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf(format, args...))
}

func (c *callChecker) close() error {
	c.settle()
	return errors.Join(c.problems...)
}
