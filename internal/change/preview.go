package change

import (
	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/disruption"
	"mcremediation.io/operator/internal/pick"
)

// Preview is what a proposal would do.
type Preview struct {
	// Findings are the faults that it would bring, the worst first.
	Findings []Finding
	// Rollouts are the pools whose nodes would update.
	Rollouts []Rollout
	// Unjudged could hide a fault: the data to decide it is absent or redacted.
	Unjudged []Remark
	// Notes are worth a look, and break nothing.
	Notes []Remark
	// NotExamined says what only a cluster could show, if there was none.
	NotExamined []string
}

// Finding is a fault that a proposal would bring. It has no actions.
type Finding struct {
	v1alpha1.Finding
	// Objects are those of the proposal that bring it.
	Objects []Ref
	// Path is the path on the host, or the name of the unit, that it is about, if any.
	Path string
	// Certain is true if the fault is new, and follows whatever else may be applied with the proposal.
	Certain bool
	// AlsoIn has the other pools with the same fault in the same config. It is one finding for them all.
	AlsoIn []Hit
}

// Hit is a pool that has a fault.
type Hit struct {
	Pool    string
	Certain bool
}

// Remark is a sentence about some objects of a proposal.
type Remark struct {
	Text    string
	Objects []Ref
}

// Rollout is a pool whose nodes would update.
type Rollout struct {
	Pool string
	// Paused and RenderDegraded each put the rollout off.
	Paused, RenderDegraded bool
	Nodes                  []string
	// Cost is the highest of any node. Disturbed is how many have it, which is fewer than all where some are behind the rest.
	Cost      disruption.Cost
	Disturbed int
	// Objects are those of the proposal that have a part in it.
	Objects []Ref
}

// Texts returns the text of each remark.
func Texts(remarks []Remark) []string {
	return pick.Names(remarks, func(r Remark) string { return r.Text })
}
