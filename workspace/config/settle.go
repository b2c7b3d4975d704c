package config

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// An editor may truncate a file, move it away or write it in parts, and a part can
// be valid TOML. So a new version counts only once it has stood unchanged.
const (
	settleTime = 400 * time.Millisecond
	// emptySettleTime is for a file that is absent or has no keys, which is seldom meant.
	emptySettleTime = 2 * time.Second
	// settledAge needs no wait. It allows for file systems that keep time in steps of 2 seconds.
	settledAge = 3 * time.Second

	settlePatience = 5 * time.Second
	settleInterval = 10 * time.Millisecond
)

var errUnsettled = errors.New("another program is still writing it; try again")

// A version is one look at a file. It is comparable.
type version struct {
	text     string
	absent   bool
	modified int64
}

// readSettled is readSource, but waits until a file that differs from its last good
// version has settled. If it has not within patience, the result is that version and
// errUnsettled. inMemory, which may be nil, stands in for a record that is missing.
func (p Places) readSettled(path string, inMemory *string, patience time.Duration) (source, error) {
	var last version
	var due time.Time
	for deadline := time.Now().Add(patience); ; time.Sleep(settleInterval) {
		looked := time.Now()
		s, err := readSource(path)
		now := version{text: s.text, absent: errors.Is(err, fs.ErrNotExist)}
		known := inMemory
		if kept, err := readSource(p.lastGood(path)); err == nil {
			known = &kept.text
		}
		if known == nil || err == nil && s.text == *known || err != nil && !now.absent {
			return s, err
		}
		if info, err := os.Stat(path); err == nil {
			// Truncating a file empties it before it sets its time.
			if s.text != "" && time.Since(info.ModTime()) > settledAge {
				return s, nil
			}
			now.modified = info.ModTime().UnixNano()
		}
		if due.IsZero() || now != last {
			last, due = now, time.Now().Add(now.settleTime())
		}
		if looked.After(due) {
			return s, err
		}
		if !looked.Before(deadline) {
			return source{text: *known}, errUnsettled
		}
	}
}

func (v version) settleTime() time.Duration {
	if d := parse(v.text); d.flaw == nil && len(d.entries) == 0 {
		return emptySettleTime
	}
	return settleTime
}
