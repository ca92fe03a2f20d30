package repair

import (
	"context"
	"fmt"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/policy"
	"mcremediation.io/operator/internal/text"
)

// maxFollowUps allows for one before a reboot, one after it, and one once the node is Done.
const maxFollowUps = 3

// needsFollowUp reports whether the node's finding now asks for just what the plan said might follow.
func needsFollowUp(r *v1alpha1.MCRepair, f *diagnosis.Finding) bool {
	if f == nil || len(f.Steps) != 1 || len(r.Status.Steps) >= len(r.Status.Plan.Steps)+maxFollowUps {
		return false
	}
	next := f.Steps[0]
	// If the last step was an agent's in this boot, the node's reason may be from before that. Leftovers rest on no reason.
	acted := lastStep(r).BootID != "" && lastStep(r).BootID == next.BootID
	// After a force, so may a reason that asks for another.
	forcesAgain := hasForced(r) && action.Forces(f.Steps)
	return policy.IsFollowUp(r.Status.Plan, next) && !forcesAgain && (!acted || onlyLeftovers(f))
}

func hasForced(r *v1alpha1.MCRepair) bool {
	return slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool { return action.Of(step.Action).Forces })
}

// followUp takes a follow-up. If that needs an approval which the plan does not have, it asks then.
func (p *pass) followUp(ctx context.Context, i int, r *v1alpha1.MCRepair, f *diagnosis.Finding) error {
	c, inProgress := p.caseOf(r, f, f.Steps[0]), r.Status.Phase.InProgress()
	p.trackApproval(c, false)
	d := p.judge.Continue(c)
	p.wakeAt(d.Until)
	switch {
	case inProgress && p.past(lastStep(r).FinishedAt.Time, p.Timeouts.Recovery):
		// After so long, the node may have recovered unseen, and this may be a new fault.
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, text.Sentences("The follow-up could not be taken in time.", d.Message))
	case d.Go() && p.fresh():
		return p.beginStep(ctx, i, r, f.Steps[0])
	case d.Go():
		return nil
	case stops(d):
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, fmt.Sprintf("Stopped before %s. %s", f.Steps[0].Action, d.Message))
	case inProgress && d.Phase == v1alpha1.PhasePending:
		return p.report(ctx, i, r, v1alpha1.PhaseVerifying, d.Reason, d.Message)
	}
	d.Message = "The follow-up is needed: " + f.Summary + " " + d.Message
	p.show(r, d)
	return p.saveNow(ctx, i, r)
}
