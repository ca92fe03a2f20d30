package execute

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/repair/lease"
)

// WithdrawalPodName is the name of the pod that withdraws the force of the step with this ID.
func WithdrawalPodName(stepID string) string { return AgentPodName(stepID) + "-withdraw" }

// Withdraw starts an agent that removes the forcefile which a step may have left.
func (a Agents) Withdraw(ctx context.Context, node, bootID, stepID string) error {
	return a.create(ctx, WithdrawalPodName(stepID), agent.Request{Task: agent.WithdrawForce, Node: node, BootID: bootID, StepID: stepID})
}

// Over reports whether an agent has ended, or cannot start.
func Over(pod *corev1.Pod) bool {
	progress, err := progressOf(pod)
	return progress.Done || err != nil
}

// FateByForce returns what the pod of a force shows of its forcefile, if anything.
func FateByForce(pod *corev1.Pod) lease.Fate {
	for _, status := range pod.Status.ContainerStatuses {
		if waiting := status.State.Waiting; waiting != nil && cannotStart(waiting.Reason) {
			return lease.Withdrawn
		}
	}
	switch outcomeOf(pod) {
	case agent.Done:
		return lease.Taken
	case agent.NothingToDo, agent.Mended:
		return lease.Needless
	case agent.NotTaken, agent.Interrupted, agent.WrongBoot, agent.WrongConfig, agent.NoConfig, agent.Refused:
		return lease.Withdrawn
	}
	return ""
}

// FateByWithdrawal returns what the pod of a withdrawal shows of the forcefile, if anything.
func FateByWithdrawal(pod *corev1.Pod) lease.Fate {
	switch outcomeOf(pod) {
	case agent.TooLate:
		return lease.Taken
	case agent.Done, agent.NothingToDo:
		return lease.Withdrawn
	}
	return ""
}

// outcomeOf is empty for an agent that has not ended, or has left no result.
func outcomeOf(pod *corev1.Pod) agent.Outcome {
	for _, status := range pod.Status.ContainerStatuses {
		if ended := status.State.Terminated; ended != nil {
			result, _ := agent.ParseResult(ended.Message) // an error comes with no outcome
			return result.Outcome
		}
	}
	return ""
}
