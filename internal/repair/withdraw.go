package repair

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/internal/repair/execute"
	"mcremediation.io/operator/internal/repair/lease"
)

// retryWithdrawal is how long the pod of a withdrawal that has failed stays, before another is started.
const retryWithdrawal = time.Minute

// abandonedForce reports whether our Lease has a force on record whose step is over, and whose forcefile may not be.
func (p *pass) abandonedForce(held lease.Lease, inUse map[string]bool) bool {
	return held.Holder == p.Holder && held.MayHaveForcefile(p.Nodes[held.Node]) && !inUse[execute.AgentPodName(held.Force.StepID)]
}

// withdraw keeps at a force until an agent has said that its forcefile is gone. That needs no consent: it only takes
// back what we did. The Lease stays as the record, but is not renewed for this, or it would keep other remediators off a dead node.
func (p *pass) withdraw(ctx context.Context, held lease.Lease, inUse map[string]bool) error {
	force, node := held.Force, p.Nodes[held.Node]
	forcing, withdrawing := p.agentPod(execute.AgentPodName(force.StepID)), p.agentPod(execute.WithdrawalPodName(force.StepID))
	if fate := fateOf(forcing, withdrawing); fate != "" {
		if !p.fresh() {
			return nil
		}
		p.outcome.Withdrawing = append(p.outcome.Withdrawing, node.Name) // until its Lease has been tended
		return p.Keeper.SettleForce(ctx, node.Name, force.StepID, fate)
	}
	if withdrawing != nil {
		inUse[withdrawing.Name] = !execute.Over(withdrawing) || !p.past(withdrawing.CreationTimestamp.Time, retryWithdrawal)
	}
	if answering(node) {
		return nil // a drain would evict the agent, and a reboot settles it
	}
	p.outcome.Withdrawing = append(p.outcome.Withdrawing, node.Name)
	// An agent that is still being stopped takes its own forcefile back.
	if withdrawing != nil || forcing != nil && !execute.Over(forcing) || !p.fresh() {
		return nil
	}
	if err := p.Agents.Withdraw(ctx, node.Name, force.BootID, force.StepID); err != nil {
		return fmt.Errorf("withdrawing the forcefile of %s: %w", node.Name, err)
	}
	return nil
}

func fateOf(forcing, withdrawing *corev1.Pod) (fate lease.Fate) {
	if forcing != nil {
		fate = execute.FateByForce(forcing)
	}
	if fate == "" && withdrawing != nil {
		fate = execute.FateByWithdrawal(withdrawing)
	}
	return fate
}

func (p *pass) agentPod(name string) *corev1.Pod {
	if i := slices.IndexFunc(p.AgentPods, func(pod corev1.Pod) bool { return pod.Name == name }); i >= 0 {
		return &p.AgentPods[i]
	}
	return nil
}
