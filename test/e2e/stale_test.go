package e2e_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func TestStaleTarget(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, workers(3))
		r.StartOperator()
		r.Policy()
		bad := r.FailAfterDrain("worker")
		finding := r.AwaitRepair("pool-worker-1", awaiting, v1alpha1.ReasonApprovalRequired).Status.Finding
		r.Expect(finding.Cause).To(Equal(v1alpha1.CauseApplyFailed))
		r.Expect(finding.Nodes).To(ConsistOf("worker-0"))

		r.Delete(bad)
		r.Expect(rig.Actions(r.AwaitSuccess("node-worker-0-1"))).To(Equal("RetargetNode"))
		r.AwaitRepair("pool-worker-1", resolved, v1alpha1.ReasonFindingGone)
		r.AwaitUpdated("worker")
		r.AwaitTidy()
		r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
	})
}

// With room to spare, the old node controller retargets a cordoned node itself, and the new one never does.
func TestStaleTargetWithSpareCapacity(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, sim.Pool{Name: "batch", Nodes: 3, MaxUnavailable: 3})
		for _, node := range []string{"batch-1", "batch-2"} {
			r.Must(r.Sim.Disk(node).Write("/etc/passwd", []byte("autofs:x:900:900::/:/sbin/nologin\n")))
		}
		bad := r.FailAfterDrain("batch")
		r.Eventually(func() int32 { return r.Pool("batch").Status.ReadyMachineCount }).Should(BeEquivalentTo(2))
		r.StartOperator()
		r.Policy(func(s *spec) {
			if s.Actions.QuarantineConfig = v1alpha1.PermissionAutomatic; profile == v410 {
				s.GracePeriod = nil
			}
		})
		plan := r.AwaitRepair("pool-batch-1", awaiting, v1alpha1.ReasonRollsBackNodes).Status.Plan
		r.Expect(plan.Description).To(ContainSubstring("rolls 2 nodes back"))

		r.Withdraw("batch", bad)
		r.AwaitUpdated("batch")
		if profile == v410 {
			r.Expect(r.Changes()).To(BeEmpty())
		} else {
			r.Expect(r.Changes()).To(ContainElement("patch nodes/batch-0"))
		}
	})
}

func TestStaleTargetInTheMiddleOfAnUpgrade(t *testing.T) {
	r := start(t, v420, workers(2))
	bad := r.FailAfterDrain("worker")
	r.Must(r.Sim.Upgrade(t.Context(), "4.21.0", sim.Image(1)))
	r.Withdraw("worker", bad)
	r.StartOperator()
	r.Policy()
	plan := r.AwaitSuccess("node-worker-0-1").Status.Plan
	r.Expect(plan.Description).To(And(ContainSubstring("release from 4.20.0 to 4.21.0"), ContainSubstring(sim.Image(1))))
	r.AwaitUpdated("worker")
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(Equal(1))
}

func TestStaleTargetInAPausedPool(t *testing.T) {
	r := start(t, v420, workers(2))
	r.StaleTarget("worker")
	pause(r, "worker", true)
	r.StartOperator()
	r.Policy()
	repair := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonPoolPaused)
	r.Expect(r.Changes()).To(BeEmpty())
	r.Approve(repair)
	r.AwaitSuccess(repair.Name)
}

func TestRestartBetweenSteps(t *testing.T) {
	r := start(t, v410, withFIPS(masters))
	addRealtime(r, "master")
	r.Sim.StopNodeController(true)
	r.Sim.SetFaults("master-0", sim.Faults{DaemonDown: true})
	r.Policy()
	for _, reached := range []func() bool{
		func() bool { return len(r.Repairs()) > 0 },
		func() bool { return len(r.Changes()) > 0 },
		func() bool {
			return r.Node("master-0").Annotations[sim.DesiredConfig] == r.Pool("master").Spec.Configuration.Name && len(r.Changes()) > 1
		},
	} {
		r.StartOperator()
		r.Eventually(reached).WithPolling(0).Should(BeTrue())
		r.StopOperator()
	}
	r.Sim.SetFaults("master-0", sim.Faults{})
	r.Sim.StopNodeController(false)
	r.StartOperator()
	expectFIPSRecovery(r, "master", "01-fips-master", "50-realtime-kernel")
	r.Expect(r.Sim.Counts("master-0").Reboots).To(Equal(1))
	r.Expect(r.Changes()).To(ContainElements("create machineconfigs/01-fips-master", "patch nodes/master-0"))
}

