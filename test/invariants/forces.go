package invariants

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
)

// attended reports whether the step's agent is there to take its forcefile back.
func (st *step) attended(s state) bool { return s.pods[st.Name] != nil && !ended(s.pods[st.Name]) }

// wanted reports whether the step's repair still stands.
func (st *step) wanted(s state) bool {
	r := st.repairIn(s)
	return !st.byOperator || r != nil && !r.Status.Phase.Finished()
}

// withdrawing reports whether the repairer had done its part to take the forcefile back, and the daemon was quicker.
// Deleting the pod of an agent that has died takes nothing back.
func (t *timeline) withdrawing(o outcome) bool {
	for _, w := range t.writes[o.cause.index+1:] {
		if w.Resource != "pods" || !t.isRepairer(w.User) || w.Received.After(o.Began) {
			continue
		}
		pod := decode[corev1.Pod](w.Response)
		stopsAgent := w.Verb == "delete" && w.Name == o.cause.Name && o.AgentRan
		if stopsAgent || w.Verb == "create" && taskOf(pod) == withdrawTask && pod.Spec.NodeName == o.Node {
			return true
		}
	}
	return false
}

// outOfReach reports whether only a new agent could have taken the forcefile back, and the repairer has not had
// a look at a node that could run one.
func outOfReach(o outcome, sinceLastLook window) bool {
	return !o.AgentRan && sinceLastLook.ever(func(s state) bool { return s.nodes[o.Node] != nil && !sim.Ready(s.nodes[o.Node]) })
}

// repeatsReboot reports whether a node that we had forced to reboot was forced again before its daemon had said
// anything new, with no person asking for that.
func repeatsReboot(o outcome, all []outcome) bool {
	asked := o.cause.repair != nil && o.cause.repair.Spec.Retry
	reported := !o.Reported.IsZero() && o.Reported.Before(o.cause.Time)
	return !asked && !reported && slices.ContainsFunc(all, func(earlier outcome) bool {
		return earlier.Node == o.Node && earlier.Forced && !earlier.Rebooted.IsZero() && earlier.Rebooted.Before(o.Began)
	})
}

// followsRefusal reports whether the agent refused the node's last restore, for the report that the force is for.
func (t *timeline) followsRefusal(force *step) bool {
	reasonAt := func(st *step) string {
		if node := t.states[st.index].nodes[st.node]; node != nil {
			return node.Annotations[sim.Reason]
		}
		return ""
	}
	for _, st := range slices.Backward(t.steps) {
		if st.index < force.index && st.node == force.node && st.action == v1alpha1.ActionRestoreFiles {
			return reasonAt(st) == reasonAt(force) && window(t.states[st.index:force.index+1]).ever(st.refused)
		}
	}
	return false
}

// refused leaves out a killed agent, which gives no result, and one that found no config to restore from.
func (st *step) refused(s state) bool {
	type result struct{ Outcome string }
	pod := s.pods[st.Name]
	return pod != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		end := status.State.Terminated
		return end != nil && end.ExitCode != 0 && !slices.Contains([]string{"", "NoConfig"}, decode[result]([]byte(end.Message)).Outcome)
	})
}
