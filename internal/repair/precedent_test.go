package repair_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/agent"
	"mcremediation.io/operator/internal/cluster"
)

func TestHowLongARejectionStands(t *testing.T) {
	for name, tc := range map[string]struct {
		after  func(*harness)
		stands bool
	}{
		"the plan changed before it was seen": {func(h *harness) { h.repair(first).Spec.RejectedPlan = "pEarlier" }, true},
		"the spec is cleared":                 {func(h *harness) { h.settle(); h.repair(first).Spec.RejectedPlan = "" }, true},
		"the repair is deleted":               {func(h *harness) { h.settle(); h.repairs = nil }, true},
		"the operator restarts":               {func(h *harness) { h.reboot(); h.remembered = nil }, true},
		"another cause comes and goes":        {func(h *harness) { h.settle(); h.report("something new"); h.report(wrongImage) }, true},
		"a fault of the pool's explains the node for a while": {func(h *harness) {
			h.settle()
			const faulty = "rendered-worker-b"
			h.cluster.Configs[faulty] = &cluster.Config{Name: faulty, Rendered: true, FIPS: true}
			h.cluster.Pools["worker"].Target.Name, h.node().DesiredConfig = faulty, faulty
			h.report("can't reconcile config " + target + " with " + faulty + ": detected change to FIPS flag; refusing to modify FIPS on a running cluster")
			h.expect(first, v1alpha1.PhaseResolved, v1alpha1.ReasonFindingGone)
			h.cluster.Pools["worker"].Target.Name, h.node().DesiredConfig = target, target
			h.report(wrongImage)
		}, true},
		"a cache lacks the finding": {func(h *harness) {
			h.settle()
			h.node().State = cluster.StateDone
			h.Expect(h.pass(false)).To(HaveField("NeedsFresh", true))
			h.report(wrongImage)
		}, true},
		"the finding has gone": {func(h *harness) { h.settle(); h.report(""); h.remembered = nil; h.report(wrongImage) }, false},
		"another cause":        {func(h *harness) { h.settle(); h.report(drift) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.spec.GracePeriod = &metav1.Duration{Duration: time.Minute}
			h.report(wrongImage)
			h.reject()
			tc.after(h)
			h.settle()
			h.advance(5 * time.Minute)
			h.Expect(len(h.started) == 0).To(Equal(tc.stands))
		})
	}
}

func TestOneReportOneReboot(t *testing.T) {
	for name, lose := range map[string]func(*harness){
		"with its history":                    func(*harness) {},
		"with its repair deleted":             func(h *harness) { h.advance(time.Hour); h.repairs = nil },
		"deleted while the operator was away": func(h *harness) { h.repairs, h.remembered = nil, nil },
		"recorded by a release that did not say": func(h *harness) {
			status := &h.repair(first).Status
			status.ObservedGeneration, status.ForcedReports, h.remembered = 0, nil, nil
			h.Expect(h.engine.Keeper.Release(h.t.Context(), "n0")).To(Succeed())
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := forcing(t)
			h.spec.MaintenanceWindows = nil
			h.agentEnds(agent.Done)
			h.reboot()
			h.advance(29 * time.Minute)
			h.expect(first, verifying, v1alpha1.ReasonWaitingForMCO)
			lose(h)
			h.advance(time.Hour)
			h.advance(48 * time.Hour)
			last := h.repairs[len(h.repairs)-1]
			h.expect(last.Name, human, v1alpha1.ReasonAlreadyRebooted)
			h.approve(last.Name)
			h.settle()
			h.Expect(h.started).To(HaveLen(1))

			h.repair(last.Name).Spec.Retry = true
			h.settle()
			h.Expect(h.started).To(HaveLen(2))
		})
	}
}

func TestANewReportMayBeForcedAgain(t *testing.T) {
	h := forcing(t)
	h.spec.MaintenanceWindows = nil
	h.agentEnds(agent.Done)
	h.reboot()
	h.report(onDisk + `expected target osImageURL "os:1", have "os:3"`)
	h.advance(4 * time.Minute)
	h.expect(first, failed, v1alpha1.ReasonStillStuck)
	h.expect(second, running, v1alpha1.ReasonStepRunning)
}

