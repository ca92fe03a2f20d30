package faults_test

import (
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim"
)

// failure is a way to break a pool.
type failure struct {
	name string
	// weight is its share of the draws, among those that fit.
	weight int
	// fits is nil if any pool will do.
	fits  func(*schedule, sim.Pool) bool
	cause func(s *schedule, pool sim.Pool)
}

var failures = []failure{
	{"hosts", 3, nil, (*schedule).breakHosts},
	{"unit", 1, nil, func(s *schedule, p sim.Pool) { s.keepOrWithdraw(p.Name, s.FailAfterDrain(p.Name)) }},
	// There is only one config of that name.
	{"clash", 2, isFirst, func(s *schedule, p sim.Pool) { s.keepOrWithdraw(p.Name, s.Clash(p.Name, s.options.Profile)) }},
	{"half-written", 1, nil, (*schedule).writeHalf},
	{"masked unit", 3, isRecent, (*schedule).maskUnit},
	{"extension", 1, nil, func(s *schedule, p sim.Pool) { s.keepOrWithdraw(p.Name, s.MissingExtension(p.Name)) }},
	{"not ready", 1, nil, func(s *schedule, p sim.Pool) { s.Withdraw(p.Name, s.BreakNetwork(p.Name)) }},
	{"directory", 1, nil, func(s *schedule, p sim.Pool) { s.Create(sim.Directory("50-dir-"+p.Name, p.Name)) }},
	{"realtime", 1, runsFIPS, func(s *schedule, p sim.Pool) { s.Create(sim.Realtime("50-realtime-"+p.Name, p.Name)) }},
	{"no FIPS", 1, runsFIPS, func(s *schedule, p sim.Pool) { s.Delete(sim.FIPS("99-"+p.Name+"-fips", p.Name)) }},
	{"new FIPS", 1, lacksFIPS, func(s *schedule, p sim.Pool) { s.Create(sim.FIPS("99-new-fips-"+p.Name, p.Name)) }},
	// The simulated 4.10 daemon does not check kernel arguments.
	{"lost update", 3, isRecent, func(s *schedule, p sim.Pool) {
		s.loseUpdate(p, pick(s.random, sim.LoseNext, sim.LoseNext, sim.LoseEvery))
	}},
	{"transaction", 2, nil, func(s *schedule, p sim.Pool) { s.BlockUpdate(p.Name) }},
	{"blocked drain", 3, isFirstAndDrains, (*schedule).blockDrain},
}

func isFirst(s *schedule, pool sim.Pool) bool { return pool.Name == s.pools[0].Name }
func isFirstAndDrains(s *schedule, pool sim.Pool) bool {
	return isFirst(s, pool) && !s.options.SingleNode
}
func isRecent(s *schedule, _ sim.Pool) bool     { return s.options.Profile == sim.OpenShift420 }
func runsFIPS(_ *schedule, pool sim.Pool) bool  { return pool.FIPS }
func lacksFIPS(_ *schedule, pool sim.Pool) bool { return !pool.FIPS }

// breakPool gives a pool one fault in its config, or faults on some of its hosts. It returns what it did.
func (s *schedule) breakPool(pool sim.Pool) string {
	if isFirst(s, pool) && s.plot.prepare != nil {
		return s.plot.prepare(s)
	}
	var choices []failure
	for _, f := range failures {
		for range f.weight {
			if f.fits == nil || f.fits(s, pool) {
				choices = append(choices, f)
			}
		}
	}
	chosen := pick(s.random, choices...)
	chosen.cause(s, pool)
	return chosen.name
}

func (s *schedule) writeHalf(pool sim.Pool) {
	bad := sim.HalfWritten("99-half-"+pool.Name, pool.Name)
	s.Create(bad)
	s.AwaitFailed(nodeName(pool, 0), "content mismatch")
	s.keepOrWithdraw(pool.Name, bad)
}

func (s *schedule) maskUnit(pool sim.Pool) {
	bad := s.DisableKubelet(pool.Name)
	// A single node is not cordoned, so the MCO would take it to a third config with no repair.
	if !s.options.SingleNode && s.random.IntN(2) == 0 {
		s.Must(newTarget.do(s, pool, nodeName(pool, 0)))
	}
	s.keepOrWithdraw(pool.Name, bad)
}

// loseUpdate lets the minute pass in which an error may be from before the reboot.
func (s *schedule) loseUpdate(pool sim.Pool, loss sim.Loss) {
	s.LoseUpdate(pool.Name, loss)
	s.SetClockAhead(2 * time.Minute)
}

// breakImage is for a pool in image mode.
func (s *schedule) breakImage() string {
	pool := s.pools[0].Name
	switch s.random.IntN(6) {
	case 0:
		s.Drift(s.lead())
		return "drift in image mode"
	case 1:
		s.BadImage(pool)
		return "bad image"
	case 2:
		s.StaleImage(pool)
		return "stale image"
	}
	s.FailBuild(pool, "built")
	s.Sim.SetBuildOutcome(pick(s.random, sim.BuildsSucceed, sim.BuildsSucceed, sim.BuildsFail))
	return "failed build"
}

func (s *schedule) blockDrain(pool sim.Pool) {
	s.GrantPodDeletion()
	s.BlockDrain(pool.Name)
}

func (s *schedule) breakHosts(pool sim.Pool) {
	for i := range pool.Nodes {
		switch node := nodeName(pool, i); {
		case i > 0 && s.random.IntN(4) == 0:
		case s.options.Profile == sim.OpenShift420 && s.random.IntN(3) > 0:
			s.WrongImage(node)
		default:
			s.Drift(node)
		}
	}
}

func (s *schedule) keepOrWithdraw(pool string, bad *mcfgv1.MachineConfig) {
	if s.random.IntN(2) == 0 {
		s.Withdraw(pool, bad)
	} else {
		s.bad = append(s.bad, bad)
	}
}
