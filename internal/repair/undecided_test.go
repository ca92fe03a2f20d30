package repair_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

func TestALogThatIsLateOpensNothingAndEndsNothing(t *testing.T) {
	const bad, image, ofPool = "rendered-worker-b", "registry.example/own:1", "pool-worker-1"
	h := newHarness(t)
	pool, role := h.cluster.Pools["worker"], labels.Set{"role": "worker"}
	pool.ConfigSelector, pool.Target = labels.SelectorFromSet(role), cluster.Render{Name: bad, Sources: []string{"50-image"}}
	h.cluster.Configs[bad] = &cluster.Config{Name: bad, Rendered: true, OSImageURL: image}
	h.cluster.Configs["50-image"] = &cluster.Config{Name: "50-image", Labels: role, OSImageURL: image}
	logIs := func(gap cluster.Gap) {
		h.cluster.Unread, h.cluster.Logs.Daemon = map[cluster.Part]cluster.Gap{cluster.PartLogs: gap}, nil
		if gap == "" {
			line := cluster.LogLine{Kind: cluster.LogOSError, Text: "Failed to update OS to " + image + " (will retry): manifest unknown"}
			h.cluster.Unread, h.cluster.Logs.Daemon = nil, map[string][]cluster.LogLine{"n0": {line}}
		}
		h.settle()
	}
	logIs(cluster.GapPending)
	h.node().DesiredConfig, h.node().Cordoned = bad, true
	h.report("Failed to update OS to " + image + " after retries: timed out waiting for the condition")
	h.Expect(h.repairs).To(BeEmpty())

	logIs("")
	h.expect(ofPool, v1alpha1.PhaseAwaitingApproval, v1alpha1.ReasonApprovalRequired)
	r := h.repair(ofPool)
	r.Spec.RejectedPlan, r.Generation = r.Status.PlanID, r.Generation+1
	for _, gap := range []cluster.Gap{"", cluster.GapPending, cluster.GapFailed, ""} {
		logIs(gap)
		h.expect(ofPool, v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonRejected)
		h.Expect(h.remembered).To(HaveKey(r.Status.Finding.Subject))
	}
	h.expect(first, v1alpha1.PhaseResolved, v1alpha1.ReasonFindingGone) // a read that failed did call a person
}
