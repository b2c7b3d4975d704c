package confine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/paths"
	"squadls/internal/sandbox"
)

// Go's build cache holds the user's other projects, so a box gets no links to it. It can read the
// cache's files but not list them, and their names are hashes of what they were built from. Go 1.24 and
// later look them up through a GOCACHEPROG, which is this program again, with this as its first argument.
const goCacheFlag = "--squadls-go-cache"

func (b Box) usersGoCache() string {
	if given := b.getenv("GOCACHE"); given != "" {
		return given
	}
	if folder := b.inUserHome("Library/Caches/go-build"); paths.Exists(folder) {
		return folder
	}
	return filepath.Join(cmp.Or(b.getenv("XDG_CACHE_HOME"), b.inUserHome(".cache")), "go-build")
}

// layerGoCache has Go read the task's cache, the project's and the user's, and write the first. Only the user's
// own code writes the project's, or one task could choose what another's check runs.
func (b Box) layerGoCache(h *home, rules *sandbox.Policy) error {
	own, shared := filepath.Join(h.own.Name(), ".go-build"), filepath.Join(b.projectFolder(), "go-build")
	if err := os.MkdirAll(shared, 0o700); err != nil {
		return err
	}
	layers := []string{own, shared}
	if b.UsersCode {
		layers, rules.Write = layers[1:], append(rules.Write, shared)
	}
	if users := b.usersGoCache(); filepath.IsAbs(users) && paths.Exists(users) && keepsDefault(b.Policy.Readable) {
		layers, rules.Unlisted = append(layers, users), append(rules.Unlisted, users)
	}
	h.env = append(h.env, "GOCACHE="+own)
	program, _ := os.Executable()
	if words := append([]string{program, goCacheFlag}, layers...); paths.Exists(program) && !strings.Contains(strings.Join(words, ""), `"`) {
		rules.Read, h.env = append(rules.Read, program, shared), append(h.env, `GOCACHEPROG="`+strings.Join(words, `" "`)+`"`)
	}
	return nil
}

func init() {
	if len(os.Args) > 2 && os.Args[1] == goCacheFlag {
		if err := serveGoCache(os.Stdin, os.Stdout, os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, "squadls:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

type goCacheReply struct {
	ID            int64
	KnownCommands []string  `json:",omitzero"`
	Err           string    `json:",omitzero"`
	Miss          bool      `json:",omitzero"`
	OutputID      []byte    `json:",omitzero"`
	Size          int64     `json:",omitzero"`
	Time          time.Time `json:",omitzero"`
	DiskPath      string    `json:",omitzero"`
}

func serveGoCache(in io.Reader, out io.Writer, layers []string) error {
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	reply := goCacheReply{KnownCommands: []string{"get", "put", "close"}}
	for {
		var request struct {
			ID, BodySize       int64
			Command            string
			ActionID, OutputID []byte
		}
		var body []byte
		err := replies.Encode(reply)
		if err == nil {
			err = requests.Decode(&request)
		}
		if err == nil && request.BodySize > 0 {
			err = requests.Decode(&body)
		}
		switch reply = (goCacheReply{}); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case request.Command == "put":
			reply = goCache(layers[0]).put(request.ActionID, request.OutputID, body)
		case request.Command == "get":
			for _, layer := range layers {
				if reply = goCache(layer).get(request.ActionID); !reply.Miss {
					break
				}
			}
		}
		reply.ID = request.ID
	}
}

// A goCache is a folder in Go's own layout: a file for each action, which names the file of its output.
type goCache string

func (c goCache) path(id []byte, kind string) string {
	return filepath.Join(string(c), fmt.Sprintf("%.1x", id), fmt.Sprintf("%x-%s", id, kind))
}

func (c goCache) get(action []byte) (found goCacheReply) {
	var nanoseconds int64
	entry, _ := os.ReadFile(c.path(action, "a"))
	_, err := fmt.Sscanf(string(entry), "v1 %x %x %d %d", new([]byte), &found.OutputID, &found.Size, &nanoseconds)
	found.DiskPath, found.Time = c.path(found.OutputID, "d"), time.Unix(0, nanoseconds)
	if info, missing := os.Stat(found.DiskPath); err != nil || missing != nil || !info.Mode().IsRegular() || info.Size() != found.Size {
		return goCacheReply{Miss: true}
	}
	return found
}

func (c goCache) put(action, output, body []byte) goCacheReply {
	write := func(path string, content []byte) error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		// An entry that a crash cuts short has the wrong size, so it need not be flushed.
		file, err := os.CreateTemp(filepath.Dir(path), "")
		if err != nil {
			return err
		}
		_, err = file.Write(content)
		if err = errors.Join(err, file.Close()); err != nil {
			return errors.Join(err, os.Remove(file.Name()))
		}
		return os.Rename(file.Name(), path)
	}
	err := write(c.path(output, "d"), body)
	if err == nil {
		err = write(c.path(action, "a"), fmt.Appendf(nil, "v1 %x %x %d %d\n", action, output, len(body), time.Now().UnixNano()))
	}
	if err != nil {
		return goCacheReply{Err: err.Error()}
	}
	return goCacheReply{DiskPath: c.path(output, "d")}
}
