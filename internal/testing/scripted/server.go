// Package scripted is a stand-in for a model, for tests and the demo. It serves
// replies written in advance over the APIs of OpenAI, Anthropic and Gemini, on loopback.
//
// An agent whose system prompt starts "You are NAME, " gets the script NAME, or
// NAME.review if it is offered submit_review. Failing that it gets * or
// *.review, which each agent reads at its own pace. When no line is left, a
// reviewer approves, the doctor gets its call, and anyone else says "Done.".
//
// A script has one reply on each line. Blank lines and # comments are skipped.
//
//	TOOL {json}             a call; the JSON is sent as it is, even if broken
//	say TEXT                a text, in which \n is a new line
//	A &&& B                 several of those in one reply
//	!hold GATE              wait for Release(GATE), then go on to the next line
//	!status CODE [SECONDS]  an HTTP error, with Retry-After if SECONDS is given
//	!refuse TEXT            an HTTP 400 that says TEXT
//	!cut                    a stream that ends with no finish reason
//	!raw TEXT               this stream, in which \n is a new line and \\n is \n
//	!repeat LINE            that reply, for ever
//
// In a text, $REQUEST is the number of the request. After [Server.FollowConversations]
// there are two more forms.
//
//	!if WORD LINE           a line that is there only for requests that hold WORD
//	!while WORD LINE        that reply, and again while its result holds WORD
//
// If there is a script named Models, the text of its first line is the server's list of models.
package scripted

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Server is a running scripted model.
type Server struct {
	url     string
	http    *http.Server
	serving sync.WaitGroup

	mu       sync.Mutex
	scripts  map[string][]reply
	cursors  map[cursor]int
	requests []Request
	held     map[string]int // requests waiting at each gate
	released map[string]bool
	deserted map[string]bool
	changed  chan struct{} // closed and replaced by each update
	follows  bool
	latency  time.Duration
}

// A Request is one that the server received.
type Request struct {
	Script string // NAME or NAME.review, even if * answered
	Path   string
	Header http.Header
	Body   string
	// InputTokens is what the reply says that the request took.
	InputTokens int
	// Time is when all of it had arrived, and Replied when the reply began.
	Time, Replied time.Time
	// Answered is set as a reply is sent, and Dropped if the client left before that.
	Answered, Dropped bool
}

type cursor struct{ script, reader string }

// Start serves the scripts, by name, until [Server.Close].
func Start(scripts map[string]string) (*Server, error) {
	s := &Server{
		scripts:  map[string][]reply{},
		cursors:  map[cursor]int{},
		held:     map[string]int{},
		released: map[string]bool{},
		deserted: map[string]bool{},
		changed:  make(chan struct{}),
	}
	for name, script := range scripts {
		replies, err := parseScript(name, script)
		if err != nil {
			return nil, err
		}
		s.scripts[name] = replies
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the scripted model: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(readOpenAI, streamOpenAI))
	mux.Handle("POST /v1/messages", s.handler(readAnthropic, streamAnthropic))
	mux.Handle("POST /v1/responses", s.handler(readResponses, streamResponses))
	mux.Handle("POST /v1beta/models/{method}", s.handler(readGemini, streamGemini))
	if list := s.scripts["Models"]; len(list) > 0 {
		mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, list[0].text) })
	}
	s.url = "http://" + listener.Addr().String()
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	s.serving.Go(func() { _ = s.http.Serve(listener) }) // It ends with Close.
	return s, nil
}

// URL is the base_url for api = "openai".
func (s *Server) URL() string { return s.url + "/v1" }

// AnthropicURL is the base_url for api = "anthropic", and that of Gemini's own API.
func (s *Server) AnthropicURL() string { return s.url }

// Close stops the server and drops its connections.
func (s *Server) Close() {
	_ = s.http.Close()
	s.serving.Wait()
}

// Requests returns all that were received so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Append adds lines to a script, or starts one. It panics if one is malformed.
func (s *Server) Append(name, script string) {
	replies, err := parseScript(name, script)
	if err != nil {
		panic(err)
	}
	s.update(func() { s.scripts[name] = append(s.scripts[name], replies...) })
}

// FollowConversations makes the server choose a line by the replies that a request
// already holds, so that a request made twice gets the same one, and any number of
// tasks can share a script. Each reply takes latency.
func (s *Server) FollowConversations(latency time.Duration) {
	s.update(func() { s.follows, s.latency = true, latency })
}

// Release opens a gate for good, whether or not a request has reached it.
//
// Unless the server follows conversations, a gate holds one request, and must stay
// shut if that one's client was killed or cancelled: a server that has not noticed yet
// would spend the next line on nobody. So that such a test fails always, and not once
// in fifty runs, Release panics if the server has noticed.
func (s *Server) Release(gate string) {
	s.update(func() {
		if s.deserted[gate] && !s.follows {
			panic(fmt.Sprintf("the request at the gate %q is gone, and the next needs no release", gate))
		}
		s.released[gate] = true
	})
}

