package slots

import (
	"context"
	"sync"

	"squadls/internal/nudge"
)

// A Slot is one attempt's right to work. It is taken by the first step that needs
// it: after a restart, any step may be the first.
type Slot struct {
	pool     *Pool
	parallel func() int

	taking sync.Mutex // held while the slot is waited for

	mu     sync.Mutex
	share  int64 // zero while it is not held
	paused int
}

// Slot returns a slot that has not been taken. parallel returns how many there are
// to be; if it is nil, this one does not count.
func (p *Pool) Slot(parallel func() int) *Slot { return &Slot{pool: p, parallel: parallel} }

// Busy marks a step that a draining worker lets finish, until done is called.
func (s *Slot) Busy() (done func()) {
	s.pool.enter()
	return s.pool.leave
}

// Idle is for the part of a busy step that only waits, and so can be cut short at no cost.
func (s *Slot) Idle(wait func()) {
	s.pool.leave()
	defer s.pool.enter()
	wait()
}

// Take is for a busy step, and waits until the attempt has its slot.
func (s *Slot) Take(ctx context.Context) error {
	if s.wanted() {
		s.Idle(func() { s.take(ctx) })
	}
	return ctx.Err()
}

// wanted is false while one of the attempt's steps is paused: others that run beside it go on without a slot.
func (s *Slot) wanted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.parallel != nil && s.share == 0 && s.paused == 0
}

func (s *Slot) take(ctx context.Context) {
	s.taking.Lock()
	defer s.taking.Unlock()
	if !s.wanted() {
		return
	}
	share := capacity / int64(max(1, s.parallel()))
	if s.pool.shares.Acquire(ctx, share) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paused > 0 {
		s.pool.shares.Release(share)
		return
	}
	s.share = share
}

// Pause is for a busy step that waits for a person or a time. It gives the slot up meanwhile.
func (s *Slot) Pause(ctx context.Context, wait func()) error {
	s.addPaused(1)
	s.Release()
	s.Idle(wait)
	s.addPaused(-1)
	return s.Take(ctx)
}

func (s *Slot) addPaused(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paused += n
}

// Release gives the slot up, if it is held.
func (s *Slot) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pool.shares.Release(s.share)
	s.share = 0
	nudge.Send(s.pool.Freed)
}
