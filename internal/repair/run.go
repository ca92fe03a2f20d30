package repair

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/internal/repair/policy"
)

const maxErrorText = 1000

// carryOn moves on a repair that has started.
func (p *pass) carryOn(ctx context.Context, i int) error {
	r := p.Repairs[i].DeepCopy()
	step := currentStep(r)
	switch subject := r.Status.Finding.Subject; {
	case r.Status.Plan == nil || len(r.Status.Steps) == 0 || step != nil && p.Actions[step.Action] == nil:
		p.disown(i)
		return nil
	case !p.exists(subject):
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonSubjectGone, subject.String()+" has been deleted.")
	case step != nil && step.AppliedAt == nil:
		return p.resumeStep(ctx, i, r)
	case step != nil:
		return p.checkStep(ctx, i, r)
	case r.Status.Phase == v1alpha1.PhaseRunning && len(r.Status.Steps) < len(r.Status.Plan.Steps):
		return p.nextStep(ctx, i, r)
	}
	return p.verify(ctx, i, r)
}

func (p *pass) exists(subject v1alpha1.Subject) bool {
	switch subject.Kind {
	case v1alpha1.SubjectNode:
		return p.Nodes[subject.Name] != nil
	case v1alpha1.SubjectPool:
		return p.Pools[subject.Name] != nil
	default:
		return p.ControlPlane != nil
	}
}

// currentStep returns the step that has begun and not ended, or nil.
func currentStep(r *v1alpha1.MCRepair) *v1alpha1.StepStatus {
	if last := len(r.Status.Steps) - 1; last >= 0 && r.Status.Steps[last].FinishedAt == nil {
		return &r.Status.Steps[last]
	}
	return nil
}

func (p *pass) request(r *v1alpha1.MCRepair, index int) execute.Request {
	return execute.Request{Step: r.Status.Steps[index].Step, ID: stepID(r, index), Pool: r.Status.Finding.Pool, Snapshot: p.Snapshot}
}

func stepID(r *v1alpha1.MCRepair, index int) string {
	return fmt.Sprintf("%s-%d", digest(string(r.UID)), index+1)
}

// end finishes a repair that has started. Nothing is concluded from a cache.
func (p *pass) end(ctx context.Context, i int, r *v1alpha1.MCRepair, phase v1alpha1.Phase, reason v1alpha1.Reason, message string) error {
	if !p.fresh() {
		return nil
	}
	p.finish(r, phase, reason, message)
	return p.saveNow(ctx, i, r)
}

func (p *pass) report(ctx context.Context, i int, r *v1alpha1.MCRepair, phase v1alpha1.Phase, reason v1alpha1.Reason, message string) error {
	r.Status.Phase, r.Status.Reason, r.Status.Message = phase, reason, message
	return p.saveNow(ctx, i, r)
}

// beginStep saves the intent, and only then writes. The step has just been allowed in a fresh World.
func (p *pass) beginStep(ctx context.Context, i int, r *v1alpha1.MCRepair, step v1alpha1.Step) error {
	r.Status.Steps = append(r.Status.Steps, v1alpha1.StepStatus{Step: step, StartedAt: *p.now()})
	if err := p.report(ctx, i, r, v1alpha1.PhaseRunning, v1alpha1.ReasonStepRunning, "Taking the step "+string(step.Action)+"."); err != nil {
		return err
	}
	return p.applyStep(ctx, i, r, false)
}

func (p *pass) applyStep(ctx context.Context, i int, r *v1alpha1.MCRepair, begun bool) error {
	step, request := currentStep(r), p.request(r, len(r.Status.Steps)-1)
	request.Begun = begun
	err := p.holdLease(ctx, r, step.Step)
	if err == nil {
		err = p.Actions[step.Action].Apply(ctx, request)
	}
	if errors.Is(err, lease.ErrHeld) {
		p.wakeAt(p.Now.Add(time.Second))
		return nil
	}
	if err != nil {
		return p.stepError(ctx, i, r, err)
	}
	step.AppliedAt = p.now()
	p.wakeAt(p.Now.Add(time.Millisecond)) // the World is from before the write, so the check needs another
	return p.saveNow(ctx, i, r)
}

func (p *pass) holdLease(ctx context.Context, r *v1alpha1.MCRepair, step v1alpha1.Step) error {
	node := p.Nodes[step.Node]
	if node == nil || !r.Status.Plan.Disruptive && action.Of(step.Action).Cost(p.Snapshot, step).Harmless {
		return nil
	}
	if err := p.Keeper.Hold(ctx, node, p.Now); err != nil {
		return fmt.Errorf("taking the Lease of %s: %w", node.Name, err)
	}
	return nil
}

// stepError fails the repair if trying again is pointless, or has gone on for too long.
func (p *pass) stepError(ctx context.Context, i int, r *v1alpha1.MCRepair, err error) error {
	if failure := execute.AsFailure(err); failure != nil {
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, failure.Reason, mco.Sanitize(failure.Message, maxErrorText))
	}
	if p.past(currentStep(r).StartedAt.Time, p.Timeouts.Step) {
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, "The step kept failing: "+mco.Sanitize(err.Error(), maxErrorText))
	}
	return err
}

// resumeStep is for an intent whose write may or may not have been made.
func (p *pass) resumeStep(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	if !p.fresh() {
		return nil
	}
	step := currentStep(r)
	begun, err := p.Actions[step.Action].Begun(ctx, p.request(r, len(r.Status.Steps)-1))
	if err != nil {
		return p.stepError(ctx, i, r, err)
	}
	if !begun {
		if proceed, err := p.mayTake(ctx, i, r, step.Step, step.StartedAt.Time, p.Timeouts.Step); !proceed {
			return err
		}
	}
	return p.applyStep(ctx, i, r, begun)
}

