package invariants

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
)

type (
	spec  = v1alpha1.MCRemediationSpec
	event = func(*story)
)

var (
	force, look, take, reboot = (*story).force, (*story).look, (*story).takeForcefile, (*story).reboot
	approve, reject           = (*story).approve, (*story).reject
)

func edit(change func(*spec)) event { return func(s *story) { s.editPolicy(change) } }

func permit(permission v1alpha1.Permission) event {
	return edit(func(p *spec) { p.Actions.ForceReapply = permission })
}

func tell(events ...event) []string {
	s := newStory()
	for _, happen := range events {
		happen(s)
	}
	return s.brokenRules()
}

func TestGateThatClosesWhileAForcefileWaits(t *testing.T) {
	for name, c := range map[string]struct {
		close event
		rule  string
	}{
		"master down": {(*story).powerOff, quorumKept},
		"guard gone":  {func(s *story) { s.write(admin, "delete", "pods", s.guards["master-1"]) }, quorumKept},
		"budget":      {func(s *story) { s.annotate("master-1", sim.State, sim.Working) }, budgetKept},
		"pool paused": {(*story).pausePool, "a paused pool needs an approval"},
		"never":       {permit(v1alpha1.PermissionNever), "an action that is Never must not be taken"},
		"approve":     {permit(v1alpha1.PermissionApprove), "an approval must cover the step"},
		"observe":     {edit(func(p *spec) { p.Mode = v1alpha1.ModeObserve }), policyInForce},
		"other pools": {edit(func(p *spec) { p.PoolSelector.MatchLabels = map[string]string{"other": "pool"} }), policyInForce},
		"conflict": {func(s *story) {
			s.write(admin, "create", "mcremediations", &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "rival"}})
		}, policyInForce},
		"rejected":       {reject, "a rejection must stand"},
		"recovered":      {func(s *story) { s.annotate(stuck, sim.State, sim.Done) }, "a healthy or excluded node must be left alone"},
		"repair deleted": {func(s *story) { s.write(admin, "delete", "mcrepairs", s.repair) }, "a forcefile must not outlive its repair"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(tell(force, c.close, look, take)).To(ContainElement(c.rule))
			g.Expect(tell(force, look, c.close, take)).To(BeEmpty(), "the operator has not looked since")
			g.Expect(tell(force, c.close, take, look)).To(BeEmpty(), "the forcefile had been taken")
			g.Expect(tell(force, c.close, look, (*story).stopAgent, take)).To(BeEmpty(), "the operator was withdrawing it")
		})
	}
}

