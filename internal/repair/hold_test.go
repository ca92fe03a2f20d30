package repair_test

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/repair/lease"
)

const (
	pending   = v1alpha1.PhasePending
	awaiting  = v1alpha1.PhaseAwaitingApproval
	running   = v1alpha1.PhaseRunning
	verifying = v1alpha1.PhaseVerifying
	failed    = v1alpha1.PhaseFailed
	human     = v1alpha1.PhaseNeedsHuman
)

// forcing returns a harness in which the forcefile of n0 waits for its daemon.
func forcing(t *testing.T) *harness {
	h := newHarness(t)
	h.window("11:00", "12:02")
	h.report(wrongImage)
	h.expect(first, running, v1alpha1.ReasonStepRunning)
	h.Expect(h.leases()["n0"].MayHaveForcefile(h.node())).To(BeTrue())
	return h
}

func TestForceRunsItsCourse(t *testing.T) {
	h := forcing(t)
	h.agentEnds(agent.Done)
	h.expect(first, verifying, v1alpha1.ReasonWaitingForMCO)
	h.reboot()
	h.Expect(h.leases()).To(HaveKey("n0"))
	h.report("")
	h.expect(first, v1alpha1.PhaseSucceeded, v1alpha1.ReasonRecovered)
	h.Expect(h.started).To(HaveExactElements(agent.ForceReapply))
	h.Expect(h.leases()).To(BeEmpty())
	h.Expect(h.remembered).To(BeEmpty())
}

func TestNothingIsChangedFromACache(t *testing.T) {
	h := newHarness(t)
	h.node().State, h.node().Reason = cluster.StateDegraded, wrongImage
	for range 3 {
		h.Expect(h.pass(false)).To(HaveField("NeedsFresh", true))
	}
	h.Expect(h.started).To(BeEmpty())
	h.Expect(h.leases()).To(BeEmpty())
}

func TestEveryGateWithdrawsAForce(t *testing.T) {
	for want, change := range map[string]func(*harness){
		"only observes":      func(h *harness) { h.spec.Mode = v1alpha1.ModeObserve },
		"is paused: freeze":  func(h *harness) { h.spec.PauseRequests = []string{"freeze"} },
		"never allows":       func(h *harness) { h.spec.Actions.ForceReapply = v1alpha1.PermissionNever },
		"asks for approval":  func(h *harness) { h.spec.Actions.ForceReapply = v1alpha1.PermissionApprove },
		"was rejected":       func(h *harness) { h.reject() },
		"worker is paused":   func(h *harness) { h.cluster.Pools["worker"].Paused = true },
		"stormThreshold":     (*harness).storm,
		"maintenance window": func(h *harness) { h.cluster.Now = h.cluster.Now.Add(2 * time.Minute) },
		"maxUnavailable":     func(h *harness) { h.cluster.Nodes["n1"].Cordoned = true },
		"etcd needs two":     func(h *harness) { h.node().Labels = labels.Set{"node-role.kubernetes.io/master": ""} },
		"left alone":         func(h *harness) { h.node().Labels = labels.Set{v1alpha1.ExcludeLabel: "true"} },
		"without a drain":    func(h *harness) { h.node().DesiredDrain, h.node().LastAppliedDrain = "drain-"+target, "drain-"+target },
		"has changed":        func(h *harness) { h.node().Reason = "something new" },
		"other holds": func(h *harness) {
			h.Expect(h.engine.Keeper.Release(h.t.Context(), "n0")).To(Succeed())
			h.Expect(h.keeper("other").Hold(h.t.Context(), h.node(), h.cluster.Now, nil)).To(Succeed())
		},
	} {
		t.Run(want, func(t *testing.T) {
			h := forcing(t)
			forcer := h.pods()[0].Name
			change(h)
			h.settle()
			h.expect(first, failed, v1alpha1.ReasonInterrupted)
			h.Expect(h.repair(first).Status.Message).To(ContainSubstring(want))
			h.Expect(h.pods()).NotTo(ContainElement(HaveField("Name", forcer)))
			h.Expect(h.repair(second).Status.StartedAt).To(BeNil())
		})
	}
}

func TestWhatAForceItselfCausesDoesNotWithdrawIt(t *testing.T) {
	for name, change := range map[string]func(*cluster.Node){
		"a drain":               func(n *cluster.Node) { n.DesiredDrain, n.Cordoned = "drain-"+target, true },
		"an announced reboot":   func(n *cluster.Node) { n.Rebooting = true },
		"an unannounced reboot": func(n *cluster.Node) { n.Ready = false },
	} {
		t.Run(name, func(t *testing.T) {
			h := forcing(t)
			change(h.node())
			h.settle()
			h.expect(first, running, v1alpha1.ReasonStepRunning)
		})
	}
}

func TestRestoreIsWithdrawnOnceItWouldLeadToAReboot(t *testing.T) {
	h := newHarness(t)
	h.report(drift)
	h.Expect(h.leases()).To(BeEmpty())
	const next = "rendered-worker-b"
	h.cluster.Configs[next] = &cluster.Config{Name: next, Rendered: true}
	h.cluster.Pools["worker"].Target.Name, h.node().DesiredConfig = next, next
	h.settle()
	h.expect(first, failed, v1alpha1.ReasonInterrupted)
	h.expect(second, running, v1alpha1.ReasonStepRunning)
	h.Expect(h.leases()).To(HaveKey("n0"))
}

