package diagnosis_test

import (
	"testing"

	. "github.com/onsi/gomega"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/test/machines"
)

type machineList = []*machinev1beta1.Machine

// heldSet is an AWS set that was held while it had these masters, and whose operator counts so many as updated.
func heldSet(g Gomega, masters machineList, updated int32) *machinev1.ControlPlaneMachineSet {
	set, err := controlplane.Hold(machines.AWSSet(), masters)
	g.Expect(err).NotTo(HaveOccurred())
	set.Generation, set.Status.ObservedGeneration, set.Status.UpdatedReplicas = 2, 2, updated
	return set
}

func setSnapshot(release string, set *machinev1.ControlPlaneMachineSet, all machineList) *cluster.Snapshot {
	for _, m := range all {
		if m.Status.Phase == nil {
			m.Status.Phase = new(machinev1beta1.PhaseRunning)
		}
	}
	return &cluster.Snapshot{Version: release, ControlPlane: controlplane.Read(set, all, nil)}
}

func inPhase(phase string, m *machinev1beta1.Machine) *machinev1beta1.Machine {
	m.Status.Phase = &phase
	return m
}

func TestHoldIsLiftedOnlyIfEveryReplacementWouldGo(t *testing.T) {
	replacement := func(mark string, edits ...func(*machines.AWS)) *machinev1beta1.Machine {
		return machines.Replacement(machines.AWSMasters(edits...)[0], mark)
	}
	otherImage := func(s *machines.AWS) { s.AMI.ID = new("ami-other") }
	otherZone := func(s *machines.AWS) {
		s.Placement.AvailabilityZone, s.Subnet.ID = "us-east-1b", new("subnet-us-east-1b")
	}
	deleting := replacement("twin")
	deleting.DeletionTimestamp = new(metav1.Now())
	const deleteTwin = "delete machines.machine.openshift.io/" + machines.Cluster + "-master-twin-0 and wait"
	for name, c := range map[string]struct {
		replacements machineList
		updated      int32
		withheld     string
	}{
		"none":                       {nil, 3, ""},
		"outdated":                   {machineList{replacement("large", machines.Resize)}, 3, ""},
		"outdated and failed":        {machineList{inPhase("Failed", replacement("large", machines.Resize))}, 3, ""},
		"matching":                   {machineList{replacement("twin")}, 4, deleteTwin},
		"matching and provisioning":  {machineList{inPhase("Provisioning", replacement("twin"))}, 3, deleteTwin},
		"matching and failed":        {machineList{inPhase("Failed", replacement("twin"))}, 3, deleteTwin},
		"matching and deleting":      {machineList{deleting}, 4, "is being deleted"},
		"one of two matching":        {machineList{replacement("big", machines.Resize), inPhase("", replacement("twin"))}, 3, deleteTwin},
		"matching but for the image": {machineList{inPhase("Provisioning", replacement("twin", otherImage))}, 3, deleteTwin},
		"outdated in another zone":   {machineList{replacement("twin", machines.Resize, otherZone)}, 3, deleteTwin},
		"matching for the operator":  {machineList{replacement("large", machines.Resize)}, 4, "both a master and its replacement"},
		"a master outdated for it":   {nil, 2, "counts a master as outdated"},
	} {
		t.Run(name, func(t *testing.T) {
			g, all := NewWithT(t), append(machines.AWSMasters(), c.replacements...)
			findings := diagnosis.Diagnose(setSnapshot("4.21.0", heldSet(g, all, c.updated), all)).Findings
			g.Expect(findings).To(HaveLen(1))
			if c.withheld == "" {
				g.Expect(findings[0].Actions).To(ConsistOf(v1alpha1.ActionSyncControlPlaneTemplate))
			} else {
				g.Expect(findings[0].Finding).To(And(HaveField("Actions", BeEmpty()), HaveField("Advice", ContainSubstring(c.withheld))))
			}
		})
	}
}

func TestNoSyncOntoAReplacementThatWasEditedToo(t *testing.T) {
	g, all := NewWithT(t), machines.AWSMasters(machines.Resize)
	all = append(all, machines.Replacement(all[0], "twin"))
	g.Expect(diagnosis.SyncObstacles(setSnapshot("4.20.0", heldSet(g, all, 0), all))).To(ConsistOf(ContainSubstring("could keep " + all[3].Name)))
}

func TestNoSyncOnceAnOriginalHasGone(t *testing.T) {
	g, all := NewWithT(t), machines.AWSMasters()
	set := heldSet(g, all, 3)
	all[0] = machines.Replacement(all[0], "twin")
	g.Expect(diagnosis.Diagnose(setSnapshot("4.20.0", set, all)).Findings).To(ConsistOf(And(
		HaveField("Steps", BeEmpty()), HaveField("Finding.Advice", ContainSubstring("master-0 has gone since the hold")))))
}

func TestSyncIsTheSameStepBetweenItsWrites(t *testing.T) {
	g, all := NewWithT(t), machines.AWSMasters(func(s *machines.AWS) { s.AMI.ID = new("ami-own") })
	all = append(all, machines.Replacement(machines.AWSMasters()[0], "stock"))
	set := heldSet(g, all, 1)
	planned := diagnosis.Diagnose(setSnapshot("4.20.0", set, all)).Findings[0].Steps
	g.Expect(planned).To(ConsistOf(HaveField("Changes", ConsistOf(HavePrefix("ami.id")))))

	following, err := controlplane.Follow(set, all, controlplane.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	following.Status.UpdatedReplicas = 3
	g.Expect(diagnosis.Diagnose(setSnapshot("4.20.0", following, all)).Findings[0].Steps).To(Equal(planned))
}

func TestReplacementThatOutlivesItsCauseIsReported(t *testing.T) {
	g, set := NewWithT(t), machines.AWSSet()
	set.Generation, set.Status.ObservedGeneration, set.Status.UpdatedReplicas = 1, 1, 3
	all := append(machines.AWSMasters(), inPhase("Provisioning", machines.Replacement(machines.AWSMasters()[0], "twin")))
	g.Expect(diagnosis.Diagnose(setSnapshot("4.20.0", set, all)).Findings).To(ConsistOf(HaveField("Finding.Advice", ContainSubstring(all[3].Name))))

	set.Status.UpdatedReplicas = 0
	g.Expect(diagnosis.Diagnose(setSnapshot("4.20.0", set, all))).To(And(
		HaveField("Findings", BeEmpty()), HaveField("Unjudged", ConsistOf(ContainSubstring("no difference that is to be seen")))))

	all[0].DeletionTimestamp = new(metav1.Now())
	g.Expect(diagnosis.Diagnose(setSnapshot("4.20.0", set, all))).To(And(HaveField("Findings", BeEmpty()), HaveField("Unjudged", BeEmpty())))
}
