package mco

import (
	"regexp"
	"slices"
	"strings"

	"mcremediation.io/operator/internal/cluster"
)

// Complaint is what the MCO's ClusterOperator says is wrong. A field is empty if its message does not tell.
type Complaint struct {
	Kind ComplaintKind
	// InUpgrade is true if the error keeps the operator from reaching a new release.
	InUpgrade bool
	// Pool, Component and MachineSets name what it waits for, or fails on.
	Pool, Component string
	MachineSets     []string
}

// ComplaintKind is a family of the operator's errors.
type ComplaintKind int

// The families.
const (
	OtherComplaint ComplaintKind = iota
	WaitsForPool
	WaitsForUnpause
	WaitsForPods
	WaitsForControllerConfig
	BootImagesFail
)

var (
	pausedPool      = compile(`(?i)pool ` + configName + ` (?:is|was) paused`)
	unreadyPool     = compile(`(?i)pool ` + configName + ` (?:is not ready|has not progressed)`)
	unreadyWorkload = compile(`(?i)(?:daemonset|deployment) ` + configName + ` is not ready`)
	machineSetError = regexp.MustCompile(`error syncing \w+ MachineSet ` + configName)
)

// ParseComplaint reads the error of a ClusterOperator, which may be nil. Before 4.14 Available repeats what Degraded says.
func ParseComplaint(o *cluster.Operator) Complaint {
	if o == nil {
		return Complaint{}
	}
	condition := o.Degraded
	if !condition.True {
		condition = o.Unavailable
	}
	message := condition.Message
	c := Complaint{InUpgrade: strings.HasPrefix(message, "Unable to apply")}
	switch has := func(text string) bool { return strings.Contains(message, text) }; {
	case capture(pausedPool, message) != "":
		c.Kind, c.Pool = WaitsForUnpause, capture(pausedPool, message)
	case has("bootimage update failed"):
		c.Kind = BootImagesFail
		for _, match := range machineSetError.FindAllStringSubmatch(message, -1) {
			c.MachineSets = append(c.MachineSets, match[1])
		}
		c.MachineSets = slices.Compact(slices.Sorted(slices.Values(c.MachineSets)))
	case capture(unreadyPool, message) != "", has("syncRequiredMachineConfigPools"), condition.Reason == "RequiredPoolsFailed":
		c.Kind, c.Pool = WaitsForPool, capture(unreadyPool, message)
	case capture(unreadyWorkload, message) != "":
		c.Kind, c.Component = WaitsForPods, capture(unreadyWorkload, message)
	case has("waitForControllerConfigToBeCompleted"):
		c.Kind = WaitsForControllerConfig
	}
	return c
}
