package e2e_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func awaitCause(r *rig.Rig, repair string, cause v1alpha1.Cause) v1alpha1.Finding {
	r.T.Helper()
	f := r.AwaitRepair(repair, human, v1alpha1.ReasonNoSafeAction).Status.Finding
	r.Expect(f.Cause).To(Equal(cause))
	return f
}

func TestDeadNodeGetsARepairOnlyWhileItHoldsUpAnUpdate(t *testing.T) {
	r := start(t, v420, workers(2))
	r.Policy()
	r.StartOperator()
	r.Sim.SetFaults("worker-0", sim.Faults{PoweredOff: true})
	r.Eventually(func() bool { return sim.Ready(r.Node("worker-0")) }).Should(BeFalse())
	r.Advance(time.Hour)
	r.Eventually(r.Metric).WithArguments(`mcremediation_quiet_findings{cause="NodeDown",pool="worker"}`).Should(Equal(1.0))
	r.Expect(r.Metrics()).NotTo(ContainSubstring("mcremediation_findings{"))
	r.Expect(r.Repairs()).To(BeEmpty())

	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	awaitCause(r, "node-worker-0-1", v1alpha1.CauseNodeDown)
	r.Eventually(r.Metric).WithArguments(`mcremediation_findings{cause="NodeDown",pool="worker"}`).Should(Equal(1.0))
	pause(r, "worker", true)
	r.AwaitRepair("node-worker-0-1", resolved, v1alpha1.ReasonFindingGone)
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestOperatorThatStaysDegradedGetsARepairOfItsOwn(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Policy()
	r.StartOperator()
	r.AwaitCondition("default", v1alpha1.ConditionCausesWatched, v1alpha1.ConditionReasonAsExpected)
	operator := &configv1.ClusterOperator{ObjectMeta: metav1.ObjectMeta{Name: "machine-config"}}
	r.Create(operator)
	operator.Status.Conditions = []configv1.ClusterOperatorStatusCondition{{
		Type: configv1.OperatorDegraded, Status: configv1.ConditionTrue, LastTransitionTime: metav1.NewTime(time.Now().Add(-time.Hour)),
		Message: "Failed to resync 4.20.0 because: bootimage update failed: error syncing MAPI MachineSet zone-a: no such image",
	}}
	r.Must(r.Client.Status().Update(t.Context(), operator))
	r.Expect(awaitCause(r, "operator-machine-config-1", v1alpha1.CauseOperatorDegraded).Evidence).To(ConsistOf(HaveField("Text", ContainSubstring("no such image"))))
	out, _ := r.CLI(1, "", "diagnose")
	r.Expect(out).To(ContainSubstring("zone-a"))
	r.Delete(operator)
	r.AwaitRepair("operator-machine-config-1", resolved, v1alpha1.ReasonFindingGone)
}

func TestCLIAgreesWithTheOperatorOnADeletionThatIsNotRendered(t *testing.T) {
	r := start(t, v420, workers(1))
	motd := sim.File("50-motd", "worker", "/etc/motd", "hello")
	r.Create(motd)
	r.AwaitRendered("worker", motd.Name, true)
	r.AwaitUpdated("worker")
	r.Policy()
	r.StartOperator()
	r.Must(r.Sim.Stop())
	r.Delete(motd)
	out, _ := r.CLI(2, "", "diagnose")
	r.Expect(out).To(ContainSubstring("Whether pool worker still renders"))

	r.Eventually(func() []v1alpha1.MCRepair { r.Advance(11 * time.Minute); return r.Repairs() }).ShouldNot(BeEmpty())
	awaitCause(r, "pool-worker-1", v1alpha1.CauseRenderBlocked)
	out, _ = r.CLI(1, "", "diagnose")
	r.Expect(out).To(ContainSubstring("RenderBlocked"))
}