func TestDeletedLeaseIsTakenAgainBeforeTheStepEnds(t *testing.T) {
	h := forcing(t)
	h.Expect(h.engine.Keeper.Release(t.Context(), "n0")).To(Succeed())
	h.agentEnds("")
	h.Expect(h.leases()["n0"].MayHaveForcefile(h.node())).To(BeTrue())
	h.Expect(h.started).To(HaveExactElements(agent.ForceReapply, agent.WithdrawForce))
}

func TestForcefileIsPursuedUntilAnAgentSaysThatItIsGone(t *testing.T) {
	h := forcing(t)
	h.agentEnds("")
	h.expect(first, failed, v1alpha1.ReasonAgentUnavailable)
	h.expect(second, pending, v1alpha1.ReasonNodeLeased)
	h.agentEnds(agent.Failed)
	h.Expect(h.started).To(HaveExactElements(agent.ForceReapply, agent.WithdrawForce))

	h.report("") // a forcefile is worst on a healthy node
	h.repairs, h.spec.Mode = nil, v1alpha1.ModeObserve
	h.advance(time.Hour)
	h.Expect(h.started).To(HaveExactElements(agent.ForceReapply, agent.WithdrawForce, agent.WithdrawForce))
	h.Expect(h.leases()["n0"].Valid(h.cluster.Now)).To(BeFalse(), "other remediators are not kept off for ever")
	h.agentEnds(agent.Done)
	h.Expect(h.leases()).To(BeEmpty())
	h.Expect(h.pods()).To(BeEmpty())
}

func TestNoWithdrawalWhereNoForcefileCanBe(t *testing.T) {
	for name, end := range map[string]func(*harness){
		"the agent took it back": func(h *harness) { h.agentEnds(agent.NotTaken) },
		"the node has rebooted":  (*harness).reboot,
	} {
		t.Run(name, func(t *testing.T) {
			h := forcing(t)
			end(h)
			h.Expect(h.started).NotTo(ContainElement(agent.WithdrawForce))
		})
	}
	t.Run("the pod was not admitted", func(t *testing.T) {
		h := newHarness(t)
		h.beforeCreate = func(object client.Object) error {
			if _, isPod := object.(*corev1.Pod); isPod {
				return apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("no"))
			}
			return nil
		}
		h.report(wrongImage)
		h.expect(first, failed, v1alpha1.ReasonAgentUnavailable)
		h.Expect(h.leases()).To(BeEmpty())
	})
}

func TestForcefileOfAKilledCommandIsWithdrawn(t *testing.T) {
	h := newHarness(t)
	force := &lease.Force{ForcedReport: v1alpha1.ForcedReport{BootID: "boot-1", StepID: "step"}}
	h.Expect(h.keeper(lease.CLIHolder+"-a").Hold(t.Context(), h.node(), h.cluster.Now, force)).To(Succeed())
	h.advance(29 * time.Minute)
	h.Expect(h.started).To(BeEmpty())
	h.advance(time.Minute)
	h.agentEnds(agent.Done)
	h.Expect(h.started).To(HaveExactElements(agent.WithdrawForce))
	h.Expect(h.leases()).To(BeEmpty())
}

func TestCommandThatTakesItsTurnJustBeforeTheWriteKeepsTheStepBack(t *testing.T) {
	h := newHarness(t)
	command := h.keeper(lease.CLIHolder + "-a")
	h.beforeSave = func(r *v1alpha1.MCRepair) {
		if r.Status.Phase == running {
			h.Expect(command.TakeTurn(t.Context(), h.cluster.Now)).To(Succeed())
		}
	}
	h.report(wrongImage)
	h.expect(first, running, v1alpha1.ReasonOtherRepairer)
	h.Expect(h.started).To(BeEmpty())
	h.Expect(h.leases()).To(BeEmpty())

	h.beforeSave = nil
	h.Expect(command.EndTurn(t.Context())).To(Succeed())
	h.settle()
	h.Expect(h.started).To(HaveExactElements(agent.ForceReapply))
}

func TestLeaseIsRenewedThroughADrainThatEvictedTheAgent(t *testing.T) {
	h := forcing(t)
	h.node().DesiredDrain, h.node().Cordoned = "drain-"+target, true
	h.Expect(h.client.Delete(t.Context(), &h.pods()[0])).To(Succeed())
	for range 8 {
		h.advance(5 * time.Minute)
		h.Expect(h.leases()["n0"].Valid(h.cluster.Now.Add(20 * time.Minute))).To(BeTrue())
	}
}

func TestForceThatCouldNotBeWithdrawnKeepsItsLeaseAndItsPlaceInTheBudget(t *testing.T) {
	h := forcing(t)
	h.reject()
	other := h.cluster.Nodes["n1"]
	other.State, other.Reason = cluster.StateDegraded, wrongImage
	h.settle()
	h.agentEnds(agent.TooLate)
	h.Expect(h.leases()).To(HaveKey("n0"))
	h.expect("node-n1-1", pending, v1alpha1.ReasonPoolBudget)
	h.reboot()
	h.report("")
	h.expect("node-n1-1", running, v1alpha1.ReasonStepRunning)
}

func TestRepairWaitsForARebootOnlyIfItsVanishedAgentsForcefileWasTaken(t *testing.T) {
	for outcome, phase := range map[agent.Outcome]v1alpha1.Phase{agent.TooLate: verifying, agent.Done: failed} {
		h := forcing(t)
		h.Expect(h.client.Delete(t.Context(), &h.pods()[0])).To(Succeed())
		h.settle()
		h.agentEnds(outcome)
		h.Expect(h.repair(first).Status.Phase).To(Equal(phase))
	}
}
