package repair

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/repair/lease"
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
			pods[execute.AgentPodName(stepID(r, len(r.Status.Steps)-1))] = true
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
		errs = append(errs, p.tendLease(ctx, held, nodes[held.Node]))
	}
	return errors.Join(errs...)
}

func (p *pass) tendLease(ctx context.Context, held lease.Lease, inRepair bool) error {
	switch node := p.Nodes[held.Node]; {
	case held.Holder != p.Holder:
		if held.Ours() && !held.Valid(p.Now) && p.fresh() { // left by a command that was killed
			return lease.Keeper{Client: p.Keeper.Client, Holder: held.Holder}.Release(ctx, held.Node)
		}
	case inRepair && node != nil:
		if p.past(held.Renewed, lease.RenewAfter) && p.fresh() {
			return p.Keeper.Hold(ctx, node, p.Now)
		}
	case p.stillDisrupted(held):
		p.wakeAt(held.Expires)
	case p.fresh():
		return p.Keeper.Release(ctx, held.Node)
	}
	return nil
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
