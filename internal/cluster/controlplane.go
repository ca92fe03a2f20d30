package cluster

// ControlPlane is what matters of the ControlPlaneMachineSet and its Machines.
type ControlPlane struct {
	// Held is true while our hold is on the set.
	Held bool
}
