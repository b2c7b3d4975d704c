package retry

import (
	"testing"
	"time"
)

func TestDelay(t *testing.T) {
	for attempt, want := range map[int]time.Duration{
		0:  100 * time.Millisecond,
		3:  800 * time.Millisecond,
		20: maxDelay,
	} {
		if got := Delay(attempt); got != want {
			t.Errorf("Delay(%d) = %v, want %v", attempt, got, want)
		}
	}
}
