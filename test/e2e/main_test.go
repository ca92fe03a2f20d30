// Package e2e_test runs the operator and the CLI end to end, against the simulated MCO on a real API server.
package e2e_test

import (
	"testing"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

var (
	servers = testenv.NewPool(2, testenv.Options{Audit: true, MachineAPI: true})
	// oldServers run Kubernetes 1.23, as OpenShift 4.10 does, with no Machine API.
	oldServers = testenv.NewPool(1, testenv.Options{Audit: true, OldServer: true})
	// bareServers have none of our CRDs.
	bareServers = testenv.NewPool(1, testenv.Options{Audit: true, WithoutOperatorCRDs: true, MachineAPI: true})
)

func TestMain(m *testing.M) { rig.Main(m, servers, oldServers, bareServers) }

const (
	v410 = sim.OpenShift410
	v420 = sim.OpenShift420

	pending   = v1alpha1.PhasePending
	awaiting  = v1alpha1.PhaseAwaitingApproval
	running   = v1alpha1.PhaseRunning
	verifying = v1alpha1.PhaseVerifying
	failed    = v1alpha1.PhaseFailed
	human     = v1alpha1.PhaseNeedsHuman
	resolved  = v1alpha1.PhaseResolved
)

type spec = v1alpha1.MCRemediationSpec

func start(t *testing.T, profile sim.Profile, pools ...sim.Pool) *rig.Rig {
	t.Helper()
	t.Parallel()
	return rig.New(t, servers.Borrow(t), sim.Options{Profile: profile}, pools...)
}

func onBothReleases(t *testing.T, test func(*testing.T, sim.Profile)) {
	t.Parallel()
	for _, profile := range []sim.Profile{v410, v420} {
		t.Run(string(profile), func(t *testing.T) { test(t, profile) })
	}
}

func workers(nodes int) sim.Pool { return sim.Pool{Name: "worker", Nodes: nodes} }

var masters = sim.Pool{Name: "master", Nodes: 3}

func withFIPS(pool sim.Pool) sim.Pool {
	pool.FIPS = true
	return pool
}

func pause(r *rig.Rig, name string, paused bool) {
	pool := r.Pool(name)
	r.Edit(pool, func() { pool.Spec.Paused = paused })
}
