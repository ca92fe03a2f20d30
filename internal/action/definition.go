// Package action declares each kind of repair step: who may allow it, what it costs, what stands in its way,
// and how it is put into words. It is pure. Package execute makes the writes.
//
// Whatever a definition leaves out counts as the dangerous case.
package action

import (
	"cmp"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
)

// Definition is all that the rest of the program knows about an action.
type Definition struct {
	Name v1alpha1.Action

	// Setting reads the action's field of a policy. Without one, the operator never takes the action.
	Setting func(v1alpha1.ActionPermissions) v1alpha1.Permission
	// Default stands in for an empty setting. It is Approve if left out.
	Default v1alpha1.Permission
	// NeverAutomatic makes a policy that sets the action to Automatic invalid.
	NeverAutomatic bool
	// ImageMode says whether the action works on a node or a pool in image mode. If left out, it is never planned there.
	ImageMode ImageMode
	// OptionalRole is the manifest that grants the action's right, if no install does. Its executor says when that is missing,
	// and oc mcr repair takes such a step beside a running operator too.
	OptionalRole string
	// NeedsImage reports whether a step in image mode sends its node to the pool's target, and so must name that target's image.
	NeedsImage func(v1alpha1.Step) bool
	// Instead tells a person how to take a step for which a policy has no setting.
	Instead func(v1alpha1.Step) string

	// Describe says what a step does, and AsFollowUp says it of a step that may turn out to be needed.
	Describe   func(v1alpha1.Step) string
	AsFollowUp string
	// ByHand gives the shell commands that do the same, with oc and what a node has. Nothing in them may come from a node's reason.
	ByHand func(*cluster.Snapshot, v1alpha1.Step) []Command
	// GuardsTheRest is true if later steps do harm unless this one has succeeded, so that their commands must stop when its last one fails.
	GuardsTheRest bool

	// Cost says what a step would disrupt. If left out, the step is disruptive.
	Cost func(*cluster.Snapshot, v1alpha1.Step) Cost
	// Before says why a step on a node must not be planned. If left out, all that would forbid a reboot applies.
	Before func(Scene) string
	// RacesOldTarget reports whether a step must wait for the daemon to show that it has read its desiredConfig.
	// A try that has begun goes on with the one that it read, for however long it takes.
	RacesOldTarget func(*cluster.Snapshot, v1alpha1.Step) bool
	// During says why a step that is under way on a node must be withdrawn, beyond what the policy asks.
	During func(*cluster.Node) string
	// ShowsAtOnce reports whether the daemon would show its reaction to a finished step at its next try.
	// If left out, the node gets as long as an update can take.
	ShowsAtOnce func(v1alpha1.Step, *cluster.Node) bool

	// FreesDrain is true for a step that is taken while a drain is outstanding, and that the drain answers rather than the daemon.
	FreesDrain bool
	// Crowds reports whether a step must wait until a drain has had its next try after another repair's step of the same action.
	Crowds func(step, other v1alpha1.Step) bool
	// Repeats reports whether the first step of an earlier repair, for the same subject and cause, was an attempt at the same thing.
	// If left out, every such repair was.
	Repeats func(s *cluster.Snapshot, step v1alpha1.Step, earlier v1alpha1.StepStatus) bool
	// Outcome is for a step that sets long work going. It says what has come of that, with a sentence. If left out, the finding tells.
	Outcome func(*cluster.Snapshot, v1alpha1.Step) (Outcome, string)

	// Patience is how long a node must have shown its error before the plan starts, however short the policy's grace period is.
	Patience time.Duration

	// Task is what the node agent does for the step, if anything.
	Task agent.Task
	// Recheck is a read-only task that tells whether the step's work still stands. It is run before the step counts as in vain.
	Recheck agent.Task
	// Forces is true if the step leaves the daemon a forcefile or a true copy, and so causes a reboot that no update calls for.
	Forces bool
	// KeepsTrying is true if the daemon repeats such an update until it works. A node that is Done without the reboot then needed none.
	KeepsTrying bool
	// MendsCluster is true if a step on one node mends every node that names the same config.
	MendsCluster bool

	// Stopgap is set for a step that only keeps things from getting worse. It races another controller, so it has
	// no grace period and does not wait for later steps' approval, and alone it is no attempt.
	// It gives the repair's last words once the step is seen to hold, and nothing until then.
	Stopgap func(*cluster.Snapshot) string
	// Stands reports whether what a step left is still in force. Its repair is kept for as long.
	Stands func(*cluster.Snapshot, v1alpha1.Step) bool
	// UndoWarning says what reversing a step leads to. If left out, the step cannot be undone.
	UndoWarning func(v1alpha1.Step) string
}

// Permission is what a policy says of the action.
func (d Definition) Permission(settings v1alpha1.ActionPermissions) v1alpha1.Permission {
	if d.Setting == nil {
		return v1alpha1.PermissionNever
	}
	return cmp.Or(d.Setting(settings), d.Default, v1alpha1.PermissionApprove)
}

// withDefaults fills in the dangerous case, so that callers need not ask what was declared.
func (d Definition) withDefaults() Definition {
	if d.Describe == nil {
		d.Describe = func(v1alpha1.Step) string { return string(d.Name) + "." }
	}
	if d.ByHand == nil {
		d.ByHand = func(*cluster.Snapshot, v1alpha1.Step) []Command { return nil }
	}
	if d.Cost == nil {
		d.Cost = func(*cluster.Snapshot, v1alpha1.Step) Cost { return unknownCost }
	}
	if d.Before == nil {
		d.Before = Scene.againstReapplying
	}
	if d.RacesOldTarget == nil {
		d.RacesOldTarget = func(s *cluster.Snapshot, step v1alpha1.Step) bool { return d.Task != "" && mayHoldOldTarget(s, step) }
	}
	if d.During == nil {
		d.During = func(*cluster.Node) string { return "" }
	}
	if d.ShowsAtOnce == nil {
		d.ShowsAtOnce = func(v1alpha1.Step, *cluster.Node) bool { return false }
	}
	if d.Repeats == nil {
		d.Repeats = func(*cluster.Snapshot, v1alpha1.Step, v1alpha1.StepStatus) bool { return true }
	}
	if d.Stands == nil {
		d.Stands = func(*cluster.Snapshot, v1alpha1.Step) bool { return false }
	}
	d.AsFollowUp = cmp.Or(d.AsFollowUp, "If it is then needed, take the step "+string(d.Name)+" too.")
	return d
}
