// Package slots says when an attempt may work: tasks.parallel of them at a time,
// first come first served, and not once their worker is draining.
package slots

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Each slot takes its share of a fixed capacity, so that the setting can change while they wait.
const capacity = 1 << 40

// A Pool holds the slots of one worker, and counts the steps that are in progress.
type Pool struct {
	// Freed is told whenever a slot is given up.
	Freed chan struct{}

	life   context.Context
	shares *semaphore.Weighted

	mu      sync.Mutex
	busy    int
	drained chan struct{} // nil until Drain; closed once nothing is busy
}

// NewPool returns the pool of a worker, which stops when life ends.
func NewPool(life context.Context) *Pool {
	return &Pool{Freed: make(chan struct{}, 1), life: life, shares: semaphore.NewWeighted(capacity)}
}

// Drain keeps further steps from starting. It returns a channel that closes when none is in progress.
func (p *Pool) Drain() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drained == nil {
		p.drained = make(chan struct{})
		p.noteIdle()
	}
	return p.drained
}

// Draining reports whether Drain has been called.
func (p *Pool) Draining() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.drained != nil
}

// enter counts a step in. In a pool that drains, it first waits until the worker stops.
func (p *Pool) enter() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drained != nil {
		p.mu.Unlock()
		<-p.life.Done()
		p.mu.Lock()
	}
	p.busy++
}

func (p *Pool) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy--
	p.noteIdle()
}

func (p *Pool) noteIdle() {
	if p.drained == nil || p.busy > 0 {
		return
	}
	select {
	case <-p.drained:
	default:
		close(p.drained)
	}
}
