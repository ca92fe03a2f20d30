package e2e_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func expectSoundHost(r *rig.Rig) {
	r.T.Helper()
	const node = "worker-0"
	disk := r.Sim.Disk(node)
	r.Expect(disk.UnitState(sim.KubeletUnit)).To(BeEquivalentTo("enabled"))
	r.Expect(disk.UnitState("chronyd.service")).NotTo(BeEquivalentTo("masked"))
	r.Expect(disk.Exists(sim.KubeletDropin)).To(BeFalse())
	r.Expect(r.Sim.Counts(node).WithoutKubelet).To(BeZero())
	r.Expect(r.Node(node).Annotations).NotTo(HaveKey(v1alpha1.AbandonedConfigsAnnotation))
}

func TestADisabledKubeletIsNoSuccess(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Withdraw("worker", r.DisableKubelet("worker"))
	r.StartOperator()
	r.Policy()
	repair := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(r.Changes()).NotTo(ContainElement(ContainSubstring("pods")))
	r.Expect(r.Node("worker-0").Spec.Unschedulable).To(BeTrue(), "the retarget must not start while the restore is not allowed")

	r.Approve(repair)
	r.Expect(rig.Actions(r.AwaitSuccess(repair.Name))).To(Equal("RetargetNode,RestoreFiles"))
	expectSoundHost(r)
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
}

// The held try still wants the abandoned config, and would undo a restore that came before its end.
func TestAHalfWrittenNodeIsCleanBeforeItRebootsIntoAThirdConfig(t *testing.T) {
	r := start(t, v420, workers(1))
	bad := r.DisableKubelet("worker")
	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	r.Withdraw("worker", bad)
	holdSync(r, "worker-0")
	r.StartOperator()
	r.Policy(rig.Automatic)
	awaitQuestion(r, "RetargetNode,RestoreFiles")

	r.Sim.ReleaseSync("worker-0")
	r.Expect(rig.Actions(r.AwaitSuccess("node-worker-0-1"))).To(Equal("RetargetNode,RestoreFiles,RetargetNode"))
	expectSoundHost(r)
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(Equal(1))
}

func TestLeftoversAreClearedAfterSomebodyElsesRetarget(t *testing.T) {
	r := start(t, v420, workers(1))
	bad := r.DisableKubelet("worker")
	r.StartOperator()
	r.Policy()
	r.Eventually(func() map[string]string { return r.Node("worker-0").Annotations }).Should(HaveKey(v1alpha1.AbandonedConfigsAnnotation))
	r.StopOperator()
	r.Withdraw("worker", bad)
	node := r.Node("worker-0")
	r.Edit(node, func() { node.Annotations[sim.DesiredConfig] = r.Pool("worker").Spec.Configuration.Name })
	r.AwaitUpdated("worker")

	r.StartOperator()
	repair := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(repair.Status.Finding.Cause).To(Equal(v1alpha1.CauseUpdateLeftovers))
	r.Approve(repair)
	r.AwaitSuccess(repair.Name)
	expectSoundHost(r)
}

func holdSync(r *rig.Rig, node string) {
	r.Sim.HoldNextSync(node)
	r.Eventually(func() bool { return r.Sim.SyncHeld(node) }).Should(BeTrue())
}

// awaitQuestion waits until the last of these steps has asked the daemon for a report, and checks that it does no more.
func awaitQuestion(r *rig.Rig, actions string) {
	r.T.Helper()
	r.AwaitFailed("worker-0", "waiting for the next report")
	r.Expect(rig.Actions(r.AwaitRepair("node-worker-0-1", running, v1alpha1.ReasonWaitingForMCO))).To(Equal(actions))
	r.Expect(r.Changes()).NotTo(ContainElement(ContainSubstring("pods")))
}

func TestAForceWaitsUntilTheDaemonHasReadItsTarget(t *testing.T) {
	for name, steps := range map[string]string{"our retarget": "RetargetNode,ForceReapply", "a person's retarget": "ForceReapply"} {
		t.Run(name, func(t *testing.T) {
			r := start(t, v420, workers(1))
			r.Withdraw("worker", r.Clash("worker", v420))
			holdSync(r, "worker-0")
			if node := r.Node("worker-0"); steps == "ForceReapply" {
				r.Edit(node, func() { node.Annotations[sim.DesiredConfig] = r.Pool("worker").Spec.Configuration.Name })
			}
			r.StartOperator()
			r.Policy(rig.Automatic)
			awaitQuestion(r, steps)

			r.Sim.ReleaseSync("worker-0")
			r.AwaitSuccess("node-worker-0-1")
			r.Expect(r.Sim.Counts("worker-0")).To(Equal(sim.Counts{Reboots: 2, Forced: 1}))
		})
	}
}

func TestADeletedBadRenderTakesOneRepairThatWarnsOfItsReboot(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Withdraw("worker", r.Clash("worker", v420))
	r.Delete(sim.Config(r.Node("worker-0").Annotations[sim.DesiredConfig], "", ""))
	r.AwaitFailed("worker-0", "not found")
	r.StartOperator()
	r.Policy(rig.Automatic)
	repair := r.AwaitSuccess("node-worker-0-1")
	r.Expect(repair.Status.Plan.Description).To(And(ContainSubstring("drains and reboots worker-0"), Not(ContainSubstring("without a reboot"))))
	r.Expect(rig.Actions(repair)).To(Equal("RetargetNode,ForceReapply,RestoreFiles"))
	r.Expect(r.Repairs()).To(HaveLen(1))
}

func TestAnUpdateIsUndoneEvenIfItsRenderHasBeenDeleted(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Withdraw("worker", r.DisableKubelet("worker"))
	r.StartOperator()
	r.Policy(func(s *spec) { s.Mode = v1alpha1.ModeObserve })
	r.AwaitRepair(firstRepair, pending, v1alpha1.ReasonObserveMode)
	r.Delete(sim.Config(r.Node("worker-0").Annotations[sim.DesiredConfig], "", ""))
	r.AwaitFailed("worker-0", "not found")
	editPolicy(r, func(s *spec) {
		s.Mode = v1alpha1.ModeRemediate
		rig.Automatic(s)
	})
	r.AwaitSuccess(firstRepair)
	expectSoundHost(r)
}

// The forced update disables the kubelet, and fails on a unit that somebody has masked. Its next try has nothing to do.
func TestAForceThatStopsMidwayIsNoSuccess(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Create(sim.Config("50-time", "worker", `"systemd":{"units":[{"name":"chronyd.service","enabled":true}]}`))
	r.AwaitRendered("worker", "50-time", true)
	r.AwaitUpdated("worker")
	disk := r.Sim.Disk("worker-0")
	r.Must(os.Symlink(os.DevNull, disk.Dir()+"/etc/systemd/system/chronyd.service"))
	r.Drift("worker-0")
	r.Must(disk.Remove("/etc/machine-config-daemon/currentconfig"))
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Expect(r.AwaitRepair("node-worker-0-2", failed, v1alpha1.ReasonInterrupted).Status.Message).To(ContainSubstring("without its reboot"))
	r.Expect(r.AwaitSuccess("node-worker-0-3").Status.Finding.Cause).To(Equal(v1alpha1.CauseUpdateLeftovers))
	expectSoundHost(r)
}
