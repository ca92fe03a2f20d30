package e2e_test

import (
	"testing"

	. "github.com/onsi/gomega"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/rig"
)

func holdAutomatically(s *spec) {
	s.Actions.HoldControlPlane, s.GracePeriod = v1alpha1.PermissionAutomatic, nil
}

// installDrifted is OCPBUGS-86418: the Machines were resized before the installation, and the template was not.
func installDrifted(r *rig.Rig, instances string) {
	r.Must(r.Sim.InstallControlPlane(r.T.Context(), machines.AWSSet(), machines.AWSMasters(machines.Resize), instances))
	eventuallyMachines(r).Should(HaveLen(4), "a replacement is created at once")
}

func listMachines(r *rig.Rig) []machinev1beta1.Machine {
	var list machinev1beta1.MachineList
	r.Must(r.Client.List(r.T.Context(), &list))
	return list.Items
}

func eventuallyMachines(r *rig.Rig) AsyncAssertion {
	return r.Eventually(func() []machinev1beta1.Machine { return listMachines(r) })
}

func machineSet(r *rig.Rig) *machinev1.ControlPlaneMachineSet {
	set := machines.AWSSet()
	r.Must(r.Client.Get(r.T.Context(), client.ObjectKeyFromObject(set), set))
	return set
}

func template(r *rig.Rig) string {
	return string(machineSet(r).Spec.Template.OpenShiftMachineV1Beta1Machine.Spec.ProviderSpec.Value.Raw)
}

var originals = ConsistOf(
	HaveField("Name", machines.Cluster+"-master-0"), HaveField("Name", machines.Cluster+"-master-1"), HaveField("Name", machines.Cluster+"-master-2"))

func TestDriftIsHeldAndTheApprovedSyncKeepsTheMasters(t *testing.T) {
	r := start(t, v420, masters)
	installDrifted(r, machines.Larger)
	stdout, _ := r.CLI(1, "", "diagnose")
	r.Expect(stdout).To(And(ContainSubstring("ControlPlaneDrift"), ContainSubstring(machines.Larger), ContainSubstring("replacement")))
	r.StartOperator()
	policy := r.Policy(holdAutomatically)
	r.Expect(rig.Actions(r.AwaitSuccess("control-plane-1"))).To(Equal("HoldControlPlane"))

	r.Sim.Provision()
	eventuallyMachines(r).Should(And(HaveLen(4), HaveEach(HaveField("Status.Phase", HaveValue(Equal("Running"))))))
	r.Edit(policy, func() { policy.Spec.GracePeriod.Duration = 0 })
	r.Poke()
	r.Approve(r.AwaitRepair("control-plane-2", awaiting, v1alpha1.ReasonApprovalRequired))
	r.AwaitSuccess("control-plane-2")
	r.Expect(listMachines(r)).To(originals)
	r.Expect(machineSet(r).Spec.Strategy.Type).To(Equal(machinev1.RollingUpdate))
	r.Expect(template(r)).To(And(ContainSubstring(machines.Larger), Not(ContainSubstring("us-east-1a"))))
	r.CLI(0, "", "diagnose")

	// Undoing the sync is a choice for the old template, so the rollout that follows is left alone.
	_, stderr := r.CLI(0, "y\n", "undo", "control-plane-2")
	r.Expect(stderr).To(ContainSubstring("will be replaced"))
	eventuallyMachines(r).Should(And(HaveLen(3), HaveEach(HaveField("Spec.ProviderSpec.Value.Raw", ContainSubstring(machines.Size)))))
	r.Expect(r.Repairs()).To(HaveLen(2))
}

func TestOneApprovalCoversHoldAndSync(t *testing.T) {
	r := start(t, v420, masters)
	installDrifted(r, machines.Larger)
	eventuallyMachines(r).Should(HaveEach(HaveField("Status.Phase", Not(BeNil()))))
	r.StartOperator()
	r.Policy()
	r.Approve(r.AwaitRepair("control-plane-1", awaiting, v1alpha1.ReasonApprovalRequired))
	r.Expect(rig.Actions(r.AwaitSuccess("control-plane-1"))).To(Equal("HoldControlPlane,SyncControlPlaneTemplate"))
	r.Expect(listMachines(r)).To(originals)
}

