package daemon

import (
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/disk"
)

// finish follows a validated boot, or an update that needs none. It reports whether the node has its desired config.
// A newer daemon uncordons the node, and only then marks it Done.
func (d *Daemon) finish(written, desired *mcfgv1.MachineConfig) (arrived bool) {
	switch arrived = written.Name == desired.Name; {
	case d.release.Legacy():
		d.finishLegacy(written, arrived)
	case arrived:
		d.uncordon(written.Name)
		d.startMonitor(written)
		d.setDone(written.Name)
	}
	return arrived
}

// finishLegacy marks the node Done first. With no pending config on record, it does not uncordon at all.
func (d *Daemon) finishLegacy(written *mcfgv1.MachineConfig, arrived bool) {
	d.startMonitor(written)
	if d.host.pending != "" {
		d.setDone(written.Name)
		d.notePending("")
		if arrived {
			d.uncordon(written.Name)
		}
	}
	if arrived && d.read[State] == Degraded {
		d.setDone(written.Name)
	}
}

func (d *Daemon) notePending(config string) {
	d.announce(disk.Action{Verb: NotePending, Object: config})
	d.host.pending = config
}
