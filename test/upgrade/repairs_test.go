package upgrade_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

const pastTheGracePeriod = 3 * time.Minute

func TestRunningRepairsFinish(t *testing.T) {
	r, _ := upgrading(t, "running-intent", "running-forcefile", "running-retargeted", "verifying")
	finishUpgrade(r)
	r.Expect(r.Leftovers()).To(ContainElements("the forcefile of running-forcefile-0", "the Lease node-running-forcefile-0", "the Lease node-verifying-0"))
	for _, pool := range []string{"running-forcefile", "verifying"} {
		r.Sim.SetFaults(firstNode(pool), sim.Faults{})
	}

	for pool, want := range map[string]struct {
		actions string
		forces  int
	}{
		"running-intent":     {"ForceReapply", 1},
		"running-forcefile":  {"ForceReapply", 1},
		"running-retargeted": {"RetargetNode,ForceReapply,RestoreFiles", 1},
		"verifying":          {"RetargetNode", 0},
	} {
		r.Expect(rig.Actions(r.AwaitSuccess(firstRepair(pool)))).To(Equal(want.actions), pool)
		r.Expect(r.Sim.Counts(firstNode(pool)).Forced).To(Equal(want.forces), pool)
	}
	r.AwaitTidy()
	r.Expect(r.Repairs()).To(HaveLen(4), "none needed a successor")
}

func TestForcefileDoesNotOutliveItsAgent(t *testing.T) {
	aroundTheUpgrade(t, func(t *testing.T, upgradeAnd func(*rig.Rig, func())) {
		const pool = "running-forcefile"
		r, _ := upgrading(t, pool)
		upgradeAnd(r, func() {
			r.Eventually(r.Sim.KillAgents).WithArguments(firstNode(pool)).Should(Equal(1))
			r.Must(r.Sim.Settle(t.Context()))
		})
		r.AwaitRepair(firstRepair(pool), v1alpha1.PhaseFailed, v1alpha1.ReasonAgentUnavailable)
		r.AwaitTidy()
	})
}

func TestWaitingRepairsGoOn(t *testing.T) {
	r, _ := upgrading(t, "pending", "awaiting", "left-cordoned")
	finishUpgrade(r)
	r.AwaitRepair(firstRepair("pending"), v1alpha1.PhasePending, v1alpha1.ReasonGracePeriod)
	r.AwaitRepair(firstRepair("left-cordoned"), v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonLeftCordoned)
	awaiting := r.AwaitRepair(firstRepair("awaiting"), v1alpha1.PhaseAwaitingApproval, v1alpha1.ReasonApprovalRequired)
	r.Expect(r.Changes()).To(BeEmpty())

	r.Advance(pastTheGracePeriod)
	r.Approve(awaiting)
	cordon(r, "left-cordoned", false)
	for _, pool := range []string{"pending", "awaiting", "left-cordoned"} {
		r.AwaitSuccess(firstRepair(pool))
	}
}
