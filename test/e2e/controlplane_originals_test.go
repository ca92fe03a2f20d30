package e2e_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/rig"
)

func holdWithoutGrace(s *spec) { s.Actions.HoldControlPlane = v1alpha1.PermissionAutomatic }

func editMaster(r *rig.Rig, like *machinev1beta1.Machine) {
	master := &machinev1beta1.Machine{ObjectMeta: like.ObjectMeta}
	r.Edit(master, func() { master.Spec = like.Spec })
}

func replacement(r *rig.Rig) *machinev1beta1.Machine {
	return new(slices.MaxFunc(listMachines(r), func(a, b machinev1beta1.Machine) int { return len(a.Name) - len(b.Name) }))
}

func eventuallySet(r *rig.Rig) AsyncAssertion {
	return r.Eventually(func() *machinev1.ControlPlaneMachineSet { return machineSet(r) })
}

func awaitAdvice(r *rig.Rig, repair, advice string) {
	r.T.Helper()
	r.Eventually(func() string { return r.AwaitRepair(repair, human, v1alpha1.ReasonNoSafeAction).Status.Message }).Should(ContainSubstring(advice))
}

func TestReplacementThatMatchesAgainKeepsTheSetHeld(t *testing.T) {
	r := start(t, v420, masters)
	r.Must(r.Sim.InstallControlPlane(t.Context(), machines.AWSSet(), machines.AWSMasters(), machines.Size))
	editMaster(r, machines.AWSMasters(machines.Resize)[0])
	eventuallyMachines(r).Should(HaveLen(4))
	r.StartOperator()
	r.Policy(holdWithoutGrace)
	r.AwaitSuccess("control-plane-1")

	editMaster(r, machines.AWSMasters()[0])
	r.Sim.Provision()
	eventuallySet(r).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", "ExcessUpdatedReplicas"))))
	command := "delete machines.machine.openshift.io/" + replacement(r).Name
	awaitAdvice(r, "control-plane-2", command)
	_, stderr := r.CLI(2, "y\n", "undo", "controlplanemachineset")
	r.Expect(stderr).To(ContainSubstring(command))

	r.Delete(replacement(r))
	r.Approve(r.AwaitRepair("control-plane-2", awaiting, v1alpha1.ReasonApprovalRequired))
	r.AwaitSuccess("control-plane-2")
	r.Expect(listMachines(r)).To(originals)
	r.Expect(machineSet(r).Spec.Strategy.Type).To(Equal(machinev1.RollingUpdate))
}

func TestSyncLiftsTheHoldOnlyOnceTheSetsOperatorAgrees(t *testing.T) {
	r := start(t, v420, masters)
	installDrifted(r, machines.Larger)
	r.Sim.RunControlPlaneOperator(false)
	r.StartOperator()
	r.Policy()
	r.Approve(r.AwaitRepair("control-plane-1", awaiting, v1alpha1.ReasonApprovalRequired))
	r.Eventually(func() string { return template(r) }).Should(ContainSubstring(machines.Larger))
	r.Poke()
	r.Expect(machineSet(r).Spec.Strategy.Type).To(Equal(machinev1.OnDelete))

	twin := machines.Replacement(machines.AWSMasters(machines.Resize)[1], "twin1")
	r.Create(twin)
	r.Sim.RunControlPlaneOperator(true)
	r.Expect(r.AwaitRepair("control-plane-1", failed, v1alpha1.ReasonInterrupted).Status.Message).To(ContainSubstring(twin.Name))
	r.Expect(machineSet(r).Spec.Strategy.Type).To(Equal(machinev1.OnDelete))

	// The next sync does not succeed if a master goes while the set's operator removes the replacement.
	r.Delete(twin)
	lingering := replacement(r)
	r.Edit(lingering, func() { lingering.Finalizers = []string{"machine.openshift.io/machine"} })
	r.Approve(r.AwaitRepair("control-plane-2", awaiting, v1alpha1.ReasonApprovalRequired))
	r.AwaitRepair("control-plane-2", verifying, v1alpha1.ReasonWaitingForMCO)
	lost := machines.AWSMasters()[2]
	r.Delete(lost)
	r.Expect(r.AwaitRepair("control-plane-2", failed, v1alpha1.ReasonInterrupted).Status.Message).To(ContainSubstring(lost.Name))
	r.Expect(r.Violations()).To(ConsistOf(HavePrefix("lifting a hold must not cost an original master")), "the checker cannot tell who deleted it")
	r.Unchecked = true
}

func TestSecondNICIsHeldUntilItsFailureDomainHasIt(t *testing.T) {
	r := start(t, v420, masters)
	r.Must(r.Sim.DefinePlatform(t.Context(), machines.VSphereInfrastructure()))
	r.Must(r.Sim.InstallControlPlane(t.Context(), machines.VSphereSet(), machines.VSphereMasters(machines.SecondNIC), ""))
	eventuallyMachines(r).Should(HaveLen(4))
	stdout, _ := r.CLI(1, "", "diagnose")
	r.Expect(stdout).To(And(ContainSubstring("network.devices[1].networkName"), Not(ContainSubstring("SyncControlPlaneTemplate"))))
	r.StartOperator()
	r.Policy(holdWithoutGrace)
	r.AwaitSuccess("control-plane-1")
	r.Sim.Provision()
	awaitAdvice(r, "control-plane-2", "oc edit infrastructure/cluster")

	infra := rig.Get[configv1.Infrastructure](r, "cluster")
	r.Edit(infra, func() { infra.Spec = machines.VSphereInfrastructure(machines.WithStorageNetwork).Spec })
	eventuallySet(r).Should(HaveField("Status.UpdatedReplicas", BeEquivalentTo(machines.Replicas)))
	r.Poke()
	r.Approve(r.AwaitRepair("control-plane-2", awaiting, v1alpha1.ReasonApprovalRequired))
	r.AwaitSuccess("control-plane-2")
	r.Expect(listMachines(r)).To(originals)

	r.Delete(infra)
	r.Expect(r.AwaitCondition("default", v1alpha1.ConditionControlPlaneWatched, v1alpha1.ConditionReasonAPIUnavailable)).To(ContainSubstring("Infrastructure"))
}
