package daemon

import "mcremediation.io/operator/test/sim/disk"

// finish follows a validated boot, or an update that needs none. It reports whether the node has its desired config.
// A newer daemon uncordons the node, and only then marks it Done.
func (d *Daemon) finish(written, desired setup) (arrived bool, err error) {
	switch arrived = written.is(desired); {
	case d.release.Legacy():
		d.finishLegacy(written, arrived)
	case arrived:
		if err := d.verifyExtensions(written); err != nil {
			return false, err
		}
		d.uncordon(written.Name)
		d.startMonitor(written.MachineConfig)
		d.setDone(written)
	}
	return arrived, nil
}

// finishLegacy marks the node Done first. With no pending config on record, it does not uncordon at all.
func (d *Daemon) finishLegacy(written setup, arrived bool) {
	d.startMonitor(written.MachineConfig)
	if d.host.pending != "" {
		d.setDone(written)
		d.notePending("")
		if arrived {
			d.uncordon(written.Name)
		}
	}
	if arrived && d.read[State] == Degraded {
		d.setDone(written)
	}
}

func (d *Daemon) notePending(config string) {
	d.announce(disk.Action{Verb: NotePending, Object: config})
	d.host.pending = config
}