func TestSetStaysHeldIfTheInstancesNeverHadTheSize(t *testing.T) {
	r := start(t, v420, masters)
	installDrifted(r, machines.Size)
	r.StartOperator()
	r.Policy(holdAutomatically)
	r.Expect(r.AwaitRepair("control-plane-2", human, v1alpha1.ReasonNoSafeAction).Status.Message).To(ContainSubstring("its instance is " + machines.Size))
	r.Expect(machineSet(r).Spec.Strategy.Type).To(Equal(machinev1.OnDelete))
	stdout, _ := r.CLI(1, "", "status")
	r.Expect(stdout).To(ContainSubstring("Held at OnDelete"))

	_, stderr := r.CLI(0, "y\n", "undo", "controlplanemachineset")
	r.Expect(stderr).To(ContainSubstring("will be replaced"))
	r.AwaitRepair("control-plane-2", resolved, v1alpha1.ReasonFindingGone)
	r.Expect(machineSet(r).Spec.Strategy.Type).To(Equal(machinev1.RollingUpdate))
}

func TestRevertedHoldIsNotTriedAgain(t *testing.T) {
	r := start(t, v420, masters)
	installDrifted(r, machines.Larger)
	r.StartOperator()
	r.Policy(holdAutomatically)
	r.AwaitSuccess("control-plane-1")
	set := machineSet(r)
	r.Edit(set, func() { set.Spec.Strategy.Type = machinev1.RollingUpdate })
	r.AwaitRepair("control-plane-2", human, v1alpha1.ReasonReverted)
	r.Expect(r.Changes()).To(HaveLen(1))
}

func TestNothingIsSyncedWhileAMasterIsBeingDeleted(t *testing.T) {
	r := start(t, v420, masters)
	installDrifted(r, machines.Larger)
	old := machines.AWSMasters()[0]
	r.Edit(old, func() { old.Finalizers = []string{"machine.openshift.io/machine"} })
	r.Sim.Provision()
	eventuallyMachines(r).Should(ContainElement(HaveField("DeletionTimestamp", Not(BeNil()))))
	r.StartOperator()
	r.Policy()
	repair := r.AwaitRepair("control-plane-1", awaiting, v1alpha1.ReasonApprovalRequired)
	r.Approve(repair)
	r.Expect(rig.Actions(r.AwaitSuccess(repair.Name))).To(Equal("HoldControlPlane"))
	r.Expect(r.AwaitRepair("control-plane-2", human, v1alpha1.ReasonNoSafeAction).Status.Message).To(ContainSubstring("is being deleted"))
	r.Expect(template(r)).To(ContainSubstring(machines.Size))
}

func TestDeliberateResizeIsLeftAlone(t *testing.T) {
	r := start(t, v420, masters)
	r.Must(r.Sim.InstallControlPlane(t.Context(), machines.AWSSet(), machines.AWSMasters(), machines.Size))
	r.StartOperator()
	r.Policy(holdAutomatically)
	r.AwaitCondition("default", v1alpha1.ConditionControlPlaneWatched, v1alpha1.ConditionReasonAsExpected)
	set := machineSet(r)
	r.Edit(set, func() { set.Spec.Template = machines.AWSSet(machines.Resize).Spec.Template })
	eventuallyMachines(r).Should(HaveLen(4))
	r.Poke()
	r.Sim.Provision()
	eventuallyMachines(r).Should(And(HaveLen(3), HaveEach(HaveField("Spec.ProviderSpec.Value.Raw", ContainSubstring(machines.Larger)))))
	r.Poke()
	r.Expect(r.Repairs()).To(BeEmpty())
}

func TestInactiveSetIsLeftAlone(t *testing.T) {
	r := start(t, v420, masters)
	set := machines.AWSSet()
	set.Spec.State = machinev1.ControlPlaneMachineSetStateInactive
	r.Must(r.Sim.InstallControlPlane(t.Context(), set, machines.AWSMasters(machines.Resize), machines.Larger))
	r.StartOperator()
	r.Policy(holdAutomatically)
	r.Poke()
	r.Expect(r.Repairs()).To(BeEmpty())
}
