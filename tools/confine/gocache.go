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
)

// Go's build cache holds the user's other projects, so a box gets no links to it. It can read the
// cache's files but not list them, and their names are hashes of what they were built from. Go 1.24 and
// later look them up through a GOCACHEPROG, which is this program again, with this as its first argument.
const goCacheFlag = "--squadls-go-cache"

func (b Box) usersGoCache() string {
	if given := b.getenv("GOCACHE"); given != "" {
		return given
	}
	if folder := b.inUserHome("Library/Caches/go-build"); exists(folder) {
		return folder
	}
	return filepath.Join(cmp.Or(b.getenv("XDG_CACHE_HOME"), b.inUserHome(".cache")), "go-build")
}

// goCacheProgram returns nothing if the user has no cache, or Go could not take the command apart.
func goCacheProgram(own, users string) (program, command string) {
	program, _ = os.Executable()
	if !exists(program) || !filepath.IsAbs(users) || !exists(users) || strings.Contains(program+own+users, `"`) {
		return "", ""
	}
	return program, `"` + strings.Join([]string{program, goCacheFlag, own, users}, `" "`) + `"`
}

func init() {
	if len(os.Args) == 4 && os.Args[1] == goCacheFlag {
		if err := serveGoCache(os.Stdin, os.Stdout, goCache(os.Args[2]), goCache(os.Args[3])); err != nil {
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

func serveGoCache(in io.Reader, out io.Writer, own, users goCache) error {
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
			reply = own.put(request.ActionID, request.OutputID, body)
		case request.Command == "get":
			if reply = own.get(request.ActionID); reply.Miss {
				reply = users.get(request.ActionID)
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
