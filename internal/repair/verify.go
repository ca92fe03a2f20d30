package repair

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/internal/repair/policy"
)

const (
	waitingForMCO = "The steps are taken. Waiting to see the subject recover."
	// maxFollowUps allows for one before a reboot and one after.
	maxFollowUps = 2
)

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
	var v verdict
	switch subject := r.Status.Finding.Subject; {
	case subject.Kind == v1alpha1.SubjectPool:
		v = p.poolVerdict(r, p.Pools[subject.Name], f)
	case subject.Kind != v1alpha1.SubjectNode:
		v = p.controlPlaneVerdict(r, f)
	case needsFollowUp(r, f):
		return p.followUp(ctx, i, r, f)
	default:
		v = p.nodeVerdict(r, p.Nodes[subject.Name], f)
	}
	if v.phase.Finished() {
		return p.end(ctx, i, r, v.phase, v.reason, v.message)
	}
	return p.report(ctx, i, r, v.phase, v.reason, v.message)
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
	set := p.ControlPlane
	changing := slices.ContainsFunc(set.Masters, func(m cluster.Master) bool { return m.Replaces != "" || m.Deleting })
	switch {
	case lastStep(r).Action == v1alpha1.ActionHoldControlPlane && set.Held:
		return recovered("The set is held, and replaces no master. The hold stays as a finding until the template is synced or the hold is undone.")
	case f == nil && set.Verdict == cluster.VerdictUpdated && !changing:
		return recovered("The set's operator counts all of the masters as up to date.")
	case f != nil && p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Reaction), p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Recovery):
		return stillStuck(f)
	}
	return waiting
}

func (p *pass) nodeVerdict(r *v1alpha1.MCRepair, node *cluster.Node, f *diagnosis.Finding) verdict {
	done := node.DoneOn(node.DesiredConfig) && f == nil
	switch {
	case done && node.Cordoned && !node.DrainOutstanding():
		return verdict{v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonLeftCordoned,
			"The node is Done, but still cordoned. If nobody wants that, run: oc adm uncordon " + node.Name}
	case done && node.Serving():
		return recovered("The node is Done on %s, Ready and schedulable.", node.CurrentConfig)
	case node.Failed() && !p.onTheMove(node, f) && p.hadItsChance(r, node):
		return stillStuck(f)
	case p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Recovery):
		return verdict{v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, "The steps were taken, and the node did not finish its update in time."}
	}
	return waiting
}

// onTheMove reports whether a node shows that it is being updated, whatever its state still says.
func (p *pass) onTheMove(node *cluster.Node, f *diagnosis.Finding) bool {
	return !node.Ready || p.judge.Updating(node) || f != nil && f.Cause == v1alpha1.CauseRecovering
}

// hadItsChance reports whether the daemon of a failed node would have shown some progress by now.
func (p *pass) hadItsChance(r *v1alpha1.MCRepair, node *cluster.Node) bool {
	last := lastStep(r)
	since := slices.MaxFunc([]time.Time{last.FinishedAt.Time, node.ReadySince}, time.Time.Compare)
	rebootDue := last.Action == v1alpha1.ActionForceReapply && node.BootID == last.BootID
	switch {
	case rebootDue || node.UpdatePending() && node.DesiredConfig != last.Config || last.Action == v1alpha1.ActionRetargetNode && node.UpdatePending():
		return p.past(since, p.Timeouts.Update)
	case last.Action == v1alpha1.ActionRestoreFiles && node.Reported.After(last.FinishedAt.Time):
		// It has looked again and failed again, unless it is between asking for its uncordon and reporting Done.
		return p.past(node.Reported, p.Timeouts.Settle) || p.past(since, p.Timeouts.Reaction)
	}
	return p.past(since, p.Timeouts.Reaction)
}

// needsFollowUp reports whether the node's finding now asks for just what the plan said might follow.
func needsFollowUp(r *v1alpha1.MCRepair, f *diagnosis.Finding) bool {
	if f == nil || len(f.Steps) != 1 || len(r.Status.Steps) >= len(r.Status.Plan.Steps)+maxFollowUps {
		return false
	}
	next := f.Steps[0]
	stated := slices.ContainsFunc(r.Status.Plan.FollowUps, func(step v1alpha1.Step) bool { return step.Action == next.Action })
	// Within the boot in which an agent has acted, the node's reason may be from before that.
	return stated && !slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool { return step.BootID != "" && step.BootID == next.BootID })
}

// followUp takes a follow-up. If the plan started without an approval and the follow-up needs one, it asks then.
func (p *pass) followUp(ctx context.Context, i int, r *v1alpha1.MCRepair, f *diagnosis.Finding) error {
	d := p.judge.Continue(policy.Case{Repair: r, Finding: f, Plan: plan.Make(p.Snapshot, f.Steps, nil)})
	p.wakeAt(d.Until)
	switch {
	case d.Go() && p.fresh():
		return p.beginStep(ctx, i, r, f.Steps[0])
	case d.Go():
		return nil
	case stops(d):
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, fmt.Sprintf("Stopped before %s. %s", f.Steps[0].Action, d.Message))
	case d.Phase == v1alpha1.PhasePending && r.Status.Phase.InProgress():
		if p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Recovery) {
			return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, "The follow-up could not be taken in time. "+d.Message)
		}
		return p.report(ctx, i, r, v1alpha1.PhaseVerifying, d.Reason, d.Message)
	}
	d.Message = "The follow-up is needed: " + f.Summary + " " + d.Message
	p.show(r, d)
	return p.saveNow(ctx, i, r)
}
