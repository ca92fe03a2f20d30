package disk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"k8s.io/utils/ptr"
)

// Update writes files, then units, then deletes what only the old config had. It stops at the first
// error and undoes nothing. Newer daemons write only the units that changed, unless they are forced.
func (d *Disk) Update(from, to types.Config, forced bool) error {
	for _, file := range to.Storage.Files {
		if err := d.writeFile(file); err != nil {
			return err
		}
	}
	units := to.Systemd.Units
	if !forced && !d.release.Legacy() {
		units = changedUnits(from, to)
	}
	if err := d.writeUnits(units); err != nil {
		return err
	}
	return errors.Join(d.deleteStaleFiles(from, to), d.deleteStaleUnits(from, to))
}

// WriteSSHKeys gives the user core the keys of all these users.
func (d *Disk) WriteSSHKeys(users []types.PasswdUser) error {
	var keys []byte
	for _, user := range users {
		for _, key := range user.SSHAuthorizedKeys {
			keys = fmt.Appendln(keys, key)
		}
	}
	if d.release.Legacy() {
		return d.write("/home/core/.ssh/authorized_keys", keys, 0o600)
	}
	return d.write("/home/core/.ssh/authorized_keys.d/ignition", keys, 0o600)
}

func (d *Disk) writeFile(file types.File) error {
	contents, err := decode(file.Contents)
	if err != nil {
		return fmt.Errorf("could not decode file %q: %w", file.Path, err)
	}
	if err := d.checkOwner(file); err != nil {
		return fmt.Errorf("failed to retrieve file ownership for file %q: %w", file.Path, err)
	}
	if err := d.noteOrigin(file.Path, file.Path); err != nil {
		return err
	}
	return d.write(file.Path, contents, modeOf(file))
}

// checkOwner looks the names up. Files keep the owner that runs the simulation, who may not be root.
func (d *Disk) checkOwner(file types.File) error {
	known := func(database string, name *string) bool {
		if ptr.Deref(name, "") == "" {
			return true
		}
		entries, err := d.Read(database)
		return err == nil && strings.Contains("\n"+string(entries), "\n"+*name+":")
	}
	if !known("/etc/passwd", file.User.Name) {
		return fmt.Errorf("failed to retrieve UserID for username: %s", *file.User.Name)
	}
	if !known("/etc/group", file.Group.Name) {
		return fmt.Errorf("failed to retrieve GroupID for group: %s", *file.Group.Name)
	}
	return nil
}

func (d *Disk) deleteStaleFiles(from, to types.Config) error {
	var errs []error
	for _, name := range filePaths(from) {
		switch {
		case slices.Contains(filePaths(to), name):
		case d.hasOriginal(name) && d.cameWithOS(name):
			errs = append(errs, d.restoreOriginal(name))
		case slices.Contains(dropinPaths(to), name):
			errs = append(errs, d.forgetOrigin(name))
		default:
			errs = append(errs, d.forgetOrigin(name), d.Remove(name))
		}
	}
	return errors.Join(errs...)
}

// deleteStaleUnits does not ask whether the new config has a file at the same path. That is why
// undoing a clashing drop-in takes a second round, unless an original was saved.
func (d *Disk) deleteStaleUnits(from, to types.Config) error {
	var errs []error
	for _, unit := range from.Systemd.Units {
		for _, dropin := range unit.Dropins {
			if name := dropinPath(unit, dropin); !slices.Contains(dropinPaths(to), name) {
				errs = append(errs, d.restoreOrRemove(name))
			}
		}
		if unitNamed(to, unit.Name) == nil {
			d.tryPreset(unit.Name)
			errs = append(errs, d.restoreOrRemove(unitPath(unit.Name)))
		}
	}
	return errors.Join(errs...)
}

func (d *Disk) restoreOrRemove(name string) error {
	if d.hasOriginal(name) {
		return d.restoreOriginal(name)
	}
	return errors.Join(d.forgetOrigin(name), d.Remove(name))
}
