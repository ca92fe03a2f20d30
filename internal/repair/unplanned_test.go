package repair_test

import (
	"testing"
	"time"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

func TestRepairOutlastsAReadThatHasYetToSucceed(t *testing.T) {
	const name = "operator-machine-config-1"
	h := newHarness(t)
	h.cluster.Operator = &cluster.Operator{Name: "machine-config", Degraded: cluster.Condition{True: true, Since: h.cluster.Now}}
	h.advance(time.Hour)
	h.expect(name, v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonNoSafeAction)

	h.cluster.Operator, h.cluster.Unread = nil, map[cluster.Part]cluster.Gap{cluster.PartOperator: cluster.GapPending}
	h.settle()
	h.expect(name, v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonNoSafeAction)
	h.cluster.Unread = nil
	h.settle()
	h.expect(name, v1alpha1.PhaseResolved, v1alpha1.ReasonFindingGone)
}
