package action

// Outcome is what has come of a step that sets long work going.
type Outcome uint8

// The outcomes.
const (
	// Awaited means that the work has yet to end.
	Awaited Outcome = iota
	// Reached means that it has succeeded, and Missed that it has failed.
	Reached
	Missed
	// Overtaken means that something else has put an end to it.
	Overtaken
)
