package e2e_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// awaitForcefile has the operator force a node whose daemon does not look.
func awaitForcefile(r *rig.Rig) *corev1.Node {
	r.WrongImage("worker-0")
	forceAndWait(r, "worker-0")
	return r.Node("worker-0")
}

func TestForcefileIsTakenBackFromANodeThatRecovers(t *testing.T) {
	r := start(t, v420, workers(1))
	node := awaitForcefile(r)
	r.Edit(node, func() { node.Annotations[sim.State], node.Annotations[sim.Reason] = sim.Done, "" })
	r.AwaitSuccess("node-worker-0-1")
	r.AwaitTidy()
}

func TestForcefileIsTakenBackIfTheDrainWouldBeSkipped(t *testing.T) {
	r := start(t, v420, workers(1))
	node := awaitForcefile(r)
	r.Edit(node, func() {
		request := "drain-" + node.Annotations[sim.DesiredConfig]
		node.Annotations[sim.DesiredDrain], node.Annotations[sim.LastAppliedDrain] = request, request
	})
	r.AwaitRepair("node-worker-0-1", failed, v1alpha1.ReasonInterrupted)
	r.AwaitTidy()
}

func TestReasonFromBeforeARebootForcesNothingAtOnce(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	r.SetClockAhead(time.Minute)
	node := r.Node("worker-0")
	before := node.DeepCopy()
	node.Status.Conditions[0].LastTransitionTime.Time = time.Now()
	r.Must(r.Client.Status().Patch(t.Context(), node, client.MergeFrom(before)))
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.AwaitRepair("node-worker-0-1", pending, v1alpha1.ReasonNodeNotReady)
	r.Expect(r.Changes()).To(BeEmpty())
	r.Advance(2 * time.Minute)
	r.AwaitSuccess("node-worker-0-1")
}

func TestForceAfterALongWaitGivesItsDrainTheFullTime(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	r.Must(r.Sim.RunWorkload(t.Context(), "default", "db", "worker-0"))
	r.Sim.SetFaults("worker-0", sim.Faults{CannotEvict: true})
	r.StartOperator()
	r.Policy(rig.Automatic, windowIn(r, 3*time.Hour))
	r.AwaitRepair(firstRepair, pending, v1alpha1.ReasonMaintenanceWindow)

	r.Advance(3*time.Hour + time.Minute)
	r.Eventually(func() bool { return r.Node("worker-0").Spec.Unschedulable }).Should(BeTrue())
	r.Poke()
	r.Expect(r.Metrics()).NotTo(MatchRegexp(`mcremediation_findings{cause="(Stalled|DrainBlocked)"`))

	r.Advance(2 * time.Hour)
	r.Expect(r.Metrics()).To(MatchRegexp(`mcremediation_findings{cause="(Stalled|DrainBlocked)"`))
}
