package disk

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/utils/ptr"
)

// rotatedFiles change outside any config, so newer daemons do not validate them.
var rotatedFiles = []string{
	"/etc/kubernetes/kubelet-ca.crt",
	"/etc/kubernetes/static-pod-resources/configmaps/cloud-config/ca-bundle.pem",
	"/etc/mco/internal-registry-pull-secret.json",
}

// Validate compares files, then units, with a config, and reports only the first difference.
func (d *Disk) Validate(config types.Config) error {
	for _, file := range config.Storage.Files {
		if !d.release.Legacy() && slices.Contains(rotatedFiles, file.Path) {
			continue
		}
		contents, err := decode(file.Contents)
		if err != nil {
			return fmt.Errorf("couldn't decode file %q: %w", file.Path, err)
		}
		if err := d.checkFile(file.Path, contents, modeOf(file)); err != nil {
			return err
		}
	}
	for _, unit := range config.Systemd.Units {
		if err := d.checkDropins(unit); err != nil {
			return err
		}
		if err := d.checkUnit(unit); err != nil {
			return err
		}
	}
	return nil
}

// Fingerprint returns a text that changes with a file's contents or mode. It is empty if there is no such file.
func (d *Disk) Fingerprint(name string) string {
	info, err := d.root.Lstat(relative(name))
	if err != nil {
		return ""
	}
	contents, _ := d.Read(name) // the mode tells apart what cannot be read
	return info.Mode().String() + string(contents)
}

func (d *Disk) checkDropins(unit types.Unit) error {
	for _, dropin := range unit.Dropins {
		name, contents := dropinPath(unit, dropin), ptr.Deref(dropin.Contents, "")
		if contents == "" && !d.Exists(name) {
			continue
		}
		if err := d.checkFile(name, []byte(contents), defaultMode); err != nil {
			return err
		}
	}
	return nil
}

// checkUnit passes any unit without contents, even if its mask or enablement is wrong.
func (d *Disk) checkUnit(unit types.Unit) error {
	name, contents := unitPath(unit.Name), ptr.Deref(unit.Contents, "")
	if contents == "" {
		return nil
	}
	if ptr.Deref(unit.Mask, false) {
		if err := d.checkMask(unit.Name); err != nil || !d.release.Legacy() {
			return err
		}
	}
	if err := d.checkFile(name, []byte(contents), defaultMode); err != nil || d.release.Legacy() {
		return err
	}
	// A disabled unit is never noticed: is-enabled fails on it, and the daemon drops a failed command's output.
	if !ptr.Deref(unit.Enabled, true) && d.UnitState(unit.Name) == UnitEnabled {
		return fmt.Errorf("unit %q expected enabled=false, but systemd reports %q", unit.Name, UnitEnabled)
	}
	return nil
}

func (d *Disk) checkMask(unit string) error {
	name := unitPath(unit)
	if _, err := d.root.Lstat(relative(name)); err != nil {
		return fmt.Errorf("state validation: error while evaluation symlink for path %q: %w", name, asOnNode("lstat", name, err))
	}
	if d.UnitState(unit) != UnitMasked {
		return fmt.Errorf("state validation: invalid unit masked setting. path: %q; expected: %v; received: %v", name, maskTarget, name)
	}
	return nil
}

func (d *Disk) checkFile(name string, want []byte, mode fs.FileMode) error {
	info, err := d.root.Lstat(relative(name))
	if err != nil {
		return fmt.Errorf("could not stat file %q: %w", name, asOnNode("lstat", name, err))
	}
	if info.Mode() != mode {
		return fmt.Errorf("mode mismatch for file: %q; expected: %[2]v/%[2]d/%#[2]o; received: %[3]v/%[3]d/%#[3]o", name, mode, info.Mode())
	}
	got, err := d.Read(name)
	if err != nil {
		return fmt.Errorf("could not read file %q: %w", name, asOnNode("open", name, err))
	}
	if !bytes.Equal(got, want) {
		return fmt.Errorf("content mismatch for file %q", name)
	}
	return nil
}