func (p *pass) nextStep(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	taken := r.Status.Steps
	step := r.Status.Plan.Steps[len(taken)]
	if proceed, err := p.mayTake(ctx, i, r, step, taken[len(taken)-1].FinishedAt.Time, p.Timeouts.Recovery); !proceed {
		return err
	}
	return p.beginStep(ctx, i, r, step)
}

// mayTake checks a step afresh against the diagnosis and the policy: a repair's own status is never enough
// for a write. If the answer is no, it records why.
func (p *pass) mayTake(ctx context.Context, i int, r *v1alpha1.MCRepair, step v1alpha1.Step, since time.Time, limit time.Duration) (bool, error) {
	f := p.judge.Finding(r.Status.Finding.Subject)
	if !calledFor(step, f) {
		return false, p.abandonStep(ctx, i, r, step, f)
	}
	d := p.judge.Continue(policy.Case{Repair: r, Finding: f, Plan: plan.Make(p.Snapshot, []v1alpha1.Step{step}, nil)})
	p.wakeAt(d.Until)
	switch {
	case stops(d) || d.Phase == v1alpha1.PhaseAwaitingApproval:
		return false, p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, fmt.Sprintf("Stopped before %s. %s", step.Action, d.Message))
	case p.past(since, limit):
		return false, p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, fmt.Sprintf("%s could not be taken in time. %s", step.Action, d.Message))
	case !d.Go():
		return false, p.report(ctx, i, r, v1alpha1.PhaseRunning, d.Reason, d.Message)
	}
	return p.fresh(), nil
}

func calledFor(step v1alpha1.Step, f *diagnosis.Finding) bool {
	starts := func(steps []v1alpha1.Step) bool { return len(steps) > 0 && equality.Semantic.DeepEqual(steps[0], step) }
	return f != nil && (starts(f.Steps) || starts(f.Escalation))
}

// stops reports whether a decision withdraws consent, as opposed to asking for patience.
func stops(d policy.Decision) bool {
	switch d.Reason {
	case v1alpha1.ReasonNoPolicy, v1alpha1.ReasonPolicyConflict, v1alpha1.ReasonPolicyInvalid, v1alpha1.ReasonObserveMode, v1alpha1.ReasonPaused:
		return true
	default:
		return d.Phase == v1alpha1.PhaseNeedsHuman
	}
}

// abandonStep is for a step that the diagnosis no longer asks for. If the subject is on the mend, that may be our doing.
func (p *pass) abandonStep(ctx context.Context, i int, r *v1alpha1.MCRepair, step v1alpha1.Step, f *diagnosis.Finding) error {
	if !p.fresh() {
		return nil
	}
	node := p.Nodes[step.Node]
	rebooted := node != nil && step.BootID != "" && node.BootID != step.BootID
	if f != nil && f.Cause != v1alpha1.CauseRecovering && !rebooted {
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted,
			fmt.Sprintf("Stopped before %s, since the cluster has changed. %s %s", step.Action, f.Summary, f.Advice))
	}
	if current := currentStep(r); current != nil {
		current.FinishedAt, current.Message = p.now(), "The subject moved on before the step was seen to be taken."
	}
	return p.report(ctx, i, r, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO, waitingForMCO)
}

// checkStep follows a step whose write has been made.
func (p *pass) checkStep(ctx context.Context, i int, r *v1alpha1.MCRepair) error {
	step := currentStep(r)
	if node := p.Nodes[step.Node]; step.Action == v1alpha1.ActionForceReapply && node != nil && !node.Failed() && node.BootID == step.BootID {
		// The node has recovered by itself. A forcefile left on it would turn its next update into a reboot.
		return p.abandonStep(ctx, i, r, step.Step, nil)
	}
	progress, err := p.Actions[step.Action].Check(ctx, p.request(r, len(r.Status.Steps)-1))
	switch withdrawn := p.withdrawn(r); {
	case err != nil:
		return p.stepError(ctx, i, r, err)
	case progress.Done:
		step.Result, step.Message, step.FinishedAt = v1alpha1.StepSucceeded, progress.Message, p.now()
		p.wakeAt(p.Now.Add(time.Millisecond))
		if len(r.Status.Steps) >= len(r.Status.Plan.Steps) {
			return p.report(ctx, i, r, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO, waitingForMCO)
		}
		return p.saveNow(ctx, i, r)
	case withdrawn != "" && step.Node != "":
		// The sweep then stops the agent, which takes its forcefile back.
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted, fmt.Sprintf("Stopped during %s. %s", step.Action, withdrawn))
	case p.past(step.StartedAt.Time, p.Timeouts.Step):
		return p.end(ctx, i, r, v1alpha1.PhaseFailed, v1alpha1.ReasonTimedOut, fmt.Sprintf("%s did not finish in time. %s", step.Action, progress.Message))
	}
	step.Message = progress.Message
	return p.report(ctx, i, r, v1alpha1.PhaseRunning, v1alpha1.ReasonStepRunning, progress.Message)
}

// withdrawn says why a step that is under way must be stopped. It is empty if it need not be.
func (p *pass) withdrawn(r *v1alpha1.MCRepair) string {
	if r.Rejected() {
		return "The plan was rejected."
	}
	switch step, node := currentStep(r), p.Nodes[currentStep(r).Node]; {
	case node == nil:
	case mco.Untouchable(node) != "":
		return "The node is left alone because " + mco.Untouchable(node) + "."
	case step.Action == v1alpha1.ActionForceReapply && mco.WouldSkipDrain(node, node.DesiredConfig):
		return "The node has been uncordoned, and would be rebooted without a drain."
	}
	return p.judge.InForce(r.Status.Finding.Pool).Message
}
