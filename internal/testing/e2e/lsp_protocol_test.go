package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
)

func TestLSPLifecycle(t *testing.T) {
	w := newScene(t, "", nil).launch()
	wantCode := func(method string, code int) {
		t.Helper()
		if reply := w.failure(method, object{}); reply.Code != code {
			t.Errorf("%s: got %+v, want code %d", method, reply, code)
		}
	}
	wantCode("squadls/tools/list", -32002)

	var result struct{ Capabilities object }
	luaTables := object{"workspace": []int{}, "window": []int{}, "general": object{"markdown": []int{}, "positionEncodings": []string{"utf-32", "utf-8"}}}
	w.call("initialize", object{"rootUri": "", "capabilities": luaTables}, &result)
	advertised := slices.Sorted(maps.Keys(result.Capabilities))
	if want := []string{
		"codeActionProvider", "completionProvider", "definitionProvider", "documentLinkProvider", "executeCommandProvider",
		"hoverProvider", "positionEncoding", "referencesProvider", "textDocumentSync", "workspace", "workspaceSymbolProvider",
	}; !slices.Equal(advertised, want) {
		t.Errorf("advertises %q, want %q", advertised, want)
	}
	if got := result.Capabilities["positionEncoding"]; got != "utf-8" {
		t.Errorf("the encoding is %v", got)
	}
	if stored, err := os.ReadDir(w.Home); err != nil || len(stored) != 1 {
		t.Errorf("initialize left the home with %v, %v; want only its config", stored, err)
	}

	wantCode("initialize", -32600)
	wantCode("textDocument/rename", -32601)
	w.call("shutdown", nil, nil)
	wantCode("squadls/tools/list", -32600)
	w.must(errors.Join(w.editor.Notify("exit", nil), w.editor.Wait()))
}

func TestLSPExitWithoutShutdownFails(t *testing.T) {
	w := newScene(t, "", nil).editing()
	w.must(w.editor.Notify("exit", nil))
	if exit, ok := errors.AsType[*exec.ExitError](w.editor.Wait()); !ok || exit.ExitCode() != 1 {
		t.Errorf("got %v, want exit status 1", w.editor.Wait())
	}
}

func TestLSPOutlivesBadFrames(t *testing.T) {
	w := newScene(t, "", nil).editing()
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	for i, test := range []struct {
		name, bytes string
		code        int
	}{
		{"cut JSON", frame(`{"jsonrpc":"2.0","id":1,`), -32700},
		{"bad JSON inside", frame(`{"jsonrpc":"2.0","id":1,"method":"x","params":{"a":tru}}`), -32700},
		{"empty body", frame(""), -32700},
		{"no message", frame(`42`), -32600},
		{"batch", frame(`[]`), -32600},
		{"no length", "Content-Type: x\r\n\r\n" + strings.Repeat("{}", 9000), -32700},
		{"negative length", "Content-Length: -4\r\n\r\n", -32700},
		{"too large", frame(strings.Repeat(" ", 64<<20+1)), -32600},
	} {
		w.must(w.editor.SendRaw(strings.NewReader(test.bytes)))
		screen := w.await(test.name, func(s fakeeditor.Screen) bool { return len(s.Errors) > i })
		if screen.Errors[i].Code != test.code {
			t.Errorf("%s: got %+v, want code %d", test.name, screen.Errors[i], test.code)
		}
		w.call("squadls/tools/list", nil, nil)
	}
	w.must(w.editor.Quit(w.ctx))
}

func TestLSPOutlivesBadParams(t *testing.T) {
	w := newScene(t, "", nil).editing()
	for _, method := range []string{"no/such", "$/no", "$/cancelRequest", "textDocument/didOpen", "textDocument/didChange"} {
		w.must(w.editor.Notify(method, object{"textDocument": 7}))
	}
	for method, params := range map[string]any{
		"textDocument/codeAction":  object{"range": "all"},
		"workspace/executeCommand": object{"command": "squadls.nothing"},
		"squadls/tasks/get":        nil,
		"squadls/tasks/accept":     object{"id": 7},
		"squadls/tasks/delegate":   object{"instruction": " "},
		"squadls/tasks/list":       object{"workspace": "untitled:1"},
		"squadls/tools/call":       []int{},
	} {
		if reply := w.failure(method, params); reply.Code != -32602 || reply.Data.Kind != "invalid" {
			t.Errorf("%s: got %+v, want invalid params", method, reply)
		}
	}
	w.wantKind("squadls/tasks/get", object{"id": "none"}, "not_found")
	w.must(w.editor.Quit(w.ctx))
}

func TestLSPCancelsRequest(t *testing.T) {
	w := newScene(t, "", nil).editing()
	ctx, cancel := context.WithCancel(w.ctx)
	cancel()
	err := w.editor.Call(ctx, "squadls/tools/call", object{"name": "shell", "arguments": object{"command": "sleep 50"}}, nil)
	if reply, ok := errors.AsType[*fakeeditor.Error](err); !ok || reply.Code != -32800 {
		t.Errorf("got %v, want a cancelled request", err)
	}
}
