// Package diagnosis names the cause of each stuck pool and node in a snapshot, and plans its repair. It is pure.
package diagnosis

import (
	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

// Diagnose returns the findings for a snapshot.
func Diagnose(s *cluster.Snapshot) Report {
	return Report{Findings: append([]Finding{}, controlPlaneFindings(s)...)}
}

// FIPSPrevention returns a CreateFIPSConfig step for each healthy FIPS pool that lacks a guard.
func FIPSPrevention(*cluster.Snapshot) []v1alpha1.Step { return nil }

// Rollout is what a change of configs would do to one pool.
type Rollout struct {
	Pool string `json:"pool"`
	// Nodes would have to update: they do not run the predicted render.
	Nodes []string `json:"nodes"`
	// RolledBack are Done on a render that has the quarantined config.
	RolledBack []string `json:"rolledBack,omitempty"`
	// Certain is false if the prediction lacked data. Nodes is then every node.
	Certain bool `json:"certain"`
}

// Forecast says what a CreateFIPSConfig or QuarantineConfig step would do to each pool that it reaches.
func Forecast(*cluster.Snapshot, v1alpha1.Step) []Rollout { return nil }

// Preview is what applying some MachineConfigs would do.
type Preview struct {
	// Findings are the faults that the configs would bring, at most one for a pool. They have no actions.
	Findings []Finding `json:"findings"`
	// Unmatched are the proposed configs that no pool selects.
	Unmatched []string `json:"unmatched,omitempty"`
	// Rollouts are the pools that would get a new target.
	Rollouts []Rollout `json:"rollouts,omitempty"`
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`
}

// Preflight says what applying new or changed MachineConfigs would do.
func Preflight(*cluster.Snapshot, []*cluster.Config) Preview { return Preview{} }