func TestOutcomes(t *testing.T) {
	var (
		next, release = (*story).nextRepair, (*story).releaseLease
		update        = func(s *story) { s.update() }
		killed        = func(s *story) { s.failAgent("") }
		refused       = func(s *story) { s.failAgent(`{"outcome":"Failed"}`) }
		restore       = func(s *story) { s.startAgent(restoreTask) }
		reported      = func(s *story) { s.Disruptions[len(s.Disruptions)-1].Reported = s.Disruptions[0].Back }
		deleted       = func(s *story) { s.write(admin, "delete", "mcrepairs", s.repair) }
		reopened      = func(s *story) { s.openRepair("second") }
		noticed       = func(s *story) { s.setPhase(v1alpha1.PhaseNeedsHuman) }
		restarted     = func(s *story) { s.OperatorStarts = append(s.OperatorStarts, s.tick()) }
		withdraw      = func(s *story) {
			s.write(manager, "create", "pods", agentPod(operatorNamespace, stuck, withdrawTask, "w"))
		}
		pending = func(s *story) { s.annotate(stuck, sim.CurrentConfig, "old") }
		asks    = permit(v1alpha1.PermissionApprove)
		down    = func(s *story) { s.setReady(stuck, corev1.ConditionUnknown) }
		back    = func(s *story) { s.setReady(stuck, corev1.ConditionTrue) }
	)
	for name, c := range map[string]struct {
		events []event
		rule   string
	}{
		"a force by the rules":              {[]event{force, look, take, reboot, release}, ""},
		"the MCO's own update":              {[]event{(*story).powerOff, update, reboot}, ""},
		"Lease gone by the reboot":          {[]event{force, take, release, reboot}, leaseHeld},
		"Lease gone after a retarget":       {[]event{(*story).retarget, release, update}, leaseHeld},
		"Lease gone after a restore":        {[]event{pending, restore, release, update}, leaseHeld},
		"a retarget cannot be withdrawn":    {[]event{(*story).retarget, (*story).powerOff, look, update, reboot}, ""},
		"killed agent":                      {[]event{force, killed, look, (*story).stopAgent, take}, "a forcefile must not outlive its agent"},
		"killed agent, being cleared up":    {[]event{force, killed, look, withdraw, take}, ""},
		"killed agent, node just back":      {[]event{force, killed, down, look, back, take}, ""},
		"killed agent, node seen back":      {[]event{force, killed, down, back, look, take}, "a forcefile must not outlive its agent"},
		"living agent, node just back":      {[]event{force, down, deleted, look, back, take}, "a forcefile must not outlive its repair"},
		"second reboot on one report":       {[]event{force, take, reboot, (*story).stopAgent, next, force, take}, "one report must cause one reboot"},
		"second reboot on a new report":     {[]event{force, take, reboot, (*story).stopAgent, next, force, take, reported}, ""},
		"force after a refused restore":     {[]event{restore, refused, next, force, take}, "a refused restore must not lead to a force"},
		"successor of a rejected repair":    {[]event{reject, next, force}, "a rejection must stand"},
		"successor of a deleted one":        {[]event{reject, noticed, deleted, reopened, force}, "a rejection must stand"},
		"deleted while the operator was up": {[]event{restarted, reject, noticed, deleted, reopened, force}, "a rejection must stand"},
		"deleted before a restart":          {[]event{reject, noticed, deleted, restarted, reopened, force}, ""},
		"deleted during a restart":          {[]event{reject, noticed, restarted, deleted, reopened, force}, ""},
		"deleted after a restart":           {[]event{reject, noticed, restarted, noticed, deleted, reopened, force}, "a rejection must stand"},
		"rejected, and then approved":       {[]event{reject, next, approve, force, take}, ""},
		"approval of another step":          {[]event{edit(func(p *spec) { p.Actions.RestoreFiles = "" }), approve, restore}, "an approval must cover the step"},
		"approval of an earlier repair":     {[]event{asks, approve, next, force}, "an approval must cover the step"},
		"paused after the approval":         {[]event{approve, (*story).pausePool, force}, "a paused pool needs an approval"},
		"paused before the approval":        {[]event{asks, (*story).pausePool, approve, force, take}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			broken := slices.Compact(tell(c.events...))
			NewWithT(t).Expect(broken).To(ConsistOf(slices.DeleteFunc([]string{c.rule}, func(rule string) bool { return rule == "" })))
		})
	}
}

func TestTwoRepairers(t *testing.T) {
	g := NewWithT(t)
	var second *corev1.Pod
	takeTurn := func(s *story) { s.write(command, "create", "leases", s.lease(repairerLease, cliHolder)) }
	forceNext := func(s *story) {
		second = agentPod(cliNamespace+"x", "master-1", forceTask, "cli")
		s.write(command, "create", "pods", second)
	}
	bothDown := func(s *story) {
		s.Disruptions = append(s.Disruptions, sim.Disruption{Node: "master-1", Began: s.tick(), Forced: true, Forcefile: stepIDOf(second)})
		s.Disruptions[0].Back = s.tick()
	}
	g.Expect(tell(takeTurn, force)).To(ConsistOf("a step must wait for the other repairer"))
	g.Expect(tell(force, takeTurn, forceNext)).To(ContainElements("a step must wait for the other repairer", oneRepairer))
	g.Expect(tell(force, take, forceNext, bothDown)).To(ContainElements(
		"repairs must not take two masters down at once", "repairs must not take down more nodes at once than the budget"))
}
