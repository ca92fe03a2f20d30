package e2e_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// A real daemon looks for the forcefile once a minute. One that is down stands for that minute.
func forceAndWait(r *rig.Rig, node string) {
	r.T.Helper()
	r.Sim.SetFaults(node, sim.Faults{DaemonDown: true})
	r.StartOperator()
	r.Policy(rig.Automatic)
	awaitForcefileOn(r, node)
}

func awaitForcefileOn(r *rig.Rig, node string) {
	r.T.Helper()
	r.Eventually(func() bool {
		r.AnswerForDaemon(node)
		return r.Sim.Disk(node).Exists(rig.ForceFile)
	}).Should(BeTrue())
}

// expectNoForce lets the node's daemon start afresh and look, and requires that it finds no forcefile.
func expectNoForce(r *rig.Rig, node string) {
	r.T.Helper()
	r.AwaitTidy()
	r.Sim.SetFaults(node, sim.Faults{})
	r.Sim.RestartDaemon(node)
	r.Must(r.Sim.Settle(r.T.Context()))
	r.Expect(r.Sim.Counts(node).Forced).To(BeZero())
}

func editPolicy(r *rig.Rig, change func(*spec)) {
	policy := rig.Get[v1alpha1.MCRemediation](r, "default")
	r.Edit(policy, func() { change(&policy.Spec) })
}

func TestForceOfAMasterIsWithdrawnWhenQuorumIsAtRisk(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]sim.Faults{"is not Ready": {PoweredOff: true}, "has no healthy etcd guard": {EtcdDown: true}} {
		t.Run(name, func(t *testing.T) {
			r := start(t, v420, masters)
			r.Withdraw("master", r.Clash("master", v420)) // master-0 is drained, so no disruption budget stands in the way
			forceAndWait(r, "master-0")
			r.Sim.SetFaults("master-1", fault)
			r.Expect(r.AwaitRepair("node-master-0-1", failed, v1alpha1.ReasonInterrupted).Status.Message).To(ContainSubstring("master-1 " + name))
			expectNoForce(r, "master-0")
			r.AwaitRepair("node-master-0-2", pending, v1alpha1.ReasonControlPlane)

			r.Sim.SetFaults("master-1", sim.Faults{})
			r.AwaitSuccess("node-master-0-2")
			r.Expect(r.Sim.Counts("master-0").Forced).To(Equal(1))
		})
	}
}

func TestForceIsWithdrawnWhenAGateCloses(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		change func(*rig.Rig)
		phase  v1alpha1.Phase
		reason v1alpha1.Reason
	}{
		"action never allowed": {func(r *rig.Rig) {
			editPolicy(r, func(s *spec) { s.Actions.ForceReapply = v1alpha1.PermissionNever })
		}, human, v1alpha1.ReasonActionNotAllowed},
		"pool paused":  {func(r *rig.Rig) { pause(r, "worker", true) }, awaiting, v1alpha1.ReasonPoolPaused},
		"budget spent": {func(r *rig.Rig) { r.Sim.SetFaults("worker-1", sim.Faults{PoweredOff: true}) }, pending, v1alpha1.ReasonPoolBudget},
		"rejected":     {func(r *rig.Rig) { r.CLI(0, "", "reject", "--yes", "node-worker-0-1") }, awaiting, v1alpha1.ReasonRejected},
		"moved to an observed pool": {func(r *rig.Rig) {
			r.Create(poolPolicy("infra", "infra", v1alpha1.ModeObserve))
			r.Sim.StopNodeController(true)
			node := r.Node("worker-0")
			r.Edit(node, func() { node.Labels[sim.NodeRole+"infra"] = "" })
		}, pending, v1alpha1.ReasonObserveMode},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, v420, workers(2), sim.Pool{Name: "infra", InheritsWorker: true})
			r.WrongImage("worker-0")
			forceAndWait(r, "worker-0")
			tc.change(r)
			r.AwaitRepair("node-worker-0-1", failed, v1alpha1.ReasonInterrupted)
			r.AwaitRepair("node-worker-0-2", tc.phase, tc.reason)
			expectNoForce(r, "worker-0")
		})
	}
}

func TestForcefileOfAKilledAgentIsWithdrawn(t *testing.T) {
	t.Parallel()
	for name, alsoLose := range map[string]func(*rig.Rig){
		"its pod has failed": func(*rig.Rig) {},
		"its pod and its repair are gone": func(r *rig.Rig) {
			r.Must(r.Client.DeleteAllOf(r.T.Context(), &corev1.Pod{}, client.InNamespace(manager.Namespace), client.GracePeriodSeconds(0)))
			r.Delete(&v1alpha1.MCRepair{ObjectMeta: metav1.ObjectMeta{Name: "node-worker-0-1"}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, v420, workers(1))
			r.WrongImage("worker-0")
			forceAndWait(r, "worker-0")
			r.StopOperator()
			r.Expect(r.Sim.KillAgents("worker-0")).To(Equal(1))
			alsoLose(r)
			editPolicy(r, func(s *spec) { s.PauseRequests = []string{"stop"} })
			r.Expect(r.Sim.Disk("worker-0").Exists(rig.ForceFile)).To(BeTrue())
			stdout, _ := r.CLI(1, "", "status")
			r.Expect(stdout).To(ContainSubstring("it may have a forcefile"))

			r.StartOperator()
			expectNoForce(r, "worker-0")
		})
	}
}

func TestForcefileIsWithdrawnOnceItsNodeIsBack(t *testing.T) {
	r := start(t, v420, workers(2))
	r.WrongImage("worker-0")
	forceAndWait(r, "worker-0")
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true, PoweredOff: true}) // this kills the agent, and keeps the boot
	r.Eventually(func() bool { return sim.Ready(r.Node("worker-0")) }).Should(BeFalse())
	editPolicy(r, func(s *spec) { s.PauseRequests = []string{"stop"} })
	r.AwaitRepair("node-worker-0-1", failed, v1alpha1.ReasonInterrupted)
	r.AwaitRepair("node-worker-0-2", pending, v1alpha1.ReasonPaused)
	r.Expect(r.Sim.Disk("worker-0").Exists(rig.ForceFile)).To(BeTrue())
	stdout, _ := r.CLI(1, "", "status")
	r.Expect(stdout).To(ContainSubstring("it may have a forcefile"))

	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
	expectNoForce(r, "worker-0")
}
