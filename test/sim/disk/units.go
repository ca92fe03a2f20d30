package disk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/utils/ptr"
)

const (
	unitDir      = "/etc/systemd/system"
	imageUnitDir = "/usr/lib/systemd/system"
	maskTarget   = "/dev/null"
)

// What `systemctl is-enabled` prints.
const (
	unitEnabled  = "enabled"
	unitDisabled = "disabled"
	unitStatic   = "static"
	unitMasked   = "masked"
	unitNotFound = "not-found"
)

func unitPath(name string) string { return unitDir + "/" + name }

func dropinPath(unit types.Unit, dropin types.Dropin) string {
	return unitPath(unit.Name) + ".d/" + dropin.Name
}

func (d *Disk) writeUnits(units []types.Unit) error {
	for _, unit := range units {
		if err := d.writeUnit(unit); err != nil {
			return fmt.Errorf("daemon could not write systemd unit: %w", err)
		}
	}
	for _, unit := range units {
		if unit.Enabled == nil || ptr.Deref(unit.Mask, false) {
			continue
		}
		if d.unitState(unit.Name) == unitNotFound {
			return missingUnitError(unit)
		}
		if err := d.setEnabled(unit.Name, *unit.Enabled); err != nil {
			return err
		}
	}
	return nil
}

// missingUnitError quotes systemctl, down to its newline. The latest 4.20 builds skip such a unit
// instead; the recordings have the failure on both releases.
func missingUnitError(unit types.Unit) error {
	output := fmt.Sprintf("Unit file %s does not exist.\n", unit.Name)
	if *unit.Enabled {
		return fmt.Errorf("error enabling units: Failed to enable unit: %s", output)
	}
	return fmt.Errorf("error disabling unit: Failed to disable unit: %s", output)
}

func (d *Disk) writeUnit(unit types.Unit) error {
	var errs []error
	for _, dropin := range unit.Dropins {
		if contents := ptr.Deref(dropin.Contents, ""); contents != "" {
			errs = append(errs, d.Write(dropinPath(unit, dropin), []byte(contents)))
		} else {
			errs = append(errs, d.Remove(dropinPath(unit, dropin)))
		}
	}
	switch name := unitPath(unit.Name); {
	case ptr.Deref(unit.Mask, false):
		errs = append(errs, d.symlink(maskTarget, name))
	case ptr.Deref(unit.Contents, "") != "":
		errs = append(errs, d.Write(name, []byte(*unit.Contents)))
	case unit.Mask != nil:
		errs = append(errs, d.Remove(name))
	}
	return errors.Join(errs...)
}

func (d *Disk) setEnabled(name string, enabled bool) error {
	file, links := d.installLinks(name)
	var errs []error
	for _, link := range links {
		if enabled {
			errs = append(errs, d.symlink(file, link))
		} else {
			errs = append(errs, d.Remove(link))
		}
	}
	return errors.Join(errs...)
}

func (d *Disk) unitState(name string) string {
	if target, _ := d.root.Readlink(relative(unitPath(name))); target == maskTarget {
		return unitMasked
	}
	switch file, links := d.installLinks(name); {
	case file == "":
		return unitNotFound
	case len(links) == 0:
		return unitStatic
	case slices.ContainsFunc(links, d.Exists):
		return unitEnabled
	default:
		return unitDisabled
	}
}

// installLinks returns a unit's file, if it has one, and the links to it that enable it.
func (d *Disk) installLinks(name string) (file string, links []string) {
	suffixes := map[string]string{"WantedBy": ".wants/", "RequiredBy": ".requires/"}
	for _, file := range []string{unitPath(name), imageUnitDir + "/" + name} {
		contents, err := d.Read(file)
		if err != nil {
			continue
		}
		for line := range strings.Lines(string(contents)) {
			key, targets, _ := strings.Cut(line, "=")
			if suffix, ok := suffixes[strings.TrimSpace(key)]; ok {
				for target := range strings.FieldsSeq(targets) {
					links = append(links, unitPath(target)+suffix+name)
				}
			}
		}
		return file, links
	}
	return "", nil
}
