package repair_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

// retargetedWhileNotReady has taken the approved step on a node that is Done on an abandoned config, and not Ready.
func retargetedWhileNotReady(t *testing.T) *harness {
	const bad = "rendered-worker-b"
	h := newHarness(t)
	h.cluster.Configs[bad] = &cluster.Config{Name: bad, Rendered: true, OSImageURL: "os:1", KernelArguments: []string{"ipv6.disable=1"}}
	h.Expect(h.client.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n0"}})).To(Succeed())
	n := h.node()
	n.CurrentConfig, n.DesiredConfig, n.Ready, n.ReadySince = bad, bad, false, h.cluster.Now
	h.advance(time.Hour)
	h.expect(first, v1alpha1.PhaseAwaitingApproval, v1alpha1.ReasonApprovalRequired)
	h.approve(first)
	h.settle()
	n.DesiredConfig, n.Assigned = target, h.cluster.Now
	h.advance(20 * time.Minute)
	h.expect(first, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO)
	return h
}

func TestNotReadyNodeHasRecoveredOnlyOnceItIsReady(t *testing.T) {
	h := retargetedWhileNotReady(t)
	h.node().CurrentConfig = target
	h.report("")
	h.expect(first, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO)
	h.node().Ready = true
	h.reboot()
	h.expect(first, v1alpha1.PhaseSucceeded, v1alpha1.ReasonRecovered)
}

func TestRetargetThatLeavesTheNodeNotReadyHasFailed(t *testing.T) {
	for _, daemonRuns := range []bool{true, false} {
		h := retargetedWhileNotReady(t)
		if daemonRuns {
			h.node().CurrentConfig = target
			h.report("")
		}
		h.advance(30 * time.Minute)
		h.expect(first, v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck)
		h.Expect(h.repair(first).Status.Message).To(ContainSubstring("NodeDown"))
	}
}
