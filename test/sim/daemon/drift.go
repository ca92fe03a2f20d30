package daemon

import (
	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/disk"
)

// monitor watches those of a config's files, units and drop-ins that existed when it started. An update stops it.
type monitor struct {
	config       types.Config
	fingerprints map[string]string
}

func (d *Daemon) startMonitor(config *mcfgv1.MachineConfig) {
	ignition, err := d.rules.Parse(config)
	if d.monitor != nil || err != nil {
		return
	}
	d.monitor = &monitor{config: ignition, fingerprints: map[string]string{}}
	for _, name := range disk.ManagedPaths(ignition) {
		if fingerprint := d.disk.Fingerprint(name); fingerprint != "" {
			d.monitor.fingerprints[name] = fingerprint
		}
	}
}

// drift validates all files and units, but only if a watched one has changed.
func (d *Daemon) drift() error {
	if d.monitor == nil {
		return nil
	}
	changed := false
	for name, before := range d.monitor.fingerprints {
		if now := d.disk.Fingerprint(name); now != before {
			d.monitor.fingerprints[name], changed = now, true
		}
	}
	if !changed {
		return nil
	}
	return d.disk.Validate(d.monitor.config)
}
