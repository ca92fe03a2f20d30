package disk

import (
	"errors"
	"fmt"
	"strings"
)

// OriginalPath is where the daemon keeps what was at a path before it first wrote there.
func OriginalPath(name string) string { return "/etc/machine-config-daemon/orig" + name + ".mcdorig" }

// NoOriginalPath is the daemon's stamp for a path that had nothing to keep.
func NoOriginalPath(name string) string {
	return "/etc/machine-config-daemon/noorig" + name + ".mcdnoorig"
}

// ImagePath is where the OS image has its own version of a file under /etc.
func ImagePath(name string) string { return "/usr" + name }

// ForgetOrigins makes the files look as if the installer had written them, not the daemon.
func (d *Disk) ForgetOrigins() error {
	return d.root.RemoveAll("etc/machine-config-daemon/noorig")
}

// cameWithOS leaves out the files of packages, since a simulated host has none.
func (d *Disk) cameWithOS(name string) bool {
	return strings.HasPrefix(name, "/etc") && d.Exists(ImagePath(name))
}

func (d *Disk) hasOriginal(name string) bool {
	return !d.Exists(NoOriginalPath(name)) && d.Exists(OriginalPath(name))
}

// noteOrigin saves source as the original of a path, or stamps that it has none. An old daemon keeps
// any file that it finds in its way. A newer one keeps only those of the OS, and the others are lost.
func (d *Disk) noteOrigin(source, name string) error {
	stamped, keep := d.Exists(NoOriginalPath(name)), d.Exists(name) && d.cameWithOS(name)
	if d.release.Legacy() {
		keep = d.Exists(name) && !stamped
	}
	switch {
	case keep && d.Exists(OriginalPath(name)), !keep && stamped:
		return nil
	case keep:
		if err := d.copy(source, OriginalPath(name)); err != nil {
			return fmt.Errorf("creating orig file for %q: %w", name, err)
		}
		return nil
	case d.release.Legacy():
		return d.quietly().Write(NoOriginalPath(name), nil)
	}
	return errors.Join(d.Remove(OriginalPath(name)), d.quietly().Write(NoOriginalPath(name), nil))
}

func (d *Disk) restoreOriginal(name string) error {
	if err := d.copy(OriginalPath(name), name); err != nil {
		return fmt.Errorf("restoring %q from orig file %q: %w", name, OriginalPath(name), err)
	}
	return d.Remove(OriginalPath(name))
}

// forgetOrigin removes the stamp or else the original, never both.
func (d *Disk) forgetOrigin(name string) error {
	if d.Exists(NoOriginalPath(name)) {
		return d.quietly().Remove(NoOriginalPath(name))
	}
	return d.Remove(OriginalPath(name))
}

func (d *Disk) copy(from, to string) error {
	d.announce(Run, "cp -a --reflink=auto "+from+" "+to)
	if target, err := d.root.Readlink(relative(from)); err == nil {
		return d.quietly().symlink(target, to)
	}
	info, statErr := d.root.Lstat(relative(from))
	contents, err := d.Read(from)
	if err := errors.Join(statErr, err); err != nil {
		return err
	}
	return d.quietly().write(to, contents, info.Mode())
}
