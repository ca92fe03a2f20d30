// Package faults_test drives random clusters and failures through the simulation, with faults injected between
// the operator and the API server. The rig checks the invariants for every write, drain and reboot.
package faults_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/repair"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

var (
	schedules = flag.Uint64("schedules", 12, "How many schedules to run")
	firstSeed = flag.Uint64("seed", 1, "The seed of the first schedule")

	servers = testenv.NewPool(4, testenv.Options{Audit: true})
	// timeouts are as much shorter than the real ones as the simulation is quicker, with room for a busy machine.
	timeouts = repair.Timeouts{Step: 40 * time.Second, Reaction: 10 * time.Second, Settle: 5 * time.Second, Update: 15 * time.Second, Recovery: 45 * time.Second}
)

func TestMain(m *testing.M) { rig.Main(m, servers) }

func TestFaults(t *testing.T) {
	var mu sync.Mutex
	tally := map[string]int{}
	t.Cleanup(func() { t.Log("tally:", tally) })
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			events := run(t, seed)
			mu.Lock()
			defer mu.Unlock()
			for _, event := range events {
				tally[strings.TrimSpace(event[:strings.IndexAny(event+":", ":(")])]++
			}
		})
	}
}

// run returns the faults that were injected, and the outcome.
func run(t *testing.T, seed uint64) []string {
	s := drawSchedule(seed)
	s.injector = s.newInjector(seed)
	// Registered before the rig's own cleanup, it runs after the check of the invariants.
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%+v %+v\n%s", s.options, s.pools, strings.Join(s.injector.history(), "\n"))
		}
	})
	s.Rig = rig.New(t, servers.Borrow(t), s.options, s.pools...)
	s.Install()
	for _, pool := range s.pools {
		s.injector.record("failure " + s.breakPool(pool) + ": " + pool.Name)
	}
	s.Must(s.Sim.Settle(t.Context()))
	s.injector.record("plot " + s.plot.name)
	s.plot.play(s)
	outcome := s.awaitEnd()
	for _, node := range s.nodes() {
		s.Expect(s.Sim.Counts(node).Forced).To(BeNumerically("<=", 1), "forced reboots of %s", node)
		if outcome == "recovered" && s.repaired(node) {
			s.Expect(s.Sim.Disk(node).UnitState(sim.KubeletUnit)).To(BeEquivalentTo("enabled"), "the kubelet of %s", node)
		}
	}
	judged := slices.Repeat([]string{"disruption judged"}, s.History().Caused())
	return slices.Concat(s.injector.history(), judged, s.stepsTaken(), []string{outcome})
}

// stepsTaken shows in the tally that every action is reached.
func (s *schedule) stepsTaken() (steps []string) {
	for _, r := range s.Repairs() {
		for _, step := range r.Status.Steps {
			steps = append(steps, "step "+string(step.Action))
		}
	}
	return steps
}

// awaitEnd returns the outcome, once nothing is going on and nothing is left behind.
func (s *schedule) awaitEnd() (outcome string) {
	s.Eventually(func() []string {
		s.replaceKilledOperator()
		s.resyncIfNobodyAsksForARender()
		if acted := s.administer(); acted {
			return []string{"the administrator"}
		}
		if outcome = s.outcome(); outcome == "" {
			return []string{"a repair or a rollout"}
		}
		return s.Leftovers()
	}).WithPolling(rounds).MustPassRepeatedly(3).WithTimeout(3*time.Minute).Should(BeEmpty(), "what is still going on")
	return outcome
}

// resyncIfNobodyAsksForARender is for a repair that was deleted between a quarantine's two writes. No other schedule
// gets a resync, which would hide an operator that fails to ask.
func (s *schedule) resyncIfNobodyAsksForARender() {
	if slices.ContainsFunc(s.injector.history(), func(event string) bool { return strings.HasPrefix(event, repairsDeleted.name) }) {
		s.Sim.Resync()
	}
}
