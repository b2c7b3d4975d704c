package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/testing/testbed"
)

// An mcpClient is another agent that has started "squadls mcp".
type mcpClient struct {
	*scene
	session *mcp.ClientSession
}

func (s *scene) mcpClient(options *mcp.ClientOptions) mcpClient {
	s.t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "rover"}, options)
	session, err := client.Connect(s.t.Context(), &mcp.CommandTransport{Command: s.Command(context.Background(), "mcp")}, nil)
	s.must(err)
	s.t.Cleanup(func() { s.must(session.Close()) })
	return mcpClient{s, session}
}

func (c mcpClient) want(success bool, name string, arguments object, parts ...string) string {
	c.t.Helper()
	result, err := c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	c.must(err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError == success {
		c.t.Errorf("%s: success is not %v: %s", name, success, text)
	}
	wantText(c.t, text, parts...)
	return text
}

func TestMCPClientsCountAsModels(t *testing.T) {
	const address = "dana.reyes@shop-mail.io"
	s := newScene(t, raiseRetries, map[string]string{"limits.js": limits, "docs/contact.md": "Write to " + address + " today."})
	c := s.mcpClient(nil)
	for tool, err := range c.session.Tools(t.Context(), nil) {
		s.must(err)
		if family, _, _ := strings.Cut(tool.Name, "_"); family != "wiki" && family != "skill" && family != "squad" {
			t.Errorf("%s is on offer", tool.Name)
		}
	}
	if _, err := c.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "shell", Arguments: object{"command": "true"}}); err == nil {
		t.Error("shell can be called")
	}
	page := c.want(true, "wiki_read", object{"path": "docs/contact.md"}, "Write to")
	c.want(true, "wiki_search", object{"query": address})
	c.want(false, "wiki_read", object{}, "invalid arguments")
	c.want(false, "squad_skill", object{"name": "new", "operation": "write", "content": "---\nname: new\ndescription: New\n---\nText"})
	c.want(false, "squad_delete", object{"slug": "any"}, "approval", "squadls tool call squad_delete")

	file := filepath.Join(s.Home, "logs", "audit.jsonl")
	log, err := os.ReadFile(file)
	s.must(err)
	wantText(t, string(log), `"caller":"MCP client rover","tool":"wiki_read"`, `"ruling":"denied"`, `"ruling":"invalid"`)
	if info, _ := os.Stat(file); strings.Contains(page+string(log), address) || info.Mode().Perm() != 0o600 {
		t.Errorf("the address got out, or the mode is %v:\n%s\n%s", info.Mode(), page, log)
	}

	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[[hooks]]\nwhen = 'pre'\ntools = ['wiki_*']\ncommand = ['false']\n"))
	c.want(false, "wiki_list", object{}, "the hook false failed")

	c.want(true, "squad_create", object{"slug": "crew", "name": "Crew", "project_path": s.Project})
	c.want(true, "squad_add_agent", object{"slug": "crew", "role_title": "Engineer", "charter": "Write code."})
	c.want(true, "squad_delegate", object{"slug": "crew", "task": "Raise the retries"})
	wantText(t, outputOf(t, s.Command(t.Context(), "task", "list")), "Raise the retries")
}

func TestMCPApprovalByElicitation(t *testing.T) {
	s := newScene(t, "", nil)
	actions, asked := make(chan string, 1), make(chan string, 1)
	c := s.mcpClient(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		asked <- request.Params.Message
		return &mcp.ElicitResult{Action: <-actions}, nil
	}})
	c.want(true, "squad_create", object{"slug": "crew", "name": "Crew", "project_path": s.Project})
	for _, action := range []string{"decline", "accept"} {
		actions <- action
		c.want(action == "accept", "squad_delete", object{"slug": "crew"})
		wantText(t, <-asked, `squad_delete {"slug":"crew"}`)
	}
}
