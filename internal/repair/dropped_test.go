package repair_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

func TestAStepThatWasDroppedTooSoonIsNotWaitedFor(t *testing.T) {
	const lostArgument = onDisk + "missing expected kernel arguments: [new=1]"
	h := newHarness(t)
	h.spec.Actions.RedoOSUpdate, h.cluster.Configs[target].KernelArguments = v1alpha1.PermissionAutomatic, []string{"new=1"}
	h.cluster.Configs["rendered-worker-b"] = &cluster.Config{Name: "rendered-worker-b", Rendered: true}
	h.node().Note = cluster.NoteAsked // the daemon has yet to answer
	h.report(lostArgument)
	h.expect(first, v1alpha1.PhaseRunning, v1alpha1.ReasonWaitingForMCO)

	h.node().State, h.node().Reason = cluster.StateWorking, ""
	h.advance(time.Second)
	h.expect(first, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO)

	h.report(lostArgument)
	h.expect(first, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted)
	h.expect(second, v1alpha1.PhaseRunning, v1alpha1.ReasonWaitingForMCO)
	h.Expect(h.started).To(BeEmpty())
}
