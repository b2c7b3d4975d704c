package llm

import (
	"bytes"
	"encoding/json"
	"slices"

	"golang.org/x/oauth2"

	"squadls/tools"
)

// A Cache keeps what has been encoded of one conversation, so that a request
// encodes only its new messages, and what its refusals have taught.
// The zero Cache is empty. It is not for concurrent use.
type Cache struct {
	given, portable []tools.Info

	dialects map[string]dialect // by the model's identity
	key      string             // for the provider's own cache
	token    *oauth2.Token
	tokenOf  string // the key that was traded for it

	form     form
	tools    []byte
	messages []encodedMessage
}

// A form is all else that the JSON depends on.
type form struct {
	model string
	dialect
}

type encodedMessage struct {
	message Message
	json    []byte
}

// portableTools returns tools with schemas that any server takes.
func (c *Cache) portableTools(given []tools.Info) []tools.Info {
	same := func(a, b tools.Info) bool {
		return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.InputSchema, b.InputSchema)
	}
	if !slices.EqualFunc(c.given, given, same) {
		c.given, c.portable, c.tools = given, slices.Clone(given), nil
		for i, tool := range given {
			c.portable[i].InputSchema = portableSchema(tool.InputSchema)
		}
	}
	return c.portable
}

// sentAlike reports whether two messages of one conversation are encoded the same.
func sentAlike(a, b *Message) bool {
	return a.Role == b.Role && a.Text == b.Text && a.CallID == b.CallID && a.Failed == b.Failed && a.Phase == b.Phase && slices.Equal(a.Calls, b.Calls) &&
		sameImages(a.Images, b.Images) && len(a.Thinking) == len(b.Thinking) && (len(a.Thinking) == 0 || &a.Thinking[0] == &b.Thinking[0])
}

// A body is the JSON of a request, as it is put together. The SDKs would encode all of it each time.
type body struct {
	json []byte
	x    *exchange
}

// newBody starts with params, which lack the messages and the tools.
func (x *exchange) newBody(params any) *body {
	c, size := x.Cache, 4096
	if form := (form{x.identity(), x.dialect}); form != c.form {
		c.form, c.tools, c.messages = form, nil, nil
	}
	for i := range c.messages {
		size += len(c.messages[i].json) + 1
	}
	b := &body{json: make([]byte, 0, size+len(c.tools)), x: x}
	b.write(bytes.TrimSuffix(commaSeparated(params), []byte("}")))
	b.add([]byte(`"stream":true`))
	return b
}

func (b *body) write(text []byte) { b.json = append(b.json, text...) }

// add appends items to the list or object that is open.
func (b *body) add(items []byte) {
	if last := b.json[len(b.json)-1]; last != '[' && last != '{' && len(items) > 0 {
		b.json = append(b.json, ',')
	}
	b.write(items)
}

// addMessage appends the items that encode makes of the request's message i.
func (b *body) addMessage(i int, encode func(Message) []byte) {
	c, message := b.x.Cache, &b.x.Messages[i]
	for len(c.messages) <= i {
		c.messages = append(c.messages, encodedMessage{})
	}
	if !sentAlike(&c.messages[i].message, message) {
		c.messages[i] = encodedMessage{*message, encode(*message)}
	}
	b.add(c.messages[i].json)
}

// finish closes the list of messages, adds the tools, and returns the whole.
func (b *body) finish(describe func(tools.Info) any) []byte {
	c := b.x.Cache
	if c.tools == nil && len(b.x.Tools) > 0 {
		var all []any
		for _, tool := range folded(b.x.Tools, b.x.maxTools) {
			all = append(all, describe(tool))
		}
		c.tools = append([]byte(`"tools":`), commaSeparated(all)...)
	}
	b.write([]byte("]"))
	b.add(c.tools)
	return append(b.json, '}')
}

// commaSeparated encodes values as the items of a list.
func commaSeparated[T any](values ...T) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(append([]T{}, values...)) // They are plain data, and JSON that has been checked.
	return bytes.TrimSuffix(bytes.TrimPrefix(text.Bytes(), []byte("[")), []byte("]\n"))
}