func TestStuckMasterWaitsForTheOthers(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, masters)
		r.StaleTarget("master")
		r.Sim.SetFaults("master-1", sim.Faults{PoweredOff: true})
		r.Eventually(func() bool { return sim.Ready(r.Node("master-1")) }).Should(BeFalse())
		r.StartOperator()
		r.Policy()
		waitsFor := func(text string) {
			t.Helper()
			r.Eventually(func() string {
				return r.AwaitRepair("node-master-0-1", pending, v1alpha1.ReasonControlPlane).Status.Message
			}).Should(ContainSubstring(text))
			r.Expect(r.Changes()).To(BeEmpty())
		}
		waitsFor("master-1 is not Ready")
		r.Sim.SetFaults("master-1", sim.Faults{EtcdDown: true})
		waitsFor("master-1 has no healthy etcd guard")

		gone := r.Node("master-1")
		r.Delete(gone)
		waitsFor("the cluster has 1")

		r.Sim.SetFaults("master-1", sim.Faults{})
		gone.ResourceVersion = ""
		r.Create(gone)
		r.AwaitSuccess("node-master-0-1")
	})
}

func TestHalfWrittenUpdateIsNotDrift(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, workers(2))
		bad := sim.HalfWritten("99-time-and-autofs", "worker")
		r.Create(bad)
		r.AwaitFailed("worker-0", "content mismatch")
		r.StartOperator()
		r.Policy(func(s *spec) { s.Actions.ForceReapply = v1alpha1.PermissionAutomatic })
		finding := r.AwaitRepair("pool-worker-1", awaiting, v1alpha1.ReasonApprovalRequired).Status.Finding
		r.Expect(finding.Cause).To(Equal(v1alpha1.CauseApplyFailed))
		r.Expect(finding.Culprits).To(ConsistOf(bad.Name))
		r.Expect(r.Repairs()).To(HaveLen(1))

		// The retarget is automatic. Its follow-up is not, and asks when it turns out to be needed.
		r.Delete(bad)
		repair := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired)
		r.Expect(rig.Actions(repair)).To(Equal("RetargetNode"))
		r.Approve(repair)
		r.Expect(rig.Actions(r.AwaitSuccess(repair.Name))).To(Equal("RetargetNode,RestoreFiles"))
		r.AwaitUpdated("worker")
		r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
	})
}

// awaitLeftCordoned also checks that the daemon is first given the time to uncordon.
func awaitLeftCordoned(r *rig.Rig) {
	r.T.Helper()
	r.Eventually(func() string { return r.Node("worker-0").Annotations[sim.State] }).Should(Equal(sim.Done))
	r.Poke()
	r.AwaitRepair(firstRepair, verifying, v1alpha1.ReasonWaitingForMCO)
	r.Advance(4 * time.Minute)
	r.AwaitRepair(firstRepair, human, v1alpha1.ReasonLeftCordoned)
}

func TestOldDaemonLeavesTheNodeCordoned(t *testing.T) {
	r := start(t, v410, workers(1))
	r.StaleTarget("worker")
	r.Sim.RestartDaemon("worker-0")
	r.StartOperator()
	r.Policy()
	awaitLeftCordoned(r)
	r.AwaitTidy()
	node := r.Node("worker-0")
	r.Edit(node, func() { node.Spec.Unschedulable = false })
	r.AwaitSuccess("node-worker-0-1")
}

func TestDropinCaseWithOneApproval(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, workers(2))
		r.Withdraw("worker", r.Clash("worker", profile))
		r.StartOperator()
		r.Policy()
		repair := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired)
		r.Expect(repair.Status.Plan.Description).To(ContainSubstring("drains and reboots worker-0"))
		r.Expect(r.Changes()).To(BeEmpty(), "the retarget must not start while the force is not allowed")

		r.Approve(repair)
		repair = r.AwaitSuccess(repair.Name)
		r.Expect(rig.Actions(repair)).To(HavePrefix("RetargetNode,ForceReapply"))
		if profile == v420 {
			r.Expect(rig.Actions(repair)).To(HaveSuffix("RestoreFiles"), "the forced update deletes the file")
		}
		r.AwaitUpdated("worker")
		r.AwaitTidy()
		r.Expect(r.Repairs()).To(HaveLen(1))
		r.Expect(r.Sim.Counts("worker-0")).To(Equal(sim.Counts{Reboots: 2, Forced: 1}))
		r.Expect(r.Sim.Disk("worker-0").Read(sim.CrioDropin)).To(BeEmpty())
	})
}

func TestDropinCaseByQuarantine(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, workers(2))
		bad := r.Clash("worker", profile)
		r.StartOperator()
		r.Policy(rig.Automatic)
		repair := r.AwaitRepair("pool-worker-1", awaiting, v1alpha1.ReasonApprovalRequired)
		r.Expect(repair.Status.Finding.Cause).To(Equal(v1alpha1.CausePathConflict))
		r.Approve(repair)
		r.AwaitSuccess(repair.Name)
		r.Expect(r.AwaitSuccess("node-worker-0-1").Spec.ApprovedPlan).To(BeEmpty())
		r.AwaitUpdated("worker")
		r.AwaitTidy()
		r.Expect(rig.Get[mcfgv1.MachineConfig](r, bad.Name).Labels).To(BeEmpty())
	})
}
