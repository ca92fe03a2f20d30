package repair

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/repair/policy"
)

// approvalLifetime is how long an approval may go unused.
const approvalLifetime = 7 * 24 * time.Hour

// review keeps a repair that has not started in step with the cluster, and starts it when it may.
func (p *pass) review(ctx context.Context, i int) error {
	r := p.Repairs[i].DeepCopy()
	f := p.judge.Finding(r.Status.Finding.Subject)
	if f == nil {
		p.finish(r, v1alpha1.PhaseResolved, v1alpha1.ReasonFindingGone, "The finding went away without the operator.")
	} else if _, covered := p.Coverage[f.Pool]; !covered {
		p.finish(r, v1alpha1.PhaseResolved, v1alpha1.ReasonNoPolicy, "No policy looks after the subject any more. It was not repaired.")
	} else if d := p.decide(r, f); !d.Go() || !p.fresh() {
		p.show(r, d)
	} else {
		r.Status.StartedAt = p.now()
		return p.beginStep(ctx, i, r, r.Status.Plan.Steps[0])
	}
	p.saveLater(i, r)
	return nil
}

// decide brings the repair's finding and plan up to date, and asks the policy.
func (p *pass) decide(r *v1alpha1.MCRepair, f *diagnosis.Finding) policy.Decision {
	status := &r.Status
	status.Policy = p.Coverage[f.Pool].Name
	// The history is of more use with the fault's name in it than with "Recovering".
	if f.Cause != v1alpha1.CauseRecovering || status.Finding.Cause == "" {
		since := status.Finding.Since
		sameCause := status.Finding.Cause == f.Cause
		status.Finding = *f.DeepCopy()
		if sameCause {
			status.Finding.Since = since
		}
	}
	made := p.judge.Plan(f)
	var next *v1alpha1.Plan
	if made != nil {
		next = &made.Plan
	}
	lapsed := r.Approved() && status.ApprovedAt != nil && p.past(status.ApprovedAt.Time, approvalLifetime)
	if lapsed || !equality.Semantic.DeepEqual(status.Plan, next) || next != nil && status.PlannedAt == nil {
		status.Plan, status.PlannedAt = next.DeepCopy(), nil
		if next != nil {
			status.PlanRevision++
			status.PlannedAt = p.now()
		}
	}
	status.PlanID = planID(r)
	if !r.Approved() {
		status.ApprovedAt = nil
	} else if status.ApprovedAt == nil {
		status.ApprovedAt = p.now()
	}
	d := p.judge.Start(policy.Case{Repair: r, Finding: f, Plan: made})
	p.wakeAt(d.Until)
	return d
}

// show puts a decision into the status of a repair that is not starting in this pass.
func (p *pass) show(r *v1alpha1.MCRepair, d policy.Decision) {
	if d.Go() {
		// Many repairs look ready until the first of them has started, so this is no reason to rewrite them all.
		p.outcome.NeedsFresh = true
		if r.Status.Phase == v1alpha1.PhasePending {
			return
		}
		d = policy.Decision{Phase: v1alpha1.PhasePending, Reason: v1alpha1.ReasonStarting, Message: "Checking the plan against the live cluster."}
	}
	if d.Phase == v1alpha1.PhaseAwaitingApproval {
		if r.Spec.ApprovedPlan != "" {
			d.Message += " The approval in spec is for an earlier plan, or has lapsed."
		}
		d.Message += " Run: oc mcr approve " + r.Name
	}
	r.Status.Phase, r.Status.Reason, r.Status.Message = d.Phase, d.Reason, d.Message
}

// planID cannot be guessed before the repair exists, and never comes back once the plan has changed.
func planID(r *v1alpha1.MCRepair) string {
	if r.Status.Plan == nil {
		return ""
	}
	plan, _ := json.Marshal(r.Status.Plan) // strings and booleans always encode
	// The letter keeps YAML from reading an ID as a number.
	return "p" + digest(fmt.Sprint(r.UID, r.Status.PlanRevision, r.Status.Finding.Cause, string(plan)))
}

// now is in whole seconds, as the API server stores it.
func (p *pass) now() *metav1.Time { return new(metav1.NewTime(p.Now).Rfc3339Copy()) }

func (p *pass) finish(r *v1alpha1.MCRepair, phase v1alpha1.Phase, reason v1alpha1.Reason, message string) {
	r.Status.Phase, r.Status.Reason, r.Status.Message, r.Status.FinishedAt = phase, reason, message, p.now()
	if step := currentStep(r); step != nil {
		step.Result, step.Message, step.FinishedAt = v1alpha1.StepFailed, message, p.now()
	}
}
