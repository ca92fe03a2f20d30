package disk

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/test/sim/release"
)

func unitNamed(config types.Config, name string) *types.Unit {
	if i := slices.IndexFunc(config.Systemd.Units, func(unit types.Unit) bool { return unit.Name == name }); i >= 0 {
		return &config.Systemd.Units[i]
	}
	return nil
}

// changedUnits returns the new units, and then those that differ.
func changedUnits(from, to types.Config) []types.Unit {
	var added, updated []types.Unit
	for _, unit := range to.Systemd.Units {
		if old := unitNamed(from, unit.Name); old == nil {
			added = append(added, unit)
		} else if !reflect.DeepEqual(*old, unit) {
			updated = append(updated, unit)
		}
	}
	return append(added, updated...)
}

// writeUnits enables all units in one command at the end, so that one bad unit keeps the rest from being enabled.
func (d *Disk) writeUnits(units []types.Unit) error {
	var enable, disable []string
	for _, unit := range units {
		skipped := d.skipsEnablement(unit)
		if err := d.writeUnit(unit); err != nil && d.release.Legacy() {
			return err
		} else if err != nil {
			return fmt.Errorf("daemon could not write systemd unit: %w", err)
		}
		switch {
		case skipped:
		case unit.Enabled == nil:
			d.tryPreset(unit.Name)
		case *unit.Enabled:
			enable = append(enable, unit.Name)
		default:
			disable = append(disable, unit.Name)
		}
	}
	if err := d.Enable(enable...); err != nil {
		return fmt.Errorf("error enabling units: %w", err)
	}
	if err := d.Disable(disable...); err != nil {
		return fmt.Errorf("error disabling unit: %w", err)
	}
	return nil
}

// skipsEnablement is true of a masked unit for an old daemon, and of one that does not exist yet for 4.20.
func (d *Disk) skipsEnablement(unit types.Unit) bool {
	if d.release.Legacy() {
		return ptr.Deref(unit.Mask, false)
	}
	return d.release == release.V420 && unit.Enabled != nil && ptr.Deref(unit.Contents, "") == "" && d.UnitState(unit.Name) == UnitNotFound
}

func (d *Disk) tryPreset(name string) {
	_ = d.Preset(name) // the daemon only logs that the unit is absent or masked
}

func (d *Disk) writeUnit(unit types.Unit) error {
	if err := d.writeDropins(unit); err != nil {
		return err
	}
	name, contents := unitPath(unit.Name), ptr.Deref(unit.Contents, "")
	switch {
	case ptr.Deref(unit.Mask, false):
		return d.symlink(maskTarget, name)
	case contents == "" && unit.Mask != nil:
		return d.Remove(name)
	case contents == "":
		return nil
	}
	// A newer daemon does this in case the [Install] section has changed. If it then fails, the unit stays disabled.
	if !d.release.Legacy() && d.UnitState(unit.Name) == UnitEnabled {
		if err := d.Disable(unit.Name); err != nil {
			return fmt.Errorf("disabling %s failed: %w", unit.Name, err)
		}
	}
	return d.writeUnitFile(name, contents)
}

func (d *Disk) writeDropins(unit types.Unit) (err error) {
	for _, dropin := range unit.Dropins {
		if contents := ptr.Deref(dropin.Contents, ""); contents != "" {
			err = d.writeUnitFile(dropinPath(unit, dropin), contents)
		} else {
			err = d.Remove(dropinPath(unit, dropin))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeUnitFile notes an origin only where the OS has one, so most units and drop-ins get no stamp.
func (d *Disk) writeUnitFile(name, contents string) error {
	if d.cameWithOS(name) {
		if err := d.noteOrigin(ImagePath(name), name); err != nil {
			return err
		}
	}
	return d.Write(name, []byte(contents))
}
