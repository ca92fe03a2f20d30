package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/render"
)

func (d *Daemon) sync() error {
	if d.read[PostConfigAction] != "" {
		d.annotate(Annotations{PostConfigAction: ""})
	}
	if !d.booting {
		return d.syncBooted()
	}
	if err := d.syncBooting(); err != nil {
		return err
	}
	d.booting, d.synced = false, ""
	return nil
}

// syncBooting validates the disk before it acts on the desired config, which is why a retarget alone cannot free a node.
func (d *Daemon) syncBooting() error {
	current, currentErr := d.fetch(d.read[CurrentConfig])
	desired, desiredErr := d.fetch(d.read[DesiredConfig])
	pending, pendingErr := d.fetchPending()
	if err := cmp.Or(currentErr, desiredErr, pendingErr); err != nil {
		return err
	}
	if !d.release.Legacy() {
		d.run("rpm-ostree cleanup -r")
	}
	d.obeyHold()
	// The copy on the disk wins over the annotation.
	if onDisk, err := d.diskCopyOr(current); err != nil {
		return err
	} else if onDisk.Name != current.Name {
		current = onDisk
	}
	if d.forcefileExists() {
		return d.update(current, desired)
	}
	current = cmp.Or(pending, current)
	if err := d.validate(current); err != nil {
		if !d.release.Legacy() {
			d.startMonitor(current)
		}
		return unexpectedState(current, err)
	}
	if d.finish(current, desired) {
		return nil
	}
	return d.update(current, desired)
}

func (d *Daemon) syncBooted() error {
	if d.read[DesiredDrain] != "" && !d.read.drainAnswered() {
		return nil
	}
	desired, desiredErr := d.fetch(d.read[DesiredConfig])
	current, currentErr := d.fetch(d.read[CurrentConfig])
	onDisk, diskErr := d.diskCopyOr(current)
	if err := cmp.Or(desiredErr, currentErr, diskErr); err != nil && d.release.Legacy() {
		return fmt.Errorf("prepping update: %w", err)
	} else if err != nil {
		return err
	}
	if d.read[State] == Done && current.Name == desired.Name && onDisk.Name == current.Name {
		return nil
	}
	if err := d.preflight(onDisk); err != nil {
		return err
	}
	if d.release.Legacy() && onDisk.Name == current.Name {
		return d.update(current, desired)
	}
	return d.update(onDisk, desired)
}

func (d *Daemon) preflight(onDisk *mcfgv1.MachineConfig) error {
	if d.forcefileExists() {
		return nil
	}
	if d.release.Legacy() {
		if _, err := d.disk.CurrentConfig(); err != nil {
			return fmt.Errorf("could not get on-disk config: %w", err)
		}
	}
	d.obeyHold()
	err := d.validate(onDisk)
	if err == nil || d.release.Legacy() {
		return err
	}
	return unexpectedState(onDisk, err)
}

func (d *Daemon) fetch(name string) (*mcfgv1.MachineConfig, error) {
	if config := d.cluster.Config(name); config != nil {
		return config, nil
	}
	notFound := fmt.Errorf("machineconfig.machineconfiguration.openshift.io %q not found", name)
	if d.release.Legacy() {
		return nil, notFound
	}
	return nil, fmt.Errorf("missing MachineConfig %s\n%w", name, notFound)
}

func (d *Daemon) fetchPending() (*mcfgv1.MachineConfig, error) {
	if d.host.pending == "" {
		return nil, nil
	}
	return d.fetch(d.host.pending)
}

func (d *Daemon) diskCopyOr(annotated *mcfgv1.MachineConfig) (*mcfgv1.MachineConfig, error) {
	onDisk, err := d.disk.CurrentConfig()
	if errors.Is(err, fs.ErrNotExist) {
		return annotated, nil
	}
	return onDisk, err
}

func (d *Daemon) forcefileExists() bool { return d.disk.Exists(render.Forcefile) }

func (d *Daemon) validate(config *mcfgv1.MachineConfig) error {
	if config.Spec.OSImageURL != d.host.Image {
		return fmt.Errorf("expected target osImageURL %q, have %q", config.Spec.OSImageURL, d.host.Image)
	}
	ignition, err := d.rules.Parse(config)
	if err != nil {
		return err
	}
	return d.disk.Validate(ignition)
}

func unexpectedState(config *mcfgv1.MachineConfig, err error) error {
	return fmt.Errorf("unexpected on-disk state validating against %s: %w", config.Name, err)
}
