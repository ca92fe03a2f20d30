package preflight

import (
	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/inspection"
)

// Kind names a risk. Later releases may add kinds.
type Kind string

// The kinds of risk.
const (
	Stuck           Kind = "Stuck"
	DrainWillBlock  Kind = "DrainWillBlock"
	PoolPaused      Kind = "PoolPaused"
	PoolBudgetSpent Kind = "PoolBudgetSpent"
	LatentDrift     Kind = "LatentDrift"
	FeatureRemoved  Kind = "FeatureRemoved"
	ImageOverridden Kind = "ImageOverridden"
	NotUpgradeable  Kind = "NotUpgradeable"
)

// Severity says what a risk does to an upgrade.
type Severity string

// The severities.
const (
	// Blocks means that the upgrade would not start, or would not reach every node that it is meant to.
	Blocks Severity = "Blocks"
	// Warns means that it may well get through, and that somebody should know first.
	Warns Severity = "Warns"
)

// SubjectPod is the kind of a DrainWillBlock's subject, whose name is namespace/name.
const SubjectPod v1alpha1.SubjectKind = "Pod"

// Risk is one thing that stands in the way of an upgrade. The text of a node's risk does not name the node, so that equal ones can be shown as one.
type Risk struct {
	Kind     Kind             `json:"risk"`
	Severity Severity         `json:"severity"`
	Subject  v1alpha1.Subject `json:"subject"`
	Summary  string           `json:"summary"`
	Advice   string           `json:"advice"`

	// Pool is the subject's, if it has one.
	Pool string `json:"pool,omitempty"`
	// Nodes are those that the risk lies on.
	Nodes []string `json:"nodes,omitempty"`
	// Culprits are the MachineConfigs to blame.
	Culprits []string `json:"culprits,omitempty"`
	// Cause is that of the finding, for Stuck.
	Cause v1alpha1.Cause `json:"cause,omitempty"`
	// Problem is what is wrong on the host, for LatentDrift.
	Problem inspection.Kind `json:"problem,omitempty"`
	// Pods counts the pods that are held alike, for DrainWillBlock. Blockers has the first few, of which the first is the subject.
	Pods     int                `json:"pods,omitempty"`
	Blockers []v1alpha1.Blocker `json:"blockers,omitempty"`
}

func blocksIf(condition bool) Severity {
	if condition {
		return Blocks
	}
	return Warns
}

func aboutPool(name string, r Risk) Risk {
	r.Subject, r.Pool = v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: name}, name
	return r
}
