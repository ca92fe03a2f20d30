package disk

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/vincent-petithory/dataurl"
	"k8s.io/utils/ptr"
)

// The daemon notes, for each file that it writes, either what was there before or that nothing was.
func originalPath(name string) string { return "/etc/machine-config-daemon/orig" + name + ".mcdorig" }
func noOriginalPath(name string) string {
	return "/etc/machine-config-daemon/noorig" + name + ".mcdnoorig"
}

// Update writes files, then units, then deletes what only the old config had. It stops at the first
// error and undoes nothing. 4.20 writes only the units that changed, unless it is forced.
func (d *Disk) Update(from, to types.Config, forced bool) error {
	for _, file := range to.Storage.Files {
		if err := d.writeFile(file); err != nil {
			return err
		}
	}
	units := slices.DeleteFunc(slices.Clone(to.Systemd.Units), func(unit types.Unit) bool {
		unchanged := slices.ContainsFunc(from.Systemd.Units, func(old types.Unit) bool { return reflect.DeepEqual(old, unit) })
		return unchanged && !forced && !d.legacy
	})
	if err := d.writeUnits(units); err != nil {
		return err
	}
	return errors.Join(d.deleteStaleFiles(from, to), d.deleteStaleUnits(from, to))
}

// ForgetOrigins makes the files look as if the installer had written them, not the daemon.
func (d *Disk) ForgetOrigins() error {
	return d.root.RemoveAll("etc/machine-config-daemon/noorig")
}

func (d *Disk) writeFile(file types.File) error {
	contents, err := decode(file.Contents)
	if err != nil {
		return fmt.Errorf("could not decode file %q: %w", file.Path, err)
	}
	if err := d.checkOwner(file); err != nil {
		return fmt.Errorf("failed to retrieve file ownership for file %q: %w", file.Path, err)
	}
	if err := d.noteOrigin(file.Path); err != nil {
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

// noteOrigin keeps a copy of any file that 4.10 finds in its way. 4.20 keeps only files of the OS
// image, and no config here replaces one of those.
func (d *Disk) noteOrigin(name string) error {
	if d.Exists(noOriginalPath(name)) || d.Exists(originalPath(name)) {
		return nil
	}
	info, err := d.root.Lstat(relative(name))
	if err != nil || !d.legacy {
		return d.Write(noOriginalPath(name), nil)
	}
	contents, err := d.Read(name)
	if err != nil {
		return fmt.Errorf("creating orig file for %q: %w", name, err)
	}
	return d.write(originalPath(name), contents, info.Mode())
}

func (d *Disk) deleteStaleFiles(from, to types.Config) error {
	var errs []error
	for _, name := range filePaths(from) {
		if slices.Contains(filePaths(to), name) {
			continue
		}
		errs = append(errs, d.Remove(noOriginalPath(name)), d.Remove(originalPath(name)))
		if !slices.Contains(dropinPaths(to), name) {
			errs = append(errs, d.Remove(name))
		}
	}
	return errors.Join(errs...)
}

// deleteStaleUnits does not ask whether the new config has a file at the same path. That is why
// undoing a clashing drop-in takes a second round, unless an original was saved.
func (d *Disk) deleteStaleUnits(from, to types.Config) error {
	var errs []error
	for _, name := range dropinPaths(from) {
		if !slices.Contains(dropinPaths(to), name) {
			errs = append(errs, d.restoreOrRemove(name))
		}
	}
	for _, unit := range from.Systemd.Units {
		if slices.ContainsFunc(to.Systemd.Units, func(kept types.Unit) bool { return kept.Name == unit.Name }) {
			continue
		}
		if ptr.Deref(unit.Enabled, false) {
			errs = append(errs, d.setEnabled(unit.Name, false))
		}
		errs = append(errs, d.restoreOrRemove(unitPath(unit.Name)))
	}
	return errors.Join(errs...)
}

func (d *Disk) restoreOrRemove(name string) error {
	if !d.Exists(noOriginalPath(name)) && d.Exists(originalPath(name)) {
		return d.root.Rename(relative(originalPath(name)), relative(name))
	}
	return errors.Join(d.Remove(noOriginalPath(name)), d.Remove(name))
}

// ManagedPaths returns the paths of a config's files, units and drop-ins.
func ManagedPaths(config types.Config) []string {
	paths := append(filePaths(config), dropinPaths(config)...)
	for _, unit := range config.Systemd.Units {
		paths = append(paths, unitPath(unit.Name))
	}
	return paths
}

func filePaths(config types.Config) (paths []string) {
	for _, file := range config.Storage.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

func dropinPaths(config types.Config) (paths []string) {
	for _, unit := range config.Systemd.Units {
		for _, dropin := range unit.Dropins {
			paths = append(paths, dropinPath(unit, dropin))
		}
	}
	return paths
}

func modeOf(file types.File) fs.FileMode {
	return fs.FileMode(ptr.Deref(file.Mode, int(defaultMode)))
}

func decode(contents types.Resource) ([]byte, error) {
	if ptr.Deref(contents.Source, "") == "" {
		return nil, nil
	}
	url, err := dataurl.DecodeString(*contents.Source)
	if err != nil {
		return nil, fmt.Errorf("could not decode file content string: %w", err)
	}
	if ptr.Deref(contents.Compression, "") == "" {
		return url.Data, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(url.Data))
	if err != nil {
		return nil, fmt.Errorf("could not create gzip reader: %w", err)
	}
	return io.ReadAll(reader)
}
