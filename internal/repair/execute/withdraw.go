package execute

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/internal/agent"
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

// Withdrew reports whether the pod of a withdrawal shows that it has done its job.
func Withdrew(pod *corev1.Pod) bool {
	progress, _ := progressOf(pod) // an error is no progress
	return progress.Done
}

// LeftNoForcefile reports whether the pod of a force shows that: its agent says so, or has never run.
func LeftNoForcefile(pod *corev1.Pod) bool {
	for _, status := range pod.Status.ContainerStatuses {
		if ended := status.State.Terminated; ended != nil {
			result, err := agent.ParseResult(ended.Message)
			return err == nil && result.Outcome != agent.Failed
		}
		if waiting := status.State.Waiting; waiting != nil {
			return cannotStart(waiting.Reason)
		}
	}
	return false
}
