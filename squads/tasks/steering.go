package tasks

import (
	"strings"

	"squadls/internal/fault"
)

// Steering counts the developer's messages that began none of the task's attempts. Their words are in its brief.
type Steering struct {
	Sent int `json:"sent"`
	// Heeded counts those that had been heard by the last agent to report on the whole task.
	Heeded int `json:"heeded"`
}

const maxUnheeded = 100

// TimerPause ends the key of a pause that an agent has chosen to take, which a message cuts short.
const TimerPause = "wait"

// Messages counts all that the developer has asked for: the instruction, each revision, and each message in between.
func (r Record) Messages() int { return r.Attempt.Number + r.Steering.Sent }

// CanSteer reports whether the present attempt would still act on a message.
func (r Record) CanSteer() bool { return r.State.Active() && !r.Attempt.Stopping && !r.Attempt.Closed }

// IsSteered reports whether a message has come that the result does not answer yet.
func (r Record) IsSteered() bool { return r.Steering.Heeded < r.Steering.Sent }

// Steer counts a message in.
func (r *Record) Steer(text string) error {
	if r.Steering.Sent-r.Steering.Heeded >= maxUnheeded {
		return fault.TooLarge.Errorf("task %s has %d messages that it has not acted on yet; wait for it, and send this one again", r.ID, maxUnheeded)
	}
	r.Steering.Sent++
	r.Log(SteerEvent, "", text)
	r.EndTimers()
	return nil
}

// EndTimers cuts short the waits that agents have chosen, so that they hear a message.
func (r *Record) EndTimers() {
	for _, p := range r.Waits.Pauses {
		if strings.HasSuffix(p.Key, "#"+TimerPause) {
			r.Resume(p.Key, Reply{Value: "The wait was cut short, since the developer has sent a message."})
		}
	}
}

// Heed notes that the result is by an agent who had heard some number of [Record.Messages].
func (r *Record) Heed(heard int) { r.Steering.Heeded = max(heard-r.Attempt.Number, 0) }
