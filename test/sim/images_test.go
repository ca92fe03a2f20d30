package sim_test

import (
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/test/sim"
)

var workers = metav1.ObjectMeta{Name: "worker"}

func (o *oneNode) merge(object client.Object, patch string) {
	o.Expect(o.client.Patch(o.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
}

func (o *oneNode) askForRebuild() {
	o.merge(&mcfgv1.MachineOSConfig{ObjectMeta: workers}, `{"metadata":{"annotations":{"`+sim.Rebuild+`":""}}}`)
}

func (o *oneNode) writeBack(image string) {
	o.merge(o.node(), `{"metadata":{"annotations":{"`+sim.DesiredConfig+`":"`+o.good+`","`+sim.DesiredImage+`":"`+image+`"}}}`)
}

func (o *oneNode) poolHas(kind mcfgv1.MachineConfigPoolConditionType) bool {
	pool := &mcfgv1.MachineConfigPool{}
	o.Expect(o.client.Get(o.t.Context(), client.ObjectKey{Name: "worker"}, pool)).To(Succeed())
	holds, _ := sim.Condition(pool, kind)
	return holds
}

func TestImageModeFromAFailedFirstBuildToItsEnd(t *testing.T) {
	o := startOneNode(t, sim.OpenShift420)
	o.SetBuildOutcome(sim.BuildsFail)
	o.Expect(o.EnableImageMode(t.Context(), "worker")).To(Succeed())
	o.Eventually(o.poolHas).WithArguments(mcfgv1.MachineConfigPoolImageBuildDegraded).Should(BeTrue())

	o.SetBuildOutcome(sim.BuildsSucceed)
	o.Expect(o.Settle(t.Context())).To(Succeed())
	o.Expect(o.BuildsStarted()).To(Equal(1), "a failed build is not tried again by itself")
	o.askForRebuild()
	o.await(sim.CurrentImage, Equal(sim.BuiltImage(1)))
	o.Expect(o.poolHas(mcfgv1.MachineConfigPoolDegraded)).To(BeFalse())
	o.Expect(o.Disk(only).CurrentImage()).To(Equal(sim.BuiltImage(1)))

	o.Eventually(o.poolHas).WithArguments(mcfgv1.MachineConfigPoolUpdated).Should(BeTrue())
	o.Expect(o.client.Create(t.Context(), sim.File("50-motd", "worker", "/etc/motd", "hello"))).To(Succeed())
	o.await(sim.CurrentConfig, Not(Equal(o.good)))
	o.Expect(o.BuildsStarted()).To(Equal(2), "a file needs no new image")

	o.Expect(o.client.Delete(t.Context(), &mcfgv1.MachineOSConfig{ObjectMeta: workers})).To(Succeed())
	o.Eventually(o.node).ShouldNot(HaveField("Annotations", HaveKey(sim.CurrentImage)))
	o.Expect(o.Booted(only).Image).To(Equal(sim.Image(0)))
}

func TestBadImageIsSentAgainUnlessThePoolIsPaused(t *testing.T) {
	o := startPool(t, sim.OpenShift420, sim.Pool{Name: "worker", Nodes: 1, ImageMode: true})
	o.SetFaults(only, sim.Faults{UnpullableImage: sim.BuiltImage(2)})
	o.Expect(o.client.Create(t.Context(), sim.KernelArguments("50-argument", "worker", "new=1"))).To(Succeed())
	o.await(sim.Reason, HavePrefix("Failed to update OS to "+sim.BuiltImage(2)))
	o.writeBack(sim.BuiltImage(1))
	o.await(sim.DesiredImage, Equal(sim.BuiltImage(2)))
	o.await(sim.State, Equal(sim.Degraded))

	o.merge(&mcfgv1.MachineConfigPool{ObjectMeta: workers}, `{"spec":{"paused":true}}`)
	o.writeBack(sim.BuiltImage(1))
	o.await(sim.State, Equal(sim.Done))
	o.Expect(o.Settle(t.Context())).To(Succeed())
	o.Expect(o.node().Annotations).To(HaveKeyWithValue(sim.DesiredImage, sim.BuiltImage(1)))
	o.Expect(o.Counts(only)).To(BeZero())
}

func TestNoBuildStartsWhileANodeIsDegraded(t *testing.T) {
	o := startPool(t, sim.OpenShift420, sim.Pool{Name: "worker", Nodes: 1, ImageMode: true})
	o.SetBuildOutcome(sim.BuildsOmitExtensions)
	o.Expect(o.client.Create(t.Context(), sim.Extensions("50-usbguard", "worker", "usbguard"))).To(Succeed())
	o.await(sim.Reason, HaveSuffix("missing from the RPM database: [usbguard]"))

	o.Expect(o.Settle(t.Context())).To(Succeed())
	o.SetBuildOutcome(sim.BuildsSucceed)
	o.askForRebuild()
	o.Expect(o.Settle(t.Context())).To(Succeed())
	o.Expect(o.BuildsStarted()).To(Equal(2))

	o.writeBack(sim.BuiltImage(1))
	o.await(sim.CurrentImage, Equal(sim.BuiltImage(3)))
}
