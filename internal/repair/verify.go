package repair

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

const waitingForMCO = "The steps are taken. Waiting to see the subject recover."

// verdict is what the cluster shows of a repair whose steps are taken.
type verdict struct {
	phase   v1alpha1.Phase
	reason  v1alpha1.Reason
	message string
}

var waiting = verdict{v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO, waitingForMCO}

func recovered(message string, args ...any) verdict {
	return verdict{v1alpha1.PhaseSucceeded, v1alpha1.ReasonRecovered, fmt.Sprintf(message, args...)}
}

func stillStuck(f *diagnosis.Finding) verdict {
	v := verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck, "The steps were taken, and the subject is still stuck."}
	if f != nil {
		v.message += fmt.Sprintf(" %s: %s", f.Cause, f.Summary)
	}
	return v
}

func (p *pass) verify(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	f := p.judge.Finding(r.Status.Finding.Subject)
	if beyondRepair(f) {
		f = nil
	}
	var v verdict
	switch subject := r.Status.Finding.Subject; {
	case action.Of(lastStep(r).Action).Outcome != nil:
		v = p.outcomeVerdict(r)
	case subject.Kind == v1alpha1.SubjectPool:
		v = p.poolVerdict(r, p.Pools[subject.Name], f)
	case subject.Kind != v1alpha1.SubjectNode:
		v = p.controlPlaneVerdict(r, f)
	case f != nil && r.Status.Reason == v1alpha1.ReasonLeftCordoned:
		v = verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, "The node was Done and left cordoned. It now has a new fault, which gets a repair of its own."}
	case !onTheMend(f) && p.judge.ForceWithdrawn(r):
		v = verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, "The step ended before the daemon acted on it, and what it left on the host has been withdrawn."}
		lastStep(r).Result, lastStep(r).Message = v1alpha1.StepFailed, v.message
	case p.awaitsReports(lastStep(r)) && p.judge.CalledFor(lastStep(r).Step, f):
		v = verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, "The node seemed to be on the mend, so the step was not taken. It is needed after all, and gets a repair of its own."}
	case f == nil && forceStopped(r, p.Nodes[subject.Name]) && !p.judge.ForceWithdrawn(r):
		return p.markStoppedForce(ctx, i, r)
	case needsFollowUp(r, f):
		return p.followUp(ctx, i, r, f)
	default:
		node := p.Nodes[subject.Name]
		if v = p.nodeVerdict(r, node, f); isDone(node, f) && !v.phase.Finished() {
			endApproval(r)
		}
		if v.reason == v1alpha1.ReasonStillStuck && needsRecheck(r, f) {
			return p.recheck(ctx, i, r, f)
		}
	}
	if v.phase.Finished() {
		return p.end(ctx, i, r, v.phase, v.reason, v.message)
	}
	return p.report(ctx, i, r, v.phase, v.reason, v.message)
}

// beyondRepair reports whether a finding shows only once the subject is rid of the faults that a repair is for.
// The repair of a failed build goes by its step's outcome instead.
func beyondRepair(f *diagnosis.Finding) bool {
	return f != nil && slices.Contains([]v1alpha1.Cause{v1alpha1.CauseLeftCordoned, v1alpha1.CauseImageBuildFailed, v1alpha1.CausePinnedImagesFailed}, f.Cause)
}

func lastStep(r *v1alpha1.MCRepair) *v1alpha1.StepStatus {
	return &r.Status.Steps[len(r.Status.Steps)-1]
}

func (p *pass) poolVerdict(r *v1alpha1.MCRepair, pool *cluster.Pool, f *diagnosis.Finding) verdict {
	mended := f == nil || f.Cause == v1alpha1.CauseStalled && pool.Paused
	switch {
	case mended && !mco.RenderDegraded(pool):
		return recovered("The pool renders again, to %s. The MCO rolls that out.", pool.Target.Name)
	case f != nil && f.Cause != v1alpha1.CauseRecovering && p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Reaction),
		p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Step):
		return stillStuck(f)
	}
	return waiting
}

