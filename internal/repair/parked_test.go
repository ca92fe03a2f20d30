package repair_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func TestParkedNodeWithNoImageIsHandedOverOnceItIsClean(t *testing.T) {
	const bad = "rendered-worker-b"
	h := newHarness(t)
	h.spec.Actions.InImageMode = v1alpha1.PermissionAutomatic
	h.cluster.Configs[bad] = &cluster.Config{Name: bad, Rendered: true, OSImageURL: "os:1"}
	h.cluster.ImageConfigs = []*cluster.ImageConfig{{Name: "worker", Pool: "worker", Image: "built:2"}}
	h.Expect(h.client.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n0"}})).To(Succeed())
	n := h.node()
	n.ImageMode, n.CurrentImage, n.DesiredImage = true, "built:1", "built:2"
	n.DesiredConfig, n.Parked, n.Cordoned, n.Abandoned = bad, true, true, []string{bad}
	h.report(`machineconfig.machineconfiguration.openshift.io "` + mco.ParkedName(bad) + `" not found`)
	h.agentEnds(agent.Done)

	n.Abandoned = nil
	h.advance(time.Second)
	h.expect(first, v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck)
	h.expect(second, v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonNoSafeAction)
	h.Expect(h.repair(second).Status.Finding.Advice).To(ContainSubstring("desiredImage=built:1"))
}
