package stages

import "time"

// EventType says what happened. The values are part of the JSON event stream.
type EventType string

// Every stage of a run is Planned first and ends in one of Ready, Failed, Blocked and Cancelled.
const (
	// Planned opens the stream, once for each stage; Waits lists its edges.
	Planned EventType = "planned"
	// Queued means that the stage is held back by the stages in Waits, or by a lock.
	Queued EventType = "queued"
	// Applying means that a step is doing its own work.
	Applying EventType = "applying"
	// Changed reports one object or release that was written.
	Changed EventType = "changed"
	// Applied is the first milestone.
	Applied EventType = "applied"
	// Waiting says which gate, hook or download is awaited now.
	Waiting EventType = "waiting"
	// Notice is something that the user should read.
	Notice EventType = "notice"
	// Ready is the second milestone. In a removal it means gone.
	Ready EventType = "ready"
	// Failed carries the stage's error.
	Failed EventType = "failed"
	// Blocked means that the stage in Waits failed or was blocked itself.
	Blocked EventType = "blocked"
	// Cancelled means that the run was stopped first.
	Cancelled EventType = "cancelled"
)

// Event is one entry in a run's stream.
type Event struct {
	Time    time.Time `json:"time"`
	Stage   string    `json:"stage"`
	Type    EventType `json:"event"`
	Message string    `json:"message,omitempty"`
	Waits   []string  `json:"waits,omitempty"`
}

// Sink receives a run's events, one at a time. It must not block for long.
type Sink func(Event)