func (p *pass) controlPlaneVerdict(r *v1alpha1.MCRepair, f *diagnosis.Finding) verdict {
	if stopgap := action.Of(lastStep(r).Action).Stopgap; stopgap != nil && stopgap(p.Snapshot) != "" {
		return recovered("%s", stopgap(p.Snapshot))
	}
	set := p.ControlPlane
	changing := slices.ContainsFunc(set.Masters, func(m cluster.Master) bool { return m.Replaces != "" || m.Deleting })
	switch {
	case len(set.Lost) > 0:
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, "Not all of the original masters were kept. Gone or being deleted: " + text.List(set.Lost) + "."}
	case f == nil && set.Verdict == cluster.VerdictUpdated && !changing:
		return recovered("The set's operator counts all of the masters as up to date.")
	case f != nil && p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Reaction), p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Recovery):
		return stillStuck(f)
	}
	return waiting
}

func isDone(node *cluster.Node, f *diagnosis.Finding) bool {
	return node.DoneOn(node.DesiredConfig) && f == nil
}

func (p *pass) nodeVerdict(r *v1alpha1.MCRepair, node *cluster.Node, f *diagnosis.Finding) verdict {
	done := isDone(node, f)
	switch {
	case onlyLeftovers(f):
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, f.Summary + " The plan does not cover that, so it gets a repair of its own."}
	case done && node.Cordoned && !node.DrainOutstanding() && p.leftCordoned(r, node):
		return verdict{v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonLeftCordoned,
			"The node is Done, but still cordoned. If nobody wants that, run: oc adm uncordon " + node.Name}
	case done && node.Serving():
		return recovered("The node is Done on %s, Ready and schedulable.%s", node.CurrentConfig, p.unexamined(r))
	case node.Parked && f != nil && len(f.Steps) == 0, // its daemon will do nothing until a person sends it on
		node.Failed() && node.Note != cluster.NoteOutdated && !p.onTheMove(node, f) && p.hadItsChance(r, node):
		return stillStuck(f)
	case p.drainStillHeld(r, f):
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck, "The step was taken, and the drain has had its next try. What still holds it gets a repair of its own. " + f.Summary}
	case p.staysDown(r, node, f):
		return stillStuck(f)
	case p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Recovery):
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, "The steps were taken, and the node did not finish its update in time."}
	}
	return waiting
}

// staysDown reports whether a step that was meant to bring a NotReady node back has had its time, and has not.
func (p *pass) staysDown(r *v1alpha1.MCRepair, node *cluster.Node, f *diagnosis.Finding) bool {
	last := lastStep(r)
	return f != nil && f.Cause == v1alpha1.CauseNodeDown && slices.Contains(last.Cautions, v1alpha1.CautionNodeNotReady) &&
		p.past(last.FinishedAt.Time, p.Timeouts.Step) && p.past(node.Reported, p.Timeouts.Step)
}

// leftCordoned reports whether a Done node's cordon is no longer the MCO's to lift. Old daemons say Done first.
func (p *pass) leftCordoned(r *v1alpha1.MCRepair, node *cluster.Node) bool {
	if node.DesiredDrain != "" && mco.DrainedFor(node) == "" {
		return true // its request to uncordon has been carried out
	}
	return p.past(slices.MaxFunc([]time.Time{lastStep(r).FinishedAt.Time, node.ReadySince, node.Reported}, time.Time.Compare), p.Timeouts.Reaction)
}

// onTheMove reports whether a node shows that it is being updated, whatever its state still says.
func (p *pass) onTheMove(node *cluster.Node, f *diagnosis.Finding) bool {
	return !node.Ready || p.judge.Updating(node) || f != nil && f.Cause == v1alpha1.CauseRecovering
}

// hadItsChance reports whether the daemon of a failed node would have shown some progress by now. A write of its own
// is no sign that it has failed again: it also writes for other reasons, and just before it reports Done.
func (p *pass) hadItsChance(r *v1alpha1.MCRepair, node *cluster.Node) bool {
	last, patience := lastStep(r), p.Timeouts.Update
	if action.Of(last.Action).ShowsAtOnce(last.Step, node) {
		patience = p.Timeouts.Reaction
	}
	since := slices.MaxFunc([]time.Time{last.FinishedAt.Time, node.ReadySince}, time.Time.Compare)
	return p.past(since, patience) && p.past(node.Reported, p.Timeouts.Settle)
}
