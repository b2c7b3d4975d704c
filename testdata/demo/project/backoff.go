// Package retry spaces out repeated attempts.
package retry

import "time"

const (
	firstDelay = 100 * time.Millisecond
	maxDelay   = 30 * time.Second
)

// Delay returns how long to wait after an attempt, counted from 0.
// squad: double the delay each time, up to maxDelay
func Delay(attempt int) time.Duration {
	return firstDelay
}