func TestOneRebootAnswersAnErrorThatChangedBeforeIt(t *testing.T) {
	h := forcing(t)
	h.spec.MaintenanceWindows = nil
	h.report(wrongImage + ` ("os:2 in full")`)
	h.agentEnds(agent.Done)
	h.reboot()
	h.advance(time.Hour)
	h.expect(second, human, v1alpha1.ReasonAlreadyRebooted)
}

func TestForceThatWasNeverTakenIsNoReboot(t *testing.T) {
	h := forcing(t)
	h.spec.MaintenanceWindows = nil
	h.spec.PauseRequests = []string{"a"}
	h.settle()
	h.agentEnds(agent.NothingToDo)
	h.reboot()
	h.spec.PauseRequests, h.remembered = nil, nil
	h.advance(2 * time.Minute)
	h.expect(second, running, v1alpha1.ReasonStepRunning)
}

func TestWhatEscalates(t *testing.T) {
	// rechecked has the restore carried out, and the node stay stuck until an agent has looked again.
	rechecked := func(outcome agent.Outcome) func(*harness) {
		return func(h *harness) {
			h.agentEnds(agent.Done)
			h.advance(4 * time.Minute)
			h.Expect(h.started).To(HaveExactElements(agent.RestoreFiles, agent.CheckFiles))
			h.agentEnds(outcome)
		}
	}
	for name, tc := range map[string]struct {
		restore func(*harness)
		next    agent.Task
	}{
		"it did not last":  {rechecked(agent.Drifted), agent.ForceReapply},
		"no config":        {func(h *harness) { h.agentEnds(agent.NoConfig) }, agent.ForceReapply},
		"refused":          {func(h *harness) { h.agentEnds(agent.Failed) }, agent.RestoreFiles},
		"killed":           {func(h *harness) { h.agentEnds("") }, agent.RestoreFiles},
		"the check failed": {rechecked(agent.Failed), agent.RestoreFiles},
		"the daemon has not looked": {func(h *harness) {
			rechecked(agent.NothingToDo)(h)
			h.advance(25 * time.Minute)
			h.expect(first, verifying, v1alpha1.ReasonWaitingForMCO)
			h.advance(time.Minute)
		}, agent.RestoreFiles},
		"evicted": {func(h *harness) {
			h.Expect(h.client.Delete(h.t.Context(), &h.pods()[0])).To(Succeed())
			h.settle()
			h.advance(4 * time.Minute)
			h.agentEnds(agent.Drifted)
		}, agent.RestoreFiles},
		"it did not last, before a recovery": {func(h *harness) {
			h.spec.Actions.ForceReapply = v1alpha1.PermissionApprove
			rechecked(agent.Drifted)(h)
			h.expect(second, awaiting, v1alpha1.ReasonApprovalRequired)
			h.report("")
			h.report(drift)
		}, agent.RestoreFiles},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.report(drift)
			tc.restore(h)
			h.Expect(h.repair(first).Status.Phase).To(Equal(failed))
			h.Expect(h.pods()).To(ConsistOf(HaveField("Spec.Containers", ConsistOf(HaveField("Args", ContainElement(string(tc.next)))))))
		})
	}
}

func TestRecheckGoesWhereTheFindingIs(t *testing.T) {
	h := newHarness(t)
	h.report(drift)
	h.agentEnds(agent.Done)
	h.repair(first).Status.Steps[0].Node = "gone"
	h.advance(4 * time.Minute)
	h.Expect(h.pods()).To(ConsistOf(HaveField("Spec.NodeName", "n0")))
}

func TestAnyWriteOfTheDaemonsIsNoSecondFailure(t *testing.T) {
	h := newHarness(t)
	h.report(drift)
	h.agentEnds(agent.Done)
	h.advance(time.Second)
	h.report(drift)
	h.advance(2 * time.Minute)
	h.expect(first, verifying, v1alpha1.ReasonWaitingForMCO)
}
