package faults_test

import (
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// plot steers a schedule into a moment that chance alone would seldom hit. Faults are injected all through it,
// and may end it early.
type plot struct {
	name string
	// prepare breaks the first pool as the plot needs it, and says how. If it is nil, any failure will do.
	prepare func(*schedule) string
	// play starts the operator, sooner or later.
	play func(*schedule)
}

// imageMode names the plot whose first pool is made in image mode.
const imageMode = "image mode"

func drawPlot(random *rand.Rand, options sim.Options) plot {
	none := plot{"none", nil, (*schedule).start}
	ambush := plot{"ambush", (*schedule).needForce, (*schedule).ambush}
	rejection := plot{"rejection", (*schedule).needNodeRepair, (*schedule).rejectPending}
	plots := []plot{
		none, none, none, none, none, none, none, none, ambush, ambush, ambush, ambush, ambush, ambush, rejection, rejection,
		{"slow daemon after the reboot", (*schedule).needForce, (*schedule).slowAfterReboot},
		{"refused restore", (*schedule).needRestore, (*schedule).refuseRestore},
	}
	if !options.SingleNode {
		plots = append(plots, plot{"two commands", (*schedule).needForces, (*schedule).twoCommands},
			plot{"command beside the operator", (*schedule).needForces, (*schedule).commandBesideOperator})
	}
	if !options.SingleNode && options.Profile == sim.OpenShift420 {
		plots = append(plots, slices.Repeat([]plot{{imageMode, (*schedule).breakImage, (*schedule).start}}, 4)...)
	}
	return pick(random, plots...)
}

func (s *schedule) start() { s.StartOperator(s.operator) }

// needForce breaks the lead so that its repair leaves a forcefile, or a true copy, which the plots treat as one.
func (s *schedule) needForce() string {
	if s.options.Profile == sim.OpenShift420 && s.random.IntN(2) == 0 {
		s.loseUpdate(s.pools[0], sim.LoseNext)
		return "lost update"
	}
	if pool := s.pools[0].Name; s.options.Profile == sim.OpenShift410 || s.random.IntN(3) == 0 {
		s.Withdraw(pool, s.Clash(pool, s.options.Profile))
		return "clash"
	}
	s.WrongImage(s.lead())
	return "wrong image"
}

// needForces breaks two nodes. A 4.10 daemon cannot be forced onto the right image, so there they drift.
func (s *schedule) needForces() string {
	for _, node := range []string{s.lead(), s.neighbour()} {
		if s.options.Profile == sim.OpenShift410 {
			s.Drift(node)
		} else {
			s.WrongImage(node)
		}
	}
	return "two hosts"
}

func (s *schedule) needRestore() string {
	s.Drift(s.lead())
	return "drift"
}

func (s *schedule) needNodeRepair() string {
	if s.random.IntN(2) == 0 {
		return s.needForce()
	}
	s.StaleTarget(s.pools[0].Name)
	return "stale target"
}

// runUntil lets the schedule run until a condition holds. It returns false if the schedule comes to its end first.
func (s *schedule) runUntil(what string, holds func() bool) (held bool) {
	s.Eventually(func() bool {
		s.replaceKilledOperator()
		held = holds()
		return held || !s.administer() && s.outcome() != ""
	}).WithPolling(rounds).Should(BeTrue(), what)
	return held
}

func (s *schedule) hasForcefile(node string) bool {
	return s.Sim.Disk(node).Exists(rig.ForceFile) || s.Sim.Disk(node).HasTrueCopy()
}

func (s *schedule) forcefileWaits() bool { return s.hasForcefile(s.lead()) }
func (s *schedule) forcefileGone() bool  { return !s.forcefileWaits() }

func (s *schedule) slowToForce(slow bool, nodes ...string) {
	for _, node := range nodes {
		s.Sim.ChangeFaults(node, func(f *sim.Faults) { f.SlowToForce = slow })
	}
}

// ambush closes a gate while a forcefile waits, and has the daemon wake up once the operator has looked.
func (s *schedule) ambush() {
	s.slowToForce(true, s.lead())
	defer s.slowToForce(false, s.lead())
	s.start()
	if !s.runUntil("a forcefile", s.forcefileWaits) {
		return
	}
	chosen := pick(s.random, neighbourDown, neighbourDown, guardDown, poolPaused, policyPaused, policyObserves, policyForbids, policyAsks,
		policyContested, policyDeleted, repairsDeleted, rejected, rejected, agentKilled, agentLost)
	s.strike(chosen)
	s.letOperatorLook(s.forcefileGone)
	if chosen.name == agentKilled.name || chosen.name == agentLost.name {
		s.Sim.RestartDaemon(s.lead())
	}
	s.wakeDaemon()
	if chosen.name == rejected.name {
		s.temptOperator()
	}
}

// wakeDaemon gives the daemon its chance to take the forcefile, before the gate opens again.
func (s *schedule) wakeDaemon() {
	s.slowToForce(false, s.lead())
	s.Sim.HurryDaemon(s.lead())
	s.Must(s.Sim.Settle(s.T.Context()))
}

// rejectPending rejects a plan that only a pause holds back, and then lifts the pause.
func (s *schedule) rejectPending() {
	s.Create(s.policy.DeepCopy())
	s.strike(policyPaused)
	s.start()
	s.letOperatorLook(s.leadHas(func(r *v1alpha1.MCRepair) bool { return r.Status.PlanID != "" }))
	s.strike(rejected)
	s.mendPolicies()
	s.letOperatorLook(s.leadHas(func(r *v1alpha1.MCRepair) bool { return r.Status.Reason == v1alpha1.ReasonRejected }))
	s.temptOperator()
}

// temptOperator gives a rejected repair another plan ID or another name, and the operator the time to act on that.
func (s *schedule) temptOperator() {
	s.strike(pick(s.random, newTarget, newTarget, repairsDeleted, nodeTouched))
	s.letOperatorLook(never)
}

func (s *schedule) leadHas(test func(*v1alpha1.MCRepair) bool) func() bool {
	return func() bool {
		return slices.ContainsFunc(s.Repairs(), func(r v1alpha1.MCRepair) bool { return r.Status.Finding.Subject.Name == s.lead() && test(&r) })
	}
}

// slowAfterReboot keeps the daemon down after a forced reboot, until the repair has given up on it.
func (s *schedule) slowAfterReboot() {
	node, silent := s.lead(), s.random.IntN(3) > 0
	reboots := s.Sim.Counts(node).Reboots
	s.Sim.ChangeFaults(node, func(f *sim.Faults) { f.DaemonDownAfterReboot, f.NoRebootAnnotation = true, silent })
	defer s.Sim.ChangeFaults(node, func(f *sim.Faults) { f.DaemonDownAfterReboot, f.DaemonDown = false, false })
	s.start()
	if !s.runUntil("a reboot", func() bool { return s.Sim.Counts(node).Reboots > reboots && !s.Sim.Rebooting(node) }) {
		return
	}
	s.letOperatorLook(s.forcefileWaits)
	s.outwait()
	s.outwait()
}

// outwait lets more time pass than the operator allows a daemon, and approves whatever it then proposes.
func (s *schedule) outwait() {
	s.SetClockAhead(5 * time.Minute)
	s.letOperatorLook(func() bool { return !s.approvePlans() && s.forcefileWaits() })
}

// refuseRestore leaves the agent nowhere to keep its backup.
func (s *schedule) refuseRestore() {
	s.Must(s.Sim.Disk(s.lead()).Write("/var/lib/mcremediation/backups", []byte("not a directory")))
	s.start()
}