// AwaitHeld waits until a request is blocked at the gate.
func (s *Server) AwaitHeld(ctx context.Context, gate string) error {
	return s.AwaitSeveralHeld(ctx, gate, 1)
}

// AwaitSeveralHeld waits until so many requests are blocked at the gate.
func (s *Server) AwaitSeveralHeld(ctx context.Context, gate string, count int) error {
	if err := s.await(ctx, func() bool { return s.held[gate] >= count }); err != nil {
		return fmt.Errorf("too few requests reached the gate %q: %w", gate, err)
	}
	return nil
}

func (s *Server) handler(read func([]byte) (conversation, error), stream func(io.Writer, answer)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		arrived := time.Now()
		asked, err := read(body)
		var number int
		var latency time.Duration
		s.update(func() {
			s.requests = append(s.requests, Request{Script: asked.script(), Path: r.URL.Path, Header: r.Header.Clone(), Body: string(body), InputTokens: tokens(len(body)), Time: arrived})
			number, latency = len(s.requests), s.latency
		})
		if err != nil {
			writeError(w, http.StatusBadRequest, err.Error())
			return
		}
		next, err := s.ponder(r.Context(), asked, latency)
		if err != nil {
			s.update(func() { s.requests[number-1].Dropped = true })
			return
		}
		s.update(func() { s.requests[number-1].Answered, s.requests[number-1].Replied = true, time.Now() })
		next.text = strings.ReplaceAll(next.text, "$REQUEST", strconv.Itoa(number))
		if next.status != 0 {
			if next.retryAfter != "" {
				w.Header().Set("Retry-After", next.retryAfter)
			}
			writeError(w, next.status, cmp.Or(next.text, "scripted error"))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		if next.raw != "" {
			_, _ = io.WriteString(w, next.raw)
			return
		}
		given := answer{reply: next, number: number, inputTokens: tokens(len(body))}
		if asked.hasOurs { // External agents differ in how they count what a cache has served.
			given.cachedTokens = given.inputTokens / 2
		}
		stream(w, given)
	}
}

// ponder returns a conversation's reply when that is due, unless ctx ends first.
func (s *Server) ponder(ctx context.Context, asked conversation, latency time.Duration) (reply, error) {
	next := s.next(asked)
	for ; next.gate != ""; next = s.next(asked) {
		if err := s.hold(ctx, next.gate); err != nil {
			return next, err
		}
	}
	select {
	case <-time.After(latency):
		return next, nil
	case <-ctx.Done():
		return next, ctx.Err()
	}
}

// next consumes a line of the script that answers this conversation.
func (s *Server) next(asked conversation) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := cursor{script: asked.script(), reader: asked.script()}
	if _, ok := s.scripts[at.script]; !ok {
		at.script = "*" + strings.TrimPrefix(at.script, asked.agent())
	}
	left := s.scripts[at.script][s.cursors[at]:]
	if s.follows {
		left = s.following(s.scripts[at.script], asked)
	}
	switch {
	case len(left) == 0 && asked.reviewTool != "":
		return reply{calls: []call{{asked.reviewTool, `{"approved": true, "comments": "Approved by the scripted model."}`}}}
	case len(left) == 0 && asked.probing:
		return reply{calls: []call{{probeTool, `{"status": "ok"}`}}}
	case len(left) == 0:
		return reply{text: "Done."}
	case !left[0].repeat && !s.follows:
		s.cursors[at]++
	}
	return left[0]
}

// following returns what is left of a script after the turns of a conversation.
func (s *Server) following(script []reply, asked conversation) []reply {
	left := slices.DeleteFunc(slices.Clone(script), func(line reply) bool {
		return s.released[line.gate] || !strings.Contains(asked.body, line.onlyIf)
	})
	for _, result := range asked.turns {
		i := slices.IndexFunc(left, func(line reply) bool { return line.gate == "" })
		if i < 0 {
			return nil
		}
		if line := left[i]; !line.repeat && (line.while == "" || !strings.Contains(result, line.while)) {
			i++
		}
		left = left[i:]
	}
	return left
}

func (s *Server) hold(ctx context.Context, gate string) error {
	s.update(func() { s.held[gate]++ })
	defer s.update(func() {
		s.held[gate]--
		s.deserted[gate] = ctx.Err() != nil
	})
	return s.await(ctx, func() bool { return s.released[gate] })
}

// update makes a change under the lock, and wakes those who await one.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Server) await(ctx context.Context, condition func() bool) error {
	for ctx.Err() == nil {
		s.mu.Lock()
		met, changed := condition(), s.changed
		s.mu.Unlock()
		if met {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
