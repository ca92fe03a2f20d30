package daemon

import (
	"fmt"
	"reflect"

	"github.com/coreos/ignition/v2/config/v3_5/types"

	"mcremediation.io/operator/test/sim/release"
	"mcremediation.io/operator/test/sim/render"
)

// update takes a node from one config to another. It rewrites the files even if the two are the same.
func (d *Daemon) update(from, to setup) error {
	d.monitor, d.updating = nil, true
	defer func() { d.updating = false }()
	d.setWorking()
	c, err := d.plan(from, to)
	if err != nil {
		return err
	}
	// The forcefile is spent here: after the change is found reconcilable, and before the drain.
	forcefile, forced, err := d.disk.Take(render.Forcefile)
	if err != nil {
		return fmt.Errorf("failed to remove force validation file: %w", err)
	}
	c.forced = forced
	reboots := c.needsReboot(d.release.Legacy())
	if reboots {
		d.cluster.Commit(Commitment{From: from.Name, To: to.Name, ToImage: to.image, Forced: forced, Forcefile: string(forcefile)})
	}
	if reboots || c.changesRegistries() {
		if err := d.drain(); err != nil {
			return err
		}
	}
	if err := d.apply(c); err != nil {
		return err
	}
	if reboots {
		d.reboot()
	}
	if _, err := d.finish(to, to); err != nil {
		err = fmt.Errorf("could not apply update: setting node's state to Done failed. Error: %w", err)
		return d.rollBack(c, rolledBack("current config on disk", d.storeDiskCopy(from), err))
	}
	return nil
}

// setWorking leaves a failed node its state and reason all through the update. Only 4.20 reads the state again for that.
func (d *Daemon) setWorking() {
	node := d.read
	if d.release == release.V420 {
		node = d.now()
	}
	if !node.Failed() {
		d.annotate(Annotations{State: Working})
	}
}

func (d *Daemon) plan(from, to setup) (*change, error) {
	before, err := d.rules.Parse(from.MachineConfig)
	if err != nil {
		return nil, fmt.Errorf("parsing old Ignition config failed: %w", err)
	}
	after, err := d.rules.Parse(to.MachineConfig)
	if err != nil {
		return nil, fmt.Errorf("parsing new Ignition config failed: %w", err)
	}
	if err := d.rules.CheckUpdate(from.MachineConfig, to.MachineConfig, d.host.FIPS); err != nil && d.release == release.V410 {
		return nil, refusal{fmt.Errorf("%w: unreconcilable", err)}
	} else if err != nil {
		return nil, refusal{err}
	}
	return &change{from: from, to: to, before: before, after: after}, nil
}

// apply leaves the files and units as they are if it fails on them, and rolls them back if it fails later.
func (d *Daemon) apply(c *change) error {
	if err := d.disk.Update(c.before, c.after, c.forced); err != nil {
		return err
	}
	if err := d.updateSSHKeys(c.before, c.after); err != nil {
		return d.rollBackFiles(c, err)
	}
	err := d.updateOS(c)
	if err == nil {
		err = d.storeDiskCopy(c.to)
	}
	if err != nil {
		return d.rollBack(c, err)
	}
	if d.release.Legacy() {
		d.notePending(c.to.Name)
	}
	return nil
}

func (d *Daemon) rollBack(c *change, cause error) error {
	return d.rollBackFiles(c, rolledBack("SSH keys updates", d.updateSSHKeys(c.after, c.before), cause))
}

// rollBackFiles is an update in reverse. It presets the units that the new config brought, which
// disables one that was enabled before by anything but a preset or the old config.
func (d *Daemon) rollBackFiles(c *change, cause error) error {
	return rolledBack("files writes", d.disk.Update(c.after, c.before, false), cause)
}

func rolledBack(what string, err, cause error) error {
	if err != nil {
		return fmt.Errorf("error rolling back %s: [%w, %w]", what, err, cause)
	}
	return cause
}

func (d *Daemon) updateSSHKeys(from, to types.Config) error {
	if legacy := d.release.Legacy(); legacy && len(to.Passwd.Users) == 0 || !legacy && reflect.DeepEqual(from.Passwd, to.Passwd) {
		return nil
	}
	return d.disk.WriteSSHKeys(to.Passwd.Users)
}

// reboot does not return: the daemon ends with its host.
func (d *Daemon) reboot() {
	if !d.release.Legacy() {
		d.annotate(Annotations{PostConfigAction: "Rebooting"})
	}
	d.run("systemd-run ... systemctl reboot")
	d.cluster.Reboot()
	d.await(func() (bool, error) { return false, nil })
}
