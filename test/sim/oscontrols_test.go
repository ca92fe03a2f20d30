package sim_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/test/sim"
)

func TestRenamedCopyRedoesALostDeploymentOnce(t *testing.T) {
	o := startOneNode(t, sim.OpenShift420)
	redo := func() {
		config, err := o.Disk(only).CurrentConfig()
		o.Expect(err).NotTo(HaveOccurred())
		config.Name, config.Spec.KernelArguments = "as-booted", nil
		o.Expect(o.Disk(only).StoreCurrentConfig(config)).To(Succeed())
	}
	o.SetFaults(only, sim.Faults{LosesStaged: sim.LoseEvery, LossCause: sim.FullBoot})
	o.failOn(sim.KernelArguments("50-argument", "worker", "new=1"), "missing expected kernel arguments: [new=1]; possible root cause: "+sim.FullBoot)
	o.await(sim.FinalizeFailure, Equal(sim.FullBoot))

	o.SetFaults(only, sim.Faults{LosesStaged: sim.LoseNext})
	redo()
	o.await(sim.Reason, HaveSuffix("[new=1]"))
	o.await(sim.FinalizeFailure, BeEmpty())

	redo()
	o.await(sim.State, Equal(sim.Done))
	o.Expect(o.Booted(only).KernelArguments).To(HaveExactElements("new=1"))
	o.Expect(o.Counts(only)).To(Equal(sim.Counts{Reboots: 3}))
	o.Expect(o.Disruptions()).To(HaveExactElements(HaveField("FromUnknown", false), HaveField("FromUnknown", true), HaveField("FromUnknown", true)))
}

func TestMissingPackageFailsAnUpdateUntilItIsFound(t *testing.T) {
	o := startOneNode(t, sim.OpenShift420)
	o.SetFaults(only, sim.Faults{MissingPackage: "usbguard"})
	config := sim.Extensions("50-usbguard", "worker", "usbguard")
	config.Spec.KernelType = "realtime"
	o.failOn(config, "error running rpm-ostree update --install usbguard: error: Packages not found: usbguard\n: exit status 1")
	o.Expect(o.Staged(only)).To(BeNil())
	o.SetFaults(only, sim.Faults{})
	o.await(sim.State, Equal(sim.Done))
	o.Expect(o.Booted(only)).To(And(HaveField("Packages", ContainElement("usbguard")), HaveField("KernelType()", "realtime")))
}

func TestDaemonOfANotReadyNodeFollowsARetarget(t *testing.T) {
	const path = "/etc/broken-network"
	o := startOneNode(t, sim.OpenShift420)
	o.SetFaults(only, sim.Faults{NotReadyWith: path})
	o.Expect(o.client.Create(t.Context(), sim.File("50-network", "worker", path, ""))).To(Succeed())
	o.await(sim.CurrentConfig, Not(Equal(o.good)))
	o.Expect(o.node().Status.Conditions).To(ConsistOf(HaveField("Status", corev1.ConditionFalse)))
	o.StopNodeController(true)
	o.retarget(o.good)
	o.await(sim.CurrentConfig, Equal(o.good))
	o.Expect(o.node()).To(Satisfy(sim.Ready))
}
