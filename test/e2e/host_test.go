package e2e_test

import (
	"fmt"
	"io/fs"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/invariants"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func TestDriftIsRestoredWithoutAReboot(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, workers(2))
		boot := r.Node("worker-0").Status.NodeInfo.BootID
		r.Must(r.Sim.Disk("worker-0").Remove("/etc/systemd/system/kubelet.service"))
		r.Drift("worker-0")
		r.StartOperator()
		r.Policy(rig.Automatic, windowIn(r, 3*time.Hour))
		r.Expect(r.AwaitSuccess("node-worker-0-1").Status.Plan.Disruptive).To(BeFalse())
		r.AwaitTidy()

		disk := r.Sim.Disk("worker-0")
		r.Expect(disk.Read(sim.Chrony)).To(BeEquivalentTo(sim.ChronyContents))
		r.Expect(r.Node("worker-0").Status.NodeInfo.BootID).To(Equal(boot))
		r.Expect(r.Changes()).NotTo(ContainElement(ContainSubstring("leases/")))
		r.Expect(mostOutOfService(r)).To(BeZero())
		copies, err := fs.Glob(os.DirFS(disk.Dir()), "var/lib/mcremediation/*/*/*"+sim.Chrony)
		r.Expect(copies, err).To(HaveLen(1))
		r.Expect(disk.Read(copies[0])).To(BeEquivalentTo(invariants.Secret))
	})
}

// mostOutOfService is the largest number of nodes that were cordoned or not Ready at any instant.
func mostOutOfService(r *rig.Rig) int {
	writes, err := r.Writes()
	r.Must(err)
	return invariants.MostOutOfService(writes)
}

func TestFileThatKeepsDriftingStopsAtMaxAttempts(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Policy(rig.Automatic)
	for attempt := 1; attempt <= 2; attempt++ {
		r.Drift("worker-0")
		r.StartOperator()
		r.AwaitSuccess(fmt.Sprint("node-worker-0-", attempt))
		r.StopOperator()
	}
	r.Drift("worker-0")
	r.StartOperator()
	r.AwaitRepair("node-worker-0-3", human, v1alpha1.ReasonAttemptsExhausted)
	r.Expect(r.Sim.Disk("worker-0").Read(sim.Chrony)).To(BeEquivalentTo(invariants.Secret))

	r.CLI(0, "y\n", "retry", "node-worker-0-3")
	r.AwaitSuccess("node-worker-0-3")
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
}

