package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/release"
)

// setup is what a node has or should have: a config, and in image mode the image that was built for it.
type setup struct {
	*mcfgv1.MachineConfig
	image string
}

func (s setup) osImage() string { return cmp.Or(s.image, s.Spec.OSImageURL) }

// is goes by names alone.
func (s setup) is(other setup) bool { return s.Name == other.Name && s.image == other.image }

// annotated returns the setup that two of the annotations named when the sync began.
func (d *Daemon) annotated(configKey, imageKey string) (setup, error) {
	config, err := d.fetch(d.read[configKey])
	return setup{config, d.read[imageKey]}, err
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

// diskCopyOr takes the copy as it is. No MachineConfig needs to have its name.
func (d *Daemon) diskCopyOr(annotated setup) (setup, error) {
	config, err := d.disk.CurrentConfig()
	if errors.Is(err, fs.ErrNotExist) {
		return annotated, nil
	}
	return setup{config, d.disk.CurrentImage()}, err
}

func (d *Daemon) storeDiskCopy(s setup) error {
	if err := d.disk.StoreCurrentConfig(s.MachineConfig); err != nil || d.release.Legacy() {
		return err
	}
	return d.disk.StoreCurrentImage(s.image)
}

// validate reports only the first difference: of the image, the kernel arguments, the files or the units.
func (d *Daemon) validate(s setup) error {
	err := d.compare(s)
	if err != nil && d.finalizeFailure != "" {
		return fmt.Errorf("%w; possible root cause: %s", err, d.finalizeFailure)
	}
	return err
}

func (d *Daemon) compare(s setup) error {
	if booted := d.host.OS.Booted().Image; s.osImage() != booted {
		return fmt.Errorf("expected target osImageURL %q, have %q", s.osImage(), booted)
	}
	if err := d.compareArguments(splitArguments(s.Spec.KernelArguments)); err != nil {
		return err
	}
	ignition, err := d.rules.Parse(s.MachineConfig)
	if err != nil {
		return err
	}
	return d.disk.Validate(ignition)
}

// compareArguments asks rpm-ostree, and so sees those of a staged deployment instead of the running kernel's.
func (d *Daemon) compareArguments(expected []string) error {
	if len(expected) == 0 || d.release == release.V410 {
		return nil
	}
	switch missing := without(expected, d.host.OS.NextArguments()); {
	case len(missing) == 0:
		return nil
	case d.release.Legacy():
		return fmt.Errorf("%s expected kernel arguments: %v", "Missing", missing)
	default:
		return fmt.Errorf("missing expected kernel arguments: %v", missing)
	}
}

func unexpectedState(s setup, err error) error {
	return fmt.Errorf("unexpected on-disk state validating against %s: %w", cmp.Or(s.image, s.Name), err)
}
