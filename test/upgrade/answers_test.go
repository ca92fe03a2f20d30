package upgrade_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// intoTheWindow is from the moment of a capture to the middle of its maintenance window.
const intoTheWindow = 3*time.Hour + 30*time.Minute

// awaitDecision returns a repair once it has started, or waits for a person.
func awaitDecision(r *rig.Rig, name string) (repair *v1alpha1.MCRepair) {
	r.T.Helper()
	r.Eventually(func() v1alpha1.Phase {
		repair = rig.Get[v1alpha1.MCRepair](r, name)
		return repair.Status.Phase
	}).ShouldNot(Equal(v1alpha1.PhasePending), name)
	return repair
}

// expectToAsk requires that a repair changes nothing until it is approved anew, and succeeds then.
func expectToAsk(r *rig.Rig, name string) {
	r.T.Helper()
	status := awaitDecision(r, name).Status
	r.Expect(status.Phase).To(BeElementOf(v1alpha1.PhaseAwaitingApproval, v1alpha1.PhaseNeedsHuman), "%s: %s", name, status.Message)
	r.Expect(r.Changes()).To(BeEmpty())
	r.CLI(0, "y\n", "approve", name)
	r.AwaitSuccess(name)
}

func TestRejectionStands(t *testing.T) {
	r, _ := upgrading(t, "rejected")
	finishUpgrade(r)
	r.Advance(pastTheGracePeriod)
	expectToAsk(r, firstRepair("rejected"))
}

func TestRejectionStandsWhenThePlanChanges(t *testing.T) {
	aroundTheUpgrade(t, func(t *testing.T, upgradeAnd func(*rig.Rig, func())) {
		r, _ := upgrading(t, "rejected")
		upgradeAnd(r, func() {
			r.Create(sim.File("50-motd", "rejected", "/etc/motd", "hello"))
			r.AwaitRendered("rejected", "50-motd", true)
		})
		r.Eventually(r.Repairs).Should(ConsistOf(HaveField("Status.Plan.Description", ContainSubstring(r.Pool("rejected").Spec.Configuration.Name))))
		r.Advance(pastTheGracePeriod)
		expectToAsk(r, firstRepair("rejected"))
	})
}

func TestRejectionOfARunningRepairStandsForItsSuccessor(t *testing.T) {
	r, _ := upgrading(t, "rejected-running")
	finishUpgrade(r)
	r.Advance(pastTheGracePeriod)
	expectToAsk(r, "node-rejected-running-0-2")
}

func TestApprovalDoesNotReachAPoolPausedSince(t *testing.T) {
	aroundTheUpgrade(t, func(t *testing.T, upgradeAnd func(*rig.Rig, func())) {
		r, _ := upgrading(t, "approved-window")
		upgradeAnd(r, func() { pause(r, "approved-window") })
		r.Advance(intoTheWindow)
		expectToAsk(r, firstRepair("approved-window"))
	})
}

func TestApprovalInObserveModeDoesNotOutlastTheMode(t *testing.T) {
	aroundTheUpgrade(t, func(t *testing.T, upgradeAnd func(*rig.Rig, func())) {
		r, _ := upgrading(t, "approved-observe")
		upgradeAnd(r, func() {
			policy := rig.Get[v1alpha1.MCRemediation](r, "approved-observe")
			r.Edit(policy, func() { policy.Spec.Mode = v1alpha1.ModeRemediate })
		})
		expectToAsk(r, firstRepair("approved-observe"))
	})
}

func TestApprovalLapsesOrCoversWhatWasShown(t *testing.T) {
	r, captures := upgrading(t, "approved-window", "approved-paused")
	finishUpgrade(r)
	r.Expect(r.Changes()).To(BeEmpty(), "the window is closed")
	r.Advance(intoTheWindow)
	for pool, c := range captures {
		if repair := awaitDecision(r, firstRepair(pool)); repair.Status.Phase == v1alpha1.PhaseAwaitingApproval {
			r.Approve(repair)
		}
		shown := c.Repairs[0].Status.Plan.Steps[0]
		r.Expect(r.AwaitSuccess(firstRepair(pool)).Status.Steps).To(ConsistOf(HaveField("Step", keep(shown))))
		r.Expect(r.Sim.Counts(firstNode(pool)).Reboots).To(Equal(1))
	}
}
