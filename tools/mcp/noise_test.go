package mcp

import (
	"io"
	"strings"
	"testing"
)

func TestOnlyAServersOwnMessagesPassTheSieve(t *testing.T) {
	const reply, request = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n", `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n"
	output := "Listening\n" + `{"level":"info"}` + "\nReceived: " + request + "Loading..." + reply + request
	var noise strings.Builder
	got, err := io.ReadAll(newSieve(io.NopCloser(strings.NewReader(output)), &noise))
	if err != nil || string(got) != reply+request || !strings.Contains(noise.String(), "Received: ") {
		t.Errorf("got %q (%v), and skipped %q", got, err, &noise)
	}
}
