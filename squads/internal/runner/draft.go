package runner

import (
	"strings"
	"sync"
	"time"
)

// draftInterval gathers a model's words into events that are worth storing.
const draftInterval = 50 * time.Millisecond

// A draft passes on a reply as it is written.
type draft struct {
	publish func(text string)

	mu      sync.Mutex
	pending strings.Builder
	timer   *time.Timer
}

func (d *draft) add(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pending.Len() == 0 && text != "" {
		d.timer = time.AfterFunc(draftInterval, d.flush)
	}
	d.pending.WriteString(text)
}

func (d *draft) flush() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pending.Len() > 0 {
		d.timer.Stop()
		d.publish(d.pending.String())
		d.pending.Reset()
	}
}
