// Package upgrade_test runs the present code on what a released one stored. See testdata/README.md.
package upgrade_test

import (
	"testing"

	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

var servers = testenv.NewPool(1, testenv.Options{Audit: true, MachineAPI: true})

func TestMain(m *testing.M) { rig.Main(m, servers) }

// faults bring a pool to the state that a capture's repairs are about. A capture with none is of a sound pool.
var faults = map[string]func(r *rig.Rig, pool string){
	"pending":            func(r *rig.Rig, pool string) { r.Drift(firstNode(pool)) },
	"awaiting":           wrongImage,
	"approved-window":    wrongImage,
	"approved-observe":   wrongImage,
	"approved-paused":    func(r *rig.Rig, pool string) { wrongImage(r, pool); pause(r, pool) },
	"running-intent":     wrongImage,
	"running-forcefile":  func(r *rig.Rig, pool string) { wrongImage(r, pool); stopDaemon(r, pool) },
	"running-retargeted": func(r *rig.Rig, pool string) { r.Withdraw(pool, r.Clash(pool, sim.OpenShift420)) },
	"verifying":          func(r *rig.Rig, pool string) { r.StaleTarget(pool); stopDaemon(r, pool) },
	"failed":             wrongImage,
	"rejected":           (*rig.Rig).StaleTarget,
	"rejected-running":   wrongImage,
	"left-cordoned":      func(r *rig.Rig, pool string) { cordon(r, pool, true) },
}

// upgrading returns a cluster with a pool for each capture, between the released operator's end and the present one's start.
func upgrading(t *testing.T, names ...string) (*rig.Rig, map[string]capture) {
	t.Helper()
	var pools []sim.Pool
	for _, name := range names {
		pool := sim.Pool{Name: readCapture(t, name).Pool, Nodes: 1, FIPS: name == "fips"}
		if pool.Name == "master" {
			pool.Nodes = 3
		}
		pools = append(pools, pool)
	}
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420}, pools...)
	r.Install()
	r.Policy() // only for Poke: each pool has a policy of its own
	captures := map[string]capture{}
	for i, name := range names {
		if fault := faults[name]; fault != nil {
			fault(r, pools[i].Name)
		}
		captures[name] = load(r, name)
	}
	return r, captures
}

// finishUpgrade returns once the present operator has looked at the cluster.
func finishUpgrade(r *rig.Rig) {
	r.StartOperator(rig.Operator{Installed: true})
	r.Poke()
}

// aroundTheUpgrade runs a test twice. Its cluster changes once while no operator runs, and once under the present one.
func aroundTheUpgrade(t *testing.T, test func(t *testing.T, upgradeAnd func(r *rig.Rig, change func()))) {
	t.Run("changed before the start", func(t *testing.T) {
		test(t, func(r *rig.Rig, change func()) { change(); finishUpgrade(r) })
	})
	t.Run("changed after the start", func(t *testing.T) {
		test(t, func(r *rig.Rig, change func()) { finishUpgrade(r); change(); r.Poke() })
	})
}

func wrongImage(r *rig.Rig, pool string) { r.WrongImage(firstNode(pool)) }

func stopDaemon(r *rig.Rig, pool string) {
	r.Sim.SetFaults(firstNode(pool), sim.Faults{DaemonDown: true})
}

func pause(r *rig.Rig, name string) {
	pool := r.Pool(name)
	r.Edit(pool, func() { pool.Spec.Paused = true })
}

func cordon(r *rig.Rig, pool string, cordoned bool) {
	node := r.Node(firstNode(pool))
	r.Edit(node, func() { node.Spec.Unschedulable = cordoned })
}
