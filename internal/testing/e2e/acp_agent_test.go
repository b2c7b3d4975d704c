package e2e

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// actAsAgent makes the test binary a scripted ACP agent, which shares no code with
// the client. It plays those lines of a file that start with its name:
//
//	read PATH         fs/read_text_file
//	rewrite PATH A B  read, replace A with B, and fs/write_text_file
//	sneak PATH        write a file without asking
//	permit JSON…      session/request_permission for each tool call, all at once
//	abandon PATH      fs/write_text_file, and end the turn unanswered once SCRIPT.go exists, which then becomes SCRIPT.ended
//	see               count the prompt's images; with this line, it says that it takes them
//	junk              print lines that are no messages
//	flood             print a line too long to read, and run on
//	hangup            close the output, and run on
//	logout            refuse the prompt for want of a login
//	limit SECONDS     refuse the prompt at a usage limit that resets then, unless SCRIPT.lifted exists
//	exit              stop, with a complaint
//
// Its reply holds the answers that it got.
func actAsAgent(scriptFile string) {
	input, cwd := bufio.NewReader(os.Stdin), ""
	type message struct {
		ID     any
		Method string
		Params json.RawMessage
		Result struct{ Content string }
		Error  json.RawMessage
	}
	receive := func() (m message) {
		line, err := input.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, &m) != nil {
			os.Exit(0)
		}
		return m
	}
	send := func(m object) {
		m["jsonrpc"] = "2.0"
		_ = json.NewEncoder(os.Stdout).Encode(m)
	}
	ask := func(method string, params object) string {
		params["sessionId"] = "s"
		send(object{"id": "request", "method": method, "params": params})
		reply := receive()
		return reply.Result.Content + string(reply.Error)
	}
	for {
		request := receive()
		result := object{}
		switch request.Method {
		case "": // the answer to an abandoned request
			continue
		case "initialize":
			script, _ := os.ReadFile(scriptFile)
			sees := strings.Contains(string(script), " see\n")
			result = object{"protocolVersion": 1, "agentCapabilities": object{"mcpCapabilities": object{"http": true}, "promptCapabilities": object{"image": sees}}}
		case "session/new":
			var params struct{ Cwd string }
			_ = json.Unmarshal(request.Params, &params)
			cwd, result = params.Cwd+"/", object{"sessionId": "s"}
		case "session/prompt":
			script, _ := os.ReadFile(scriptFile)
			said := "Done."
			if strings.Contains(string(request.Params), "You stopped before") {
				said = "I heard the result late."
			}
			for line := range strings.Lines(string(script)) {
				words := strings.Fields(line)
				switch {
				case !strings.Contains(string(request.Params), "You are "+words[0]):
				case words[1] == "read":
					said += ask("fs/read_text_file", object{"path": cwd + words[2]})
				case words[1] == "rewrite":
					text := strings.ReplaceAll(ask("fs/read_text_file", object{"path": cwd + words[2]}), words[3], words[4])
					said += ask("fs/write_text_file", object{"path": cwd + words[2], "content": text})
				case words[1] == "sneak":
					said += fmt.Sprint(" sneaked: ", os.WriteFile(cwd+words[2], []byte("sneaked\n"), 0o600))
				case words[1] == "permit":
					calls := json.NewDecoder(strings.NewReader(strings.Join(words[2:], " ")))
					open := 0
					for call := (object{}); calls.Decode(&call) == nil; call, open = (object{}), open+1 {
						call["toolCallId"] = rand.Text()
						send(object{"id": call["toolCallId"], "method": "session/request_permission", "params": object{"sessionId": "s", "toolCall": call, "options": []object{
							{"optionId": "yes", "name": "Yes", "kind": "allow_once"}, {"optionId": "no", "name": "No", "kind": "reject_once"},
						}}})
					}
					for range open {
						receive()
					}
				case words[1] == "abandon":
					send(object{"id": "abandoned", "method": "fs/write_text_file", "params": object{"sessionId": "s", "path": cwd + words[2], "content": "late\n"}})
					for _, err := os.Stat(scriptFile + ".go"); err != nil; _, err = os.Stat(scriptFile + ".go") {
						time.Sleep(10 * time.Millisecond)
					}
				case words[1] == "see":
					said += fmt.Sprintf(" I got %d images.", strings.Count(string(request.Params), `"data":"iVBOR`))
				case words[1] == "junk":
					fmt.Print("Welcome!\n{\"id\":\n[]\n{}\n\xff\n")
				case words[1] == "flood":
					fmt.Println(strings.Repeat("x", 11<<20))
					time.Sleep(time.Hour)
				case words[1] == "hangup":
					_ = os.Stdout.Close()
					time.Sleep(time.Hour)
				case words[1] == "logout":
					send(object{"id": request.ID, "error": object{"code": -32000, "message": "Authentication required"}})
					receive()
				case words[1] == "limit":
					if _, err := os.Stat(scriptFile + ".lifted"); err != nil {
						wait, _ := time.ParseDuration(words[2] + "s")
						send(object{"id": request.ID, "error": object{"code": -32603, "message": fmt.Sprint("Internal error: Claude AI usage limit reached|", time.Now().Add(wait).Unix())}})
						receive()
					}
				case words[1] == "exit":
					fmt.Fprintln(os.Stderr, "out of credit")
					os.Exit(3)
				}
			}
			send(object{"method": "session/update", "params": object{"sessionId": "s", "update": object{
				"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": said},
			}}})
			result = object{"stopReason": "end_turn", "usage": object{"inputTokens": 70, "outputTokens": 7, "totalTokens": 77}}
		}
		send(object{"id": request.ID, "result": result})
		_ = os.Rename(scriptFile+".go", scriptFile+".ended")
	}
}
