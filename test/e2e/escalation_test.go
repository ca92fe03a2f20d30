package e2e_test

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func TestRefusedRestoreDoesNotEscalate(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
	const tooBigToBackUp = 257 << 20
	r.Must(os.Truncate(r.Sim.Disk("worker-0").Dir()+sim.Chrony, tooBigToBackUp))
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.AwaitRepair(firstRepair, failed, v1alpha1.ReasonStepFailed)
	last := r.AwaitRepair("node-worker-0-3", human, v1alpha1.ReasonAttemptsExhausted)
	r.Expect(last.Status.Plan.Disruptive).To(BeFalse())
	r.Expect(r.Changes()).To(HaveEach(ContainSubstring("pods/")), "no Lease was ever needed")
}

func TestDriftWithNoConfigOnTheDiskIsForced(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.Must(r.Sim.Disk("worker-0").Remove("/etc/machine-config-daemon/currentconfig"))
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.AwaitRepair(firstRepair, failed, v1alpha1.ReasonNoConfigOnDisk)
	r.Expect(rig.Actions(r.AwaitSuccess("node-worker-0-2"))).To(Equal("ForceReapply"))
}

func TestDaemonThatIsSlowAfterARestoreIsNotForced(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.AwaitRepair(firstRepair, verifying, v1alpha1.ReasonWaitingForMCO)
	r.Advance(time.Hour)
	r.AwaitRepair(firstRepair, verifying, v1alpha1.ReasonWaitingForMCO)
	r.Sim.SetFaults("worker-0", sim.Faults{})
	r.AwaitSuccess(firstRepair)
	r.AwaitTidy()
	r.Expect(r.Sim.Counts("worker-0")).To(BeZero())
}

func TestDaemonThatIsSlowAfterTheRebootGetsNoSecond(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	boot := r.Node("worker-0").Status.NodeInfo.BootID
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDownAfterReboot: true, NoRebootAnnotation: true})
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Eventually(func() string { return r.Node("worker-0").Status.NodeInfo.BootID }).ShouldNot(Equal(boot))
	r.AwaitRepair(firstRepair, verifying, v1alpha1.ReasonWaitingForMCO)
	r.Advance(35 * time.Minute)
	r.AwaitRepair(firstRepair, failed, v1alpha1.ReasonStillStuck)
	r.AwaitRepair("node-worker-0-2", human, v1alpha1.ReasonAlreadyRebooted)
	r.AwaitTidy()

	r.Sim.SetFaults("worker-0", sim.Faults{})
	r.AwaitRepair("node-worker-0-2", resolved, v1alpha1.ReasonFindingGone)
	r.Expect(r.Sim.Counts("worker-0")).To(Equal(sim.Counts{Reboots: 1, Forced: 1}))
}

// The daemon writes to its Node for other reasons too, and the reason that it has not replaced outlives a reboot.
func TestOnlyANewReportShowsThatARestoreFailed(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.Sim.SetFaults("worker-0", sim.Faults{DaemonDown: true})
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.AwaitRepair(firstRepair, verifying, v1alpha1.ReasonWaitingForMCO)
	node := r.Node("worker-0")
	r.Edit(node, func() {
		node.Annotations["machineconfiguration.openshift.io/lastSyncedControllerConfigResourceVersion"] = "2"
	})
	r.Must(r.Sim.BootImage("worker-0", sim.Image(0)))
	r.Eventually(func() string { return r.Node("worker-0").Status.NodeInfo.BootID }).ShouldNot(Equal(node.Status.NodeInfo.BootID))
	r.Advance(40 * time.Minute)

	r.Sim.SetFaults("worker-0", sim.Faults{})
	r.Expect(rig.Actions(r.AwaitSuccess(firstRepair))).To(Equal("RestoreFiles"))
	r.Expect(r.Repairs()).NotTo(ContainElement(HaveField("Name", "node-worker-0-2")))
}
