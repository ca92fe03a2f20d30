package e2e_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func TestNotReadyNodeIsRetargetedWithApproval(t *testing.T) {
	r := start(t, v420, workers(2))
	r.Install()
	r.Withdraw("worker", r.BreakNetwork("worker"))
	r.StartOperator(rig.Operator{Installed: true})
	r.Policy(rig.Automatic)
	repair := r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(repair.Status.Message).To(ContainSubstring("not Ready"))
	r.Expect(r.Changes()).To(BeEmpty())

	r.Approve(repair)
	r.Expect(rig.Actions(r.AwaitSuccess(repair.Name))).To(Equal("RetargetNode"))
	r.AwaitUpdated("worker")
	r.Expect(r.Sim.Counts("worker-0")).To(Equal(sim.Counts{Reboots: 2}))
}

func TestCommandRepairsAMissingExtensionAndANotReadyNode(t *testing.T) {
	r := start(t, v420, workers(1), sim.Pool{Name: "edge", Nodes: 2})
	r.MissingExtension("worker")
	r.Withdraw("edge", r.BreakNetwork("edge"))
	stdout, _ := r.CLI(1, "", "repair", "--yes")
	r.Expect(stdout).To(And(ContainSubstring("QuarantineConfig"), ContainSubstring("The node is not Ready")))
	r.AwaitUpdated("edge")
	r.CLI(0, "", "repair", "--yes") // the retarget was not among the first plans
	r.AwaitUpdated("worker")
}
