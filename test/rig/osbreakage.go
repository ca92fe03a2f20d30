package rig

import (
	"os"
	"path/filepath"
	"time"

	"mcremediation.io/operator/test/sim"
)

// LostArgument is the kernel argument of LoseUpdate and BlockUpdate.
const LostArgument = "nosmt"

// LoseUpdate applies a config with a kernel argument, and waits until the pool's first node has booted without it.
func (r *Rig) LoseUpdate(pool string, loss sim.Loss) {
	r.T.Helper()
	r.Sim.ChangeFaults(pool+"-0", func(f *sim.Faults) { f.LosesStaged = loss })
	r.Create(sim.KernelArguments("50-arguments-"+pool, pool, LostArgument))
	r.AwaitFailed(pool+"-0", "kernel arguments")
}

// BlockUpdate applies such a config while the pool's first node has a transaction, and lets the operator's clock pass its patience.
func (r *Rig) BlockUpdate(pool string) {
	r.T.Helper()
	r.Must(r.Sim.StartTransaction(pool + "-0"))
	r.Create(sim.KernelArguments("50-arguments-"+pool, pool, LostArgument))
	r.AwaitFailed(pool+"-0", "Transaction in progress")
	r.SetClockAhead(4 * time.Minute)
}

// HalfSwapped reports whether an agent has put a true copy on a node's disk, and has not settled it.
func (r *Rig) HalfSwapped(node string) bool {
	entries, _ := os.ReadDir(filepath.Join(r.Sim.Disk(node).Dir(), "etc/machine-config-daemon")) // a host may have none
	for _, entry := range entries {
		if matches, _ := filepath.Match(".mcremediation-redo-*", entry.Name()); matches {
			return true
		}
	}
	return false
}
