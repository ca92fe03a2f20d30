package cluster

import "time"

// Logs is the little that is kept of the MCO's logs: the last few lines of each known shape, the oldest first.
type Logs struct {
	// Daemon has the lines of each node's daemon, by node.
	Daemon map[string][]LogLine
	// Controller has the lines of the machine-config-controller.
	Controller []LogLine
}

// LogLine is a line of a known shape.
type LogLine struct {
	Kind LogKind
	// From is the pod that logged it.
	From string
	// At is zero if the log does not tell.
	At time.Time
	// Node is the node that the line is about, if it names one.
	Node string
	// Pod is the pod that a drain is waiting for, as namespace/name, if the line names one.
	Pod string
	// Text is bounded, and free of whatever could be a secret.
	Text string
}

// LogKind is the shape of a line.
type LogKind uint8

// The shapes.
const (
	// LogOSError is the daemon's failure to pull or install an OS image, a kernel or an extension.
	LogOSError LogKind = iota
	// LogSyncError is any other error that the daemon went on to report.
	LogSyncError
	// LogDrainFailed is the end of an attempt at a drain. There is one for each pod that it names.
	LogDrainFailed
	// LogEvictionRefused is the API server's answer to one eviction. It names no node.
	LogEvictionRefused
	// LogRenderWaits is the controller's reason for not rendering a pool.
	LogRenderWaits
)
