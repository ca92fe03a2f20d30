package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/lease"
	"mcremediation.io/operator/internal/policy"
)

// sweep removes the agent pods and Leases that no repair needs, and renews the Leases that one does.
// It goes by what exists, so it also clears up after a repair that was deleted.
func (p *pass) sweep(ctx context.Context) error {
	pods, nodes := map[string]bool{}, map[string]bool{}
	for _, r := range p.Repairs {
		if !r.Status.Phase.InProgress() {
			continue
		}
		if r.Status.Finding.Subject.Kind == v1alpha1.SubjectNode {
			nodes[r.Status.Finding.Subject.Name] = true
		}
		if currentStep(r) != nil {
			pods[action.AgentPodName(stepID(r, len(r.Status.Steps)-1))] = true
		}
	}
	var errs []error
	for i := range p.AgentPods {
		pod := &p.AgentPods[i]
		nodeExists := p.Nodes[pod.Spec.NodeName] != nil
		if !pods[pod.Name] && (pod.DeletionTimestamp == nil || !nodeExists) && p.fresh() {
			errs = append(errs, p.Agents.Stop(ctx, pod, nodeExists))
		}
	}
	for _, held := range p.Leases {
		switch {
		case held.Holder != p.Holder:
			if held.Ours() && !held.Valid(p.Now) && p.fresh() { // left by a command that was killed
				errs = append(errs, lease.Keeper{Client: p.Keeper.Client, Holder: held.Holder}.Release(ctx, held.Node))
			}
		case nodes[held.Node] && p.Nodes[held.Node] != nil:
			if p.past(held.Renewed, lease.RenewAfter) && p.fresh() {
				errs = append(errs, p.Keeper.Hold(ctx, p.Nodes[held.Node], p.Now))
			}
		case p.stillDisrupted(held):
			p.wakeAt(held.Expires)
		case p.fresh():
			errs = append(errs, p.Keeper.Release(ctx, held.Node))
		}
	}
	return errors.Join(errs...)
}

// stillDisrupted reports whether what a repair set off is going on without it.
func (p *pass) stillDisrupted(held lease.Lease) bool {
	node := p.Nodes[held.Node]
	if node == nil || !held.Valid(p.Now) {
		return false
	}
	agentRuns := slices.ContainsFunc(p.AgentPods, func(pod corev1.Pod) bool {
		return pod.Spec.NodeName == node.Name && pod.Status.Phase == corev1.PodRunning
	})
	return agentRuns || !node.Ready || p.judge.Updating(node)
}

// undo reverses what finished repairs did, where a person has asked for that.
func (p *pass) undo(ctx context.Context) error {
	var errs []error
	for i, old := range p.Repairs {
		claim, covered := p.Coverage[old.Status.Finding.Pool]
		asked := old.Spec.Undo && old.Status.Phase.Finished() && old.Status.UndoneAt == nil && old.Status.Reason != v1alpha1.ReasonUndoFailed
		if !asked || !slices.ContainsFunc(old.Status.Steps, p.undoable) || covered && claim.Observe || !p.fresh() {
			continue
		}
		r := old.DeepCopy()
		err := p.undoSteps(ctx, r)
		if failure := action.AsFailure(err); failure != nil {
			r.Status.Reason, r.Status.Message = v1alpha1.ReasonUndoFailed, "The undo failed: "+failure.Message
		} else if err != nil {
			errs = append(errs, fmt.Errorf("undoing %s: %w", r.Name, err))
			continue
		} else {
			r.Status.Reason, r.Status.Message, r.Status.UndoneAt = v1alpha1.ReasonUndone, "The repair has been undone, as spec.undo asked.", p.now()
		}
		errs = append(errs, p.save(ctx, i, r))
	}
	return errors.Join(errs...)
}

func (p *pass) undoable(step v1alpha1.StepStatus) bool {
	_, can := p.Actions[step.Action].(action.Undoer)
	return can && step.AppliedAt != nil
}

func (p *pass) undoSteps(ctx context.Context, r *v1alpha1.MCRepair) error {
	for index, step := range slices.Backward(r.Status.Steps) {
		if p.undoable(step) {
			if err := p.Actions[step.Action].(action.Undoer).Undo(ctx, p.request(r, index)); err != nil {
				return err
			}
		}
	}
	return nil
}

// prune deletes the oldest finished repairs beyond each policy's historyLimit, unless they still matter.
func (p *pass) prune() {
	open, finished := map[v1alpha1.Subject]bool{}, map[string][]*v1alpha1.MCRepair{}
	for _, r := range p.Repairs {
		if r.Status.Phase.Finished() && r.Status.FinishedAt != nil {
			finished[r.Status.Policy] = append(finished[r.Status.Policy], r)
		} else {
			open[r.Status.Finding.Subject] = true
		}
	}
	limits := map[string]int{}
	for _, claim := range p.Coverage {
		limits[claim.Name] = claim.HistoryLimit
	}
	for name, repairs := range finished {
		limit, known := limits[name]
		if !known {
			limit = policy.DefaultHistoryLimit
		}
		slices.SortFunc(repairs, func(a, b *v1alpha1.MCRepair) int { return a.Status.FinishedAt.Compare(b.Status.FinishedAt.Time) })
		for _, r := range repairs[:max(len(repairs)-limit, 0)] {
			if !open[r.Status.Finding.Subject] && !p.stillMatters(r) {
				p.writes = append(p.writes, func(ctx context.Context) error { return p.Store.Delete(ctx, r) })
			}
		}
	}
}

// stillMatters reports whether a finished repair counts as an attempt, or has a quarantine or a hold that stands.
func (p *pass) stillMatters(r *v1alpha1.MCRepair) bool {
	return policy.CountsAsAttempt(r, p.Now) || slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool {
		return step.Action == v1alpha1.ActionQuarantineConfig && action.Quarantined(p.Configs[step.Config]) ||
			step.Action == v1alpha1.ActionHoldControlPlane && p.ControlPlane != nil && p.ControlPlane.Held
	})
}
