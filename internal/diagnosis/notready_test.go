package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/test/sim"
)

const staleWithNoPlan = "worker-0 StaleTarget [] []"

func (w *world) findings() []diagnosis.Finding { return diagnosis.Diagnose(w.Snapshot).Findings }

func loseNetwork(w *world) {
	w.node.Ready, w.node.ReadySince, w.node.ReadyMessage = false, w.Now, "container runtime network not ready: NetworkReady=false"
}

func finishUpdate(w *world) { w.node.CurrentConfig = w.pick().node.DesiredConfig }

// notReadyAfterRevert has a node that completed a config an hour ago, and has not been Ready since. The config has been deleted.
func notReadyAfterRevert(t *testing.T) *world {
	return newWorld(t, v420).apply(motd()).with(finishUpdate).with(loseNetwork).remove("50-motd").after(time.Hour)
}

func (w *world) expectCautiousRetarget() string {
	f := w.expect(retargetsFirst)
	w.Expect(f.Steps[0].Cautions).WithOffset(1).To(ConsistOf(v1alpha1.CautionNodeNotReady))
	w.Expect(f.FollowUps).WithOffset(1).To(BeEmpty())
	return plan.Make(w.Snapshot, f.Steps, nil).Description
}

func TestNotReadyNodeIsRetargetedAtItsTrueCost(t *testing.T) {
	w := notReadyAfterRevert(t)
	w.Expect(w.expectCautiousRetarget()).To(And(ContainSubstring("drains and reboots worker-0"), ContainSubstring("evicts the pods"), ContainSubstring("not Ready")))
	w.after(-20 * time.Minute).expect()

	w = newWorld(t, v420).apply(motd()).drain().with(loseNetwork).remove("50-motd").after(time.Hour)
	w.node.State = cluster.StateWorking
	w.Expect(w.expectCautiousRetarget()).To(And(ContainSubstring("drains and reboots worker-0"), Not(ContainSubstring("without a reboot"))))

	w = newWorld(t, v420).apply(motd()).complete().with(loseNetwork).remove("50-motd").after(time.Hour)
	w.expectCautiousRetarget()
}

func TestPlanForAReadyNodeChangesOnceTheNodeIsDown(t *testing.T) {
	w := withExtension(t).fail(noUSBGuard).remove("50-extension").with(loseNetwork)
	w.Expect(w.expect(retargetsFirst).Steps[0].Cautions).To(BeEmpty(), "it may only be rebooting, and the step waits for it")
	w.Expect(w.after(time.Hour).expectCautiousRetarget()).To(ContainSubstring("without a reboot"))
	w.node.Unreachable = true
	w.expect(staleWithNoPlan)
}

func TestNotReadyNodeThatARetargetWouldNotHelp(t *testing.T) {
	daemonIs := func(state string) func(*world) {
		return func(w *world) {
			w.UnwellPods = []*cluster.UnwellPod{{Name: "mcd", Node: "worker-0", Component: mco.ComponentDaemon, State: state}}
		}
	}
	for name, c := range map[string]struct {
		change func(*world)
		want   string
	}{
		"unreachable":        {func(w *world) { w.node.Unreachable = true }, isDown},
		"being deleted":      {func(w *world) { w.DeletedMachines = map[string]*cluster.DeletedMachine{"worker-0": {Name: "m"}} }, isDown},
		"fault kept":         {func(w *world) { w.apply(motd(), sim.File("60-other", worker, "/etc/other", "1")) }, isDown},
		"units may be off":   {func(w *world) { w.node.Abandoned = []string{"rendered-worker-gone"} }, isDown},
		"no runtime":         {func(w *world) { w.node.ReadyMessage = "[container runtime is down, PLEG is not healthy]" }, staleWithNoPlan},
		"no daemon":          {daemonIs("CrashLoopBackOff"), staleWithNoPlan},
		"excluded":           {func(w *world) { w.node.Labels[v1alpha1.ExcludeLabel] = "true" }, staleWithNoPlan},
		"daemon only marked": {daemonIs("NotReady"), retargetsFirst},
	} {
		t.Run(name, func(t *testing.T) { notReadyAfterRevert(t).with(c.change).expect(c.want) })
	}
	// This one went down for reasons of its own, and is merely behind.
	newWorld(t, v420).with(loseNetwork).apply(motd()).after(time.Hour).expect(isDown)
}

func TestNoAgentIsPlannedForANodeThatIsDown(t *testing.T) {
	halfWritten := newWorld(t, v420).apply(sim.HalfWritten("50-half", worker)).drain().fail(drifted).remove("50-half")
	rebooted := withOwnImage(t).fail(againstNew + `expected target osImageURL "` + ownImage + `", have "a"`).remove("50-image")
	for _, w := range []*world{halfWritten, rebooted} {
		w.Expect(w.findings()[0].Steps).NotTo(BeEmpty())
		w.Expect(w.with(loseNetwork).after(time.Hour).expect(staleWithNoPlan).Withheld.Message).To(ContainSubstring("needs an agent"))
	}
}

func TestRetargetedNodeGetsTimeBeforeItIsDownAgain(t *testing.T) {
	degraded := withExtension(t).fail(noUSBGuard).remove("50-extension").with(loseNetwork).after(time.Hour)
	for _, w := range []*world{notReadyAfterRevert(t), degraded} {
		w.pick().node.Assigned = w.Now
		w.after(9 * time.Minute).expect("worker-0 Recovering [] []")
		w.Expect(w.after(40 * time.Minute).expect(isDown).Summary).NotTo(ContainSubstring("went down in its update"))
	}
}

func TestMarkedNodeThatIsDownInAnUpdateIsNotRebooted(t *testing.T) {
	w := newWorld(t, v420).apply(masked())
	w.node.Abandoned = []string{w.pool.Target.Name}
	w.remove("99-bad").apply(newArgument()).drain()
	w.node.State, w.node.Ready, w.node.ReadySince = cluster.StateWorking, false, w.Now
	w.Expect(w.remove("50-argument").apply(motd()).after(time.Hour).findings()).To(ConsistOf(HaveField("Withheld.Message", ContainSubstring("a reboot must wait"))))
}
