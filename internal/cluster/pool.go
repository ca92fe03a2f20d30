package cluster

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Pool is what matters of a MachineConfigPool.
type Pool struct {
	Name            string
	UID             types.UID
	ResourceVersion string
	Labels          labels.Set
	Created         time.Time
	Deleting        bool

	// NodeSelector and ConfigSelector match nothing where the pool's own is absent, empty or invalid.
	NodeSelector   labels.Selector
	ConfigSelector labels.Selector
	Paused         bool
	MaxUnavailable *intstr.IntOrString
	// Reselected is no earlier than the last change of ConfigSelector. It is zero if the object does not tell.
	Reselected time.Time
	// PausedBy is the field manager that paused the pool, if the object tells.
	PausedBy string
	// SelectsNothing is true if the pool's config selector is empty or invalid, so that the MCO never renders it.
	SelectsNothing bool

	// Target is the config that the pool is moving to, and Completed is the last one that reached all of its nodes.
	Target    Render
	Completed Render

	// MachineCount is how many nodes the MCO counts in the pool.
	MachineCount int
	// Conditions are the pool's conditions by type.
	Conditions map[string]Condition
}

// Render names a rendered config and the configs that it was merged from.
type Render struct {
	Name    string
	Sources []string
}

// Condition is an object's condition. Reason and Message are text from outside: bounded and free of control characters, but not trusted.
type Condition struct {
	True    bool
	Since   time.Time
	Reason  string
	Message string
}