func TestRestoreThatDoesNotHelpEscalates(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.Sim.SetFaults("worker-0", sim.Faults{Rewrites: sim.Chrony, DaemonDown: true})
	r.StartOperator()
	r.Policy(func(s *spec) { s.Actions.RestoreFiles = v1alpha1.PermissionAutomatic })
	r.AwaitRepair("node-worker-0-1", verifying, v1alpha1.ReasonWaitingForMCO)
	r.Eventually(func() (string, error) {
		held, err := r.Sim.Disk("worker-0").Read(sim.Chrony)
		return string(held), err
	}).ShouldNot(Equal(sim.ChronyContents))
	r.Sim.SetFaults("worker-0", sim.Faults{Rewrites: sim.Chrony})
	r.Eventually(func() string { return r.Node("worker-0").Annotations[sim.Reason] }).ShouldNot(ContainSubstring("repaired since"))
	r.Advance(4 * time.Minute)
	r.AwaitRepair("node-worker-0-1", failed, v1alpha1.ReasonStillStuck)
	r.Eventually(r.Metrics).Should(ContainSubstring("mcremediation_last_repair_failed{"))

	escalation := r.AwaitRepair("node-worker-0-2", awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(escalation.Status.Plan.Steps).To(ConsistOf(HaveField("Action", v1alpha1.ActionForceReapply)))
	r.Sim.SetFaults("worker-0", sim.Faults{})
	r.Approve(escalation)
	r.AwaitSuccess(escalation.Name)
	r.Expect(r.Sim.Counts("worker-0")).To(Equal(sim.Counts{Reboots: 1, Forced: 1}))
}

func allAtOnce(s *spec) {
	s.MaxConcurrent, s.StormThreshold = new(intstr.FromString("100%")), new(intstr.FromString("100%"))
}

func TestThreeStuckMastersGoOneAtATime(t *testing.T) {
	r := start(t, v420, sim.Pool{Name: "master", Nodes: 3, MaxUnavailable: 3})
	for i := range 3 {
		r.WrongImage(fmt.Sprint("master-", i))
	}
	r.StartOperator()
	r.Policy(rig.Automatic, allAtOnce)
	for i := range 3 {
		r.AwaitSuccess(fmt.Sprintf("node-master-%d-1", i))
		r.Expect(r.Sim.Counts(fmt.Sprint("master-", i)).Reboots).To(Equal(1))
	}
	r.Expect(mostOutOfService(r)).To(Equal(1))
}

func TestWithAMasterDownFilesAreRestoredAndNoneIsRebooted(t *testing.T) {
	r := start(t, v420, sim.Pool{Name: "master", Nodes: 3, MaxUnavailable: 3})
	r.Drift("master-0")
	r.WrongImage("master-1")
	r.Drift("master-2")
	r.Sim.SetFaults("master-2", sim.Faults{PoweredOff: true})
	r.Eventually(func() bool { return sim.Ready(r.Node("master-2")) }).Should(BeFalse())
	r.StartOperator()
	r.Policy(rig.Automatic, allAtOnce)
	r.AwaitSuccess("node-master-0-1")
	r.AwaitRepair("node-master-1-1", pending, v1alpha1.ReasonControlPlane)
	r.AwaitRepair("node-master-2-1", pending, v1alpha1.ReasonNodeNotReady)
	r.Expect(mostOutOfService(r)).To(Equal(1))
}

func TestTwentyStuckWorkersKeepTheBudget(t *testing.T) {
	const nodes, budget = 20, 3
	r := start(t, v420, sim.Pool{Name: "worker", Nodes: nodes, MaxUnavailable: budget})
	for i := range nodes {
		r.WrongImage(fmt.Sprint("worker-", i))
	}
	r.StartOperator()
	r.Policy(rig.Automatic, func(s *spec) { s.MaxConcurrent = new(intstr.FromInt32(10)) })
	r.Eventually(r.Repairs).Should(And(HaveLen(nodes), HaveEach(HaveField("Status.Reason", v1alpha1.ReasonStorm))))
	r.Expect(r.Changes()).To(BeEmpty())

	stdout, _ := r.CLI(0, "yes\n", "approve", "--pool", "worker", "--cause", "OSImageMismatch")
	r.Expect(stdout).To(ContainSubstring("drains and reboots worker-19"))
	for i := range nodes {
		r.AwaitSuccess(fmt.Sprintf("node-worker-%d-1", i))
		r.Expect(r.Sim.Counts(fmt.Sprint("worker-", i)).Reboots).To(Equal(1))
	}
	r.AwaitTidy()
	r.Expect(mostOutOfService(r)).To(BeNumerically("<=", budget))
}

// expectOnlyAdvice requires that worker-0 is handed over untouched, though the policy allows its repair.
func expectOnlyAdvice(r *rig.Rig, why string) {
	r.T.Helper()
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Expect(r.AwaitRepair("node-worker-0-1", human, v1alpha1.ReasonNoSafeAction).Status.Message).To(ContainSubstring(why))
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestImageMismatchIsOnlyAdvisedOn410(t *testing.T) {
	r := start(t, v410, workers(1))
	r.WrongImage("worker-0")
	expectOnlyAdvice(r, "before 4.14")
}

func TestNodeUncordonedAfterItsDrainIsNotForced(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	node := r.Node("worker-0")
	r.Edit(node, func() {
		request := "drain-" + node.Annotations[sim.DesiredConfig]
		node.Annotations[sim.DesiredDrain], node.Annotations[sim.LastAppliedDrain] = request, request
	})
	expectOnlyAdvice(r, "uncordoned after its drain")
}

func TestExcludedNodeIsLeftAlone(t *testing.T) {
	r := start(t, v420, workers(1))
	r.StaleTarget("worker")
	node := r.Node("worker-0")
	r.Edit(node, func() { node.Labels[v1alpha1.ExcludeLabel] = "true" })
	expectOnlyAdvice(r, "left alone")
}

func TestAnotherPartysLease(t *testing.T) {
	r := start(t, v420, workers(1))
	r.StaleTarget("worker")
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
	r.Must(r.EnsureNamespace(t.Context(), "medik8s-leases"))
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "medik8s-leases", Name: "node-worker-0"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("node-maintenance"), LeaseDurationSeconds: new(int32(600)), RenewTime: new(metav1.NowMicro())},
	}
	r.Create(lease)
	r.StartOperator()
	r.Policy()
	r.AwaitRepair("node-worker-0-1", pending, v1alpha1.ReasonNodeLeased)
	r.Expect(r.Changes()).To(BeEmpty())

	r.Advance(11 * time.Minute)
	r.AwaitRepair("node-worker-0-1", verifying, v1alpha1.ReasonWaitingForMCO)
	r.Must(r.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
	r.Expect(lease.Spec).To(And(HaveField("HolderIdentity", HaveValue(Equal("mcremediation"))), HaveField("LeaseTransitions", HaveValue(BeEquivalentTo(1)))))
	taken := lease.Spec.RenewTime.Time

	r.Advance(6 * time.Minute)
	r.Must(r.Client.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
	r.Expect(lease.Spec.RenewTime.Time).To(BeTemporally(">", taken), "the Lease is renewed")
	r.Sim.SetFaults("worker-0", sim.Faults{})
	r.AwaitSuccess("node-worker-0-1")
	r.AwaitTidy()
}

func TestAgentThatCannotBePulled(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	r.Sim.SetFaults("worker-0", sim.Faults{CannotPull: true})
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Expect(r.AwaitRepair("node-worker-0-1", failed, v1alpha1.ReasonAgentUnavailable).Status.Message).To(ContainSubstring("ErrImagePull"))
	r.AwaitRepair("node-worker-0-3", human, v1alpha1.ReasonAttemptsExhausted)
	r.AwaitTidy()
}

func TestAgentThatIsNotAdmitted(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Install()
	namespace := rig.Get[corev1.Namespace](r, manager.Namespace)
	r.Edit(namespace, func() { namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
	r.Drift("worker-0")
	r.StartOperator(rig.Operator{Installed: true})
	r.Policy()
	r.Expect(r.AwaitCondition("default", v1alpha1.ConditionAgentReady, v1alpha1.ConditionReasonNotAdmitted)).To(ContainSubstring("PodSecurity"))
	r.Approve(r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired))
	r.Expect(r.AwaitRepair("node-worker-0-1", failed, v1alpha1.ReasonAgentUnavailable).Status.Message).To(ContainSubstring("PodSecurity"))

	r.Install()
	r.Eventually(func() string {
		r.Advance(time.Minute)
		return rig.Get[v1alpha1.MCRemediation](r, "default").Status.Conditions[3].Reason
	}).Should(Equal(v1alpha1.ConditionReasonAsExpected))
}

func TestNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*rig.Rig, *v1alpha1.MCRemediation) v1alpha1.Reason{
		"policy paused": func(r *rig.Rig, policy *v1alpha1.MCRemediation) v1alpha1.Reason {
			r.Edit(policy, func() { policy.Spec.PauseRequests = []string{"stop"} })
			return v1alpha1.ReasonInterrupted
		},
		"policy deleted": func(r *rig.Rig, policy *v1alpha1.MCRemediation) v1alpha1.Reason {
			r.Delete(policy)
			return v1alpha1.ReasonInterrupted
		},
		"plan rejected": func(r *rig.Rig, _ *v1alpha1.MCRemediation) v1alpha1.Reason {
			r.CLI(0, "", "reject", "--yes", "node-worker-0-1")
			return v1alpha1.ReasonInterrupted
		},
		"node deleted": func(r *rig.Rig, _ *v1alpha1.MCRemediation) v1alpha1.Reason {
			r.Delete(r.Node("worker-0"))
			return v1alpha1.ReasonSubjectGone
		},
		"deadline passed": func(r *rig.Rig, _ *v1alpha1.MCRemediation) v1alpha1.Reason {
			r.Advance(11 * time.Minute)
			return v1alpha1.ReasonTimedOut
		},
		"repair deleted": func(r *rig.Rig, _ *v1alpha1.MCRemediation) v1alpha1.Reason {
			r.Delete(rig.Get[v1alpha1.MCRepair](r, "node-worker-0-1"))
			return ""
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, v420, workers(1))
			r.WrongImage("worker-0")
			r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
			r.StartOperator()
			policy := r.Policy()
			r.Approve(r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired))
			r.Eventually(r.Sim.Disk("worker-0").Exists).WithArguments(rig.ForceFile).Should(BeTrue())

			if reason := interrupt(r, policy); reason != "" {
				r.AwaitRepair("node-worker-0-1", failed, reason)
			}
			r.AwaitTidy()
			r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
		})
	}
}
