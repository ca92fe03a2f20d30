package invariants

import (
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/api/v1alpha1"
)

func (c *writeCheck) checkRepairSpecKept() {
	var spec v1alpha1.MCRepairSpec
	if old := c.before().repairs[c.Name]; old != nil && c.Verb != "create" {
		spec = old.Spec
	}
	c.require(decode[v1alpha1.MCRepair](c.Response).Spec == spec, "only a person may write a repair's spec")
}

func (c *writeCheck) checkPruning() {
	old := c.before().repairs[c.Name]
	c.require(old == nil || old.Status.Phase.Finished(), "only a finished repair may be deleted")
}

func madeByCLI(namespace string) bool {
	return strings.HasPrefix(namespace, cliNamespace) || strings.HasPrefix(namespace, inspectNamespace)
}

func (c *writeCheck) checkNamespace() {
	own := c.writer == cli && madeByCLI(c.Name)
	c.require(own || c.Verb == "create" && c.Name == leaseNamespace, "no rule allows this namespace")
}

func (c *writeCheck) checkInOwnNamespace() {
	own := c.writer == operator && c.Namespace == operatorNamespace || c.writer == cli && madeByCLI(c.Namespace)
	c.require(own, "this may be written only in the repairer's own namespace")
}

func (c *writeCheck) checkAgentStart() {
	c.checkInOwnNamespace()
	pod := decode[corev1.Pod](c.Response)
	switch task := taskOf(pod); task {
	case checkTask, inspectTask:
		c.require(task == checkTask || c.writer == cli, "no rule allows this agent task")
		writable := slices.ContainsFunc(pod.Spec.Containers[0].VolumeMounts, func(mount corev1.VolumeMount) bool { return !mount.ReadOnly })
		c.require(!writable, "an agent that only looks must get a read-only host")
	case restoreTask, forceTask, redoTask, clearTask:
		c.checkStep()
	default:
		c.require(task == withdrawTask || task == exportTask && c.writer == cli, "no rule allows this agent task")
	}
}

func (c *writeCheck) checkAgentStop() {
	c.checkInOwnNamespace()
	// The answer has the pod, which an earlier delete may have taken out of the state.
	c.require(taskOf(decode[corev1.Pod](c.Response)) != "", "only an agent's pod may be deleted")
}

func (c *writeCheck) checkLease() {
	switch {
	case c.writer == operator && c.Namespace == operatorNamespace && c.Name == leaderLease:
	case c.Namespace == leaseNamespace && (strings.HasPrefix(c.Name, nodeLease) || c.writer == cli && c.Name == repairerLease):
		c.require(c.mayWrite(c.before().leases[c.Name]), "another party's Lease must be left alone")
	default:
		c.require(false, "no rule allows this Lease")
	}
}

func (c *writeCheck) mayWrite(old *coordinationv1.Lease) bool {
	switch {
	case old == nil, c.writer == operator && holder(old) == operatorHolder, c.writer == cli && c.before().heldByCLI(c.Name, c.User):
		return true
	case c.Verb == "delete" && !strings.HasPrefix(holder(old), operatorHolder):
		return false
	}
	return c.mayHaveExpired(old)
}

func (c *writeCheck) mayHaveExpired(lease *coordinationv1.Lease) bool {
	now := c.Time
	if c.writer == operator {
		now = now.Add(c.clockAhead)
	}
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
	return lease.Spec.RenewTime == nil || !now.Before(lease.Spec.RenewTime.Add(duration))
}
