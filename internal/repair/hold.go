package repair

import (
	"context"
	"fmt"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/text"
)

// checkStep follows a step whose write has been made. One on a node stays under way only while it would be allowed anew.
func (p *pass) checkStep(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	step := currentStep(r)
	node, f := p.Nodes[step.Node], p.judge.Finding(r.Status.Finding.Subject)
	if p.lacksLease(r, node) && p.fresh() {
		// This comes first, since a step that ends leaves only the Lease to say that it may have left a forcefile.
		err := p.holdLease(ctx, r)
		if err == nil {
			p.wakeAt(p.Now.Add(time.Millisecond))
			return nil
		}
		p.note(err) // it must not keep the step from being stopped
	}
	progress, err := p.Actions[step.Action].Check(ctx, p.request(r, len(r.Status.Steps)-1))
	switch {
	case err == nil && progress.Done:
		return p.finishStep(ctx, i, r, progress)
	case node != nil && action.Of(step.Action).Forces && onTheMend(f) && !answering(node):
		// The node recovers by itself. A forcefile left on it would turn its next update into a reboot.
		return p.abandonStep(ctx, i, r, step.Step, f)
	case err != nil:
		return p.stepError(ctx, i, r, err)
	}
	if objection := p.objection(r, node, f); objection != "" {
		// The sweep then stops the agent, and sees to it that no forcefile is left.
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, fmt.Sprintf("Stopped during %s. %s", step.Action, objection))
	}
	if p.past(step.AppliedAt.Time, p.Timeouts.Step) {
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, fmt.Sprintf("%s did not finish in time. %s", step.Action, progress.Message))
	}
	step.Message = progress.Message
	return p.report(ctx, i, r, v1alpha1.PhaseRunning, v1alpha1.ReasonStepRunning, progress.Message)
}

func (p *pass) finishStep(ctx context.Context, i int, r *v1alpha1.MCRepair, progress execute.Progress) error {
	step := currentStep(r)
	if concluder, concludes := p.Actions[step.Action].(execute.Concluder); concludes {
		if !p.fresh() {
			return nil
		}
		if err := concluder.Conclude(ctx, p.request(r, len(r.Status.Steps)-1), progress); err != nil {
			return p.stepError(ctx, i, r, err)
		}
	}
	if step.Message, step.FinishedAt = progress.Message, p.now(); !progress.Unseen {
		step.Result = v1alpha1.StepSucceeded
	}
	p.wakeAt(p.Now.Add(time.Millisecond))
	if len(r.Status.Steps) >= len(r.Status.Plan.Steps) {
		return p.report(ctx, i, r, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO, waitingForMCO)
	}
	return p.saveNow(ctx, i, r)
}

// answering reports whether a node does what it would once its daemon has taken a forcefile.
func answering(node *cluster.Node) bool {
	return node.DrainOutstanding() || node.Rebooting || !node.Ready
}

// objection says why the current step must be withdrawn. It is empty if it need not be, or has no agent to stop.
func (p *pass) objection(r *v1alpha1.MCRepair, node *cluster.Node, f *diagnosis.Finding) string {
	step := currentStep(r).Step
	if node == nil {
		return ""
	}
	if why := mco.Untouchable(node); why != "" {
		return "The node is left alone because " + why + "."
	}
	if why := action.Of(step.Action).During(node); why != "" {
		return why
	}
	switch {
	case onTheMend(f):
		return p.judge.Consent(p.caseOf(r, &diagnosis.Finding{Finding: r.Status.Finding}, step)).Message
	case !p.judge.CalledFor(step, f):
		return text.Sentences("The cluster has changed.", f.Summary, f.Advice)
	}
	return p.judge.Hold(p.caseOf(r, f, step)).Message
}

// lacksLease reports whether the Lease that a step took has been deleted, or does not have the step's force on record.
func (p *pass) lacksLease(r *v1alpha1.MCRepair, node *cluster.Node) bool {
	if node == nil || !r.Status.Plan.Disruptive {
		return false
	}
	held := p.Leases.Nodes[node.Name]
	return !held.Excludes(p.Holder, p.Now) && (held.Holder != p.Holder || held.Force == nil && action.Of(currentStep(r).Action).Forces)
}
