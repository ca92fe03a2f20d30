package rig

import (
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/invariants"
	"mcremediation.io/operator/test/sim"
)

// Drift edits a managed file on a node, and waits until the daemon has noticed.
func (r *Rig) Drift(node string) {
	r.T.Helper()
	r.Must(r.Sim.Disk(node).Write(sim.Chrony, []byte(invariants.Secret)))
	r.AwaitFailed(node, "content mismatch")
}

// FailAfterDrain applies a config on which the pool's first node fails once it is drained.
func (r *Rig) FailAfterDrain(pool string) *mcfgv1.MachineConfig {
	r.T.Helper()
	bad := sim.UnknownOwner("99-"+pool+"-autofs", pool)
	r.Create(bad)
	r.AwaitFailed(pool+"-0", "username: autofs")
	return bad
}

// DisableKubelet applies a config on which the pool's first node fails, from 4.19, with its kubelet's unit disabled.
func (r *Rig) DisableKubelet(pool string) *mcfgv1.MachineConfig {
	r.T.Helper()
	bad := sim.MaskedUnit("99-"+pool+"-masked", pool)
	r.Create(bad)
	r.AwaitFailed(pool+"-0", "is masked")
	return bad
}

// Withdraw deletes a config, and waits until the pool has a target without it.
func (r *Rig) Withdraw(pool string, config *mcfgv1.MachineConfig) {
	r.T.Helper()
	r.Delete(config)
	r.AwaitRendered(pool, config.Name, false)
}

// StaleTarget leaves the pool's first node cordoned, and wanting a config that the pool has left.
func (r *Rig) StaleTarget(pool string) {
	r.T.Helper()
	r.Withdraw(pool, r.FailAfterDrain(pool))
}

// Clash applies the config of Bugzilla 1764116, in the form that the release renders, and waits until
// the pool's first node has rebooted into it.
func (r *Rig) Clash(pool string, profile sim.Profile) *mcfgv1.MachineConfig {
	r.T.Helper()
	bad := sim.Dropin("10-crio-default-env", pool, "")
	if profile == sim.OpenShift410 {
		bad = sim.Dropin(bad.Name, pool, "# "+invariants.Secret)
	}
	r.Create(bad)
	r.AwaitFailed(pool+"-0", "unexpected on-disk state")
	return bad
}

// AnswerForDaemon wipes out the operator's question to a daemon that is down, as that daemon's next report would.
func (r *Rig) AnswerForDaemon(name string) {
	node := r.Node(name)
	if reason, asked := strings.CutSuffix(node.Annotations[sim.Reason], " [mcremediation: waiting for the next report]"); asked {
		r.Edit(node, func() { node.Annotations[sim.Reason] = reason })
	}
}

// WrongImage boots a node into another OS image than its config has.
func (r *Rig) WrongImage(node string) {
	r.T.Helper()
	r.Must(r.Sim.BootImage(node, sim.Image(99)))
	r.AwaitFailed(node, "expected target osImageURL")
}
