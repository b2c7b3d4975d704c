package taskstore

import (
	"sync"

	"squadls/squads/tasks"
)

// InFlight holds the estimated cost of the model calls that an attempt's runs are making.
// It is not stored, since the calls end with their worker. The zero value is ready to use.
type InFlight struct {
	mu    sync.Mutex
	calls map[tasks.RunID]float64
	ended chan struct{}
}

// Begin counts a run's call.
func (f *InFlight) Begin(run tasks.RunID, dollars float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls == nil {
		f.calls, f.ended = map[tasks.RunID]float64{}, make(chan struct{})
	}
	f.calls[run] = dollars
}

// End takes a run's call off the count, if it has one. Its real cost must be stored first.
func (f *InFlight) End(run tasks.RunID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, begun := f.calls[run]; begun {
		delete(f.calls, run)
		close(f.ended)
		f.ended = make(chan struct{})
	}
}

// Total returns the sum of the calls, and a channel that closes when one of them ends.
func (f *InFlight) Total() (dollars float64, ended <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, call := range f.calls {
		dollars += call
	}
	return dollars, f.ended
}
