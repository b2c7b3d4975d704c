//go:build limits && linux

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
)

// A step does something in a scene, and returns what its user would see.
type step func(*scene) string

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func file(name, text string) step { return filled(name, text, 1) }

func filled(name, unit string, count int) step {
	return func(s *scene) string {
		s.save(s.path(name), strings.Repeat(unit, count))
		return ""
	}
}

func sparse(name string, size int64) step {
	return func(s *scene) string {
		s.save(s.path(name), "")
		s.must(os.Truncate(s.path(name), size))
		return ""
	}
}

func folders(parent string, count int) step {
	return func(s *scene) string {
		s.must(os.MkdirAll(s.path(parent), 0o700))
		for i := range count {
			s.must(os.Mkdir(s.path(fmt.Sprint(parent, "/", i)), 0o700))
		}
		return ""
	}
}

// links makes many files beside one, far sooner than writing them would.
func links(name string, count int) step {
	return func(s *scene) string {
		for i := range count {
			s.must(os.Link(s.path(name), s.path(fmt.Sprint(name, i))))
		}
		return ""
	}
}

func cli(args ...string) step {
	return func(s *scene) string {
		ctx, cancel := context.WithTimeout(s.t.Context(), s.patience)
		defer cancel()
		output, _ := s.Command(ctx, args...).CombinedOutput() // Some limits are errors, and some notes.
		s.must(ctx.Err())
		return string(output)
	}
}

func method(name string, params object) step {
	return func(s *scene) string { return s.window(s.Project).failure(name, params).Message }
}

func tool(name string, arguments object) step {
	return func(s *scene) string { return s.window(s.Project).callTool(name, arguments).Text }
}

func frameOf(size int) step {
	return func(s *scene) string {
		w := s.window(s.Project)
		s.must(w.editor.SendRaw(strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", size, strings.Repeat(" ", size)))))
		return w.await("a refusal", func(s fakeeditor.Screen) bool { return len(s.Errors) > 0 }).Errors[0].Message
	}
}

// agent has a specialist follow a script. It returns how the task ended, and what the specialist was last told.
func agent(script string) step {
	return func(s *scene) string {
		model, err := scripted.Start(map[string]string{"Hannibal": routeToFace, "Face": script})
		s.must(err)
		s.t.Cleanup(model.Close)
		s.must(s.Configure(testbed.ScriptedConfig(model.URL())))
		output, told := cli("delegate", "Do it")(s), ""
		for _, request := range model.Requests() {
			if request.Script == "Face" {
				_, told, _ = strings.Cut(request.Body, `"messages"`)
				told, _, _ = strings.Cut(told, `"tools":`)
			}
		}
		return output + told
	}
}

func agentRuns(command string) step { return agent(fmt.Sprintf(`shell {"command":%q}`, command)) }

func customTool(outputBytes int) step {
	return func(s *scene) string {
		s.save(s.path("output"), strings.Repeat("x", outputBytes))
		s.must(s.Configure("[tools.print]\ncommand = ['cat', '" + s.path("output") + "']\n"))
		return cli("tool", "call", "print")(s)
	}
}

func fetch(redirects int, page string) step {
	return func(s *scene) string {
		url := serve(s, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if len(r.URL.RawQuery) < redirects {
				http.Redirect(w, r, "/?x"+r.URL.RawQuery, http.StatusFound)
				return
			}
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, page) // The client may hang up at its limit.
		}))
		return tool("web_fetch", object{"url": url})(s)
	}
}

func serve(s *scene, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	return server.URL
}

func feedOf(size int) step {
	return func(s *scene) string {
		url := serve(s, http.FileServerFS(fstest.MapFS{"feed": {Data: []byte(strings.Repeat(" ", size))}}))
		s.must(s.Configure("update.url = '" + url + "/feed'"))
		return ""
	}
}

// mcpServer configures a server named big, whose tools are t0, t1 and so on.
func mcpServer(tools, resultBytes int) step {
	return func(s *scene) string {
		server := mcp.NewServer(&mcp.Implementation{Name: "big"}, nil)
		answer := func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("x", resultBytes)}}}, nil
		}
		for i := range tools {
			server.AddTool(&mcp.Tool{Name: fmt.Sprint("t", i), InputSchema: object{"type": "object"}}, answer)
		}
		url := serve(s, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
		s.must(s.Configure("mcp.big.url = '" + url + "'"))
		return ""
	}
}
