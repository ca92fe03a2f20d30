// Package disruption says what it costs a node to go from one config to another. It is pure.
package disruption

// Level is the most that an update disturbs a node.
type Level string

// The levels, from the least to the most.
const (
	None    Level = "None"
	Reload  Level = "Reload"
	Restart Level = "Restart"
	Drain   Level = "Drain"
	Reboot  Level = "Reboot"
)

// Cost is what an update does to each node.
type Cost struct {
	Level Level
	// Because says what makes it so, one change a sentence. It quotes no file's contents.
	Because []string
	// Drains is true if the node is drained first. A single node never is.
	Drains bool
	// Services are those that are reloaded or restarted. They are left out for a reboot.
	Services []string
}
