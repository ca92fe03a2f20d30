package main

import (
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim"
)

func realtimeConfig() *mcfgv1.MachineConfig { return sim.Realtime("50-realtime-kernel", "master") }

func autofsConfig() *mcfgv1.MachineConfig { return sim.UnknownOwner("99-worker-autofs", "worker") }

func motdConfig() *mcfgv1.MachineConfig { return sim.File("50-motd", "worker", "/etc/motd", "hello") }

// clashingConfig has an empty drop-in on the new release, which refuses to render one with contents.
func clashingConfig(r release) *mcfgv1.MachineConfig {
	contents := ""
	if r == oldRelease {
		contents = "#foo"
	}
	return sim.Dropin("10-crio-default-env", "worker", contents)
}
