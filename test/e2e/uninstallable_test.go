package e2e_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
)

func TestExtensionThatIsNotFoundIsQuarantined(t *testing.T) {
	r := start(t, v420, workers(2))
	r.Install()
	bad := r.MissingExtension("worker")
	r.StartOperator(rig.Operator{Installed: true})
	r.Policy(quarantineAutomatically)
	repair := r.AwaitRepair("pool-worker-1", awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(repair.Status.Finding.Culprits).To(ConsistOf(bad.Name))
	r.Expect(repair.Status.Message).To(ContainSubstring("an extension, a kernel or an image"))
	r.Expect(r.Changes()).To(BeEmpty())

	r.Approve(repair)
	r.AwaitSuccess(repair.Name)
	r.Expect(rig.Actions(r.AwaitSuccess(firstRepair))).To(Equal("RetargetNode"))
	r.AwaitUpdated("worker")
	r.Expect(r.Repairs()).To(HaveLen(2))
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
}
