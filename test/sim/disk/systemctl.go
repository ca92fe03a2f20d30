package disk

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	// ImagePresetDir holds the OS image's rules for which units are enabled by default.
	ImagePresetDir = "/usr/lib/systemd/system-preset"

	unitDir      = "/etc/systemd/system"
	imageUnitDir = "/usr/lib/systemd/system"
	maskTarget   = "/dev/null"
)

// UnitState is what `systemctl is-enabled` prints.
type UnitState string

// The states of a unit.
const (
	UnitEnabled  UnitState = "enabled"
	UnitDisabled UnitState = "disabled"
	UnitStatic   UnitState = "static"
	UnitMasked   UnitState = "masked"
	UnitNotFound UnitState = "not-found"
)

// output is what a failed systemctl has printed, down to its last newline.
type output string

func (o output) Error() string { return string(o) }

// UnitState is `systemctl is-enabled`.
func (d *Disk) UnitState(name string) UnitState {
	if target, _ := d.root.Readlink(relative(unitPath(name))); target == maskTarget {
		return UnitMasked
	}
	switch install := d.installSection(name); {
	case install.file == "":
		return UnitNotFound
	case len(d.linksTo(name)) > 0:
		return UnitEnabled
	case len(install.links)+len(install.badAliases) == 0:
		return UnitStatic
	}
	return UnitDisabled
}

// Enable is `systemctl enable`. If any unit is absent or masked, it enables none.
func (d *Disk) Enable(names ...string) error {
	return d.systemctl("enable", names, func() error { return d.link(names...) })
}

// Disable is `systemctl disable`. It passes over a masked unit.
func (d *Disk) Disable(names ...string) error {
	return d.systemctl("disable", names, func() error { return d.unlink(names...) })
}

// Preset is `systemctl preset`. The image's own rule disables every unit.
func (d *Disk) Preset(name string) error {
	return d.systemctl("preset", []string{name}, func() error {
		if d.enabledByPreset(name) {
			return d.link(name)
		}
		return d.unlink(name)
	})
}

func (d *Disk) systemctl(verb string, names []string, change func() error) error {
	if len(names) == 0 {
		return nil
	}
	d.announce(Run, "systemctl "+verb+" "+strings.Join(names, " "))
	for _, name := range names {
		switch state := d.UnitState(name); {
		case state == UnitNotFound:
			return output(fmt.Sprintf("Failed to %s unit: Unit file %s does not exist.\n", verb, name))
		case state == UnitMasked && verb != "disable":
			return output(fmt.Sprintf("Failed to %s unit: Unit file %s is masked.\n", verb, unitPath(name)))
		}
	}
	return change()
}

// link makes every link that it can, even if it fails on an alias.
func (d *Disk) link(names ...string) error {
	var failures, created string
	for _, name := range names {
		install := d.installSection(name)
		for _, alias := range install.badAliases {
			failures += fmt.Sprintf("Failed to enable unit, cannot alias %s as %s.\n", name, alias)
		}
		for _, link := range slices.DeleteFunc(install.links, d.Exists) {
			if err := d.symlink(install.file, link); err != nil {
				return err
			}
			created += fmt.Sprintf("Created symlink %s → %s.\n", link, install.file)
		}
	}
	if failures != "" {
		return output(failures + created)
	}
	return nil
}

func (d *Disk) unlink(names ...string) error {
	var errs []error
	for _, name := range names {
		if d.UnitState(name) == UnitMasked {
			continue
		}
		for _, link := range d.linksTo(name) {
			errs = append(errs, d.quietly().Remove(link))
		}
	}
	return errors.Join(errs...)
}

// linksTo returns the links that enable a unit or give it another name, whether or not its file asks for them.
func (d *Disk) linksTo(name string) []string {
	return slices.DeleteFunc(d.glob(unitDir+"/*", unitDir+"/*.wants/*", unitDir+"/*.requires/*"), func(link string) bool {
		target, err := d.root.Readlink(relative(link))
		return err != nil || link == unitPath(name) || path.Base(link) != name && path.Base(target) != name
	})
}

func (d *Disk) enabledByPreset(name string) bool {
	for _, rule := range d.directives("/etc/systemd/system-preset/*.preset", ImagePresetDir+"/*.preset") {
		if matches, _ := path.Match(rule[1], name); matches && (rule[0] == "enable" || rule[0] == "disable") {
			return rule[0] == "enable"
		}
	}
	return true
}

// install is what a unit's [Install] section asks for.
type install struct {
	// file is the unit's file. It is empty if there is none.
	file  string
	links []string
	// badAliases are of another type than the unit.
	badAliases []string
}

func (d *Disk) installSection(name string) install {
	for _, file := range []string{unitPath(name), imageUnitDir + "/" + name} {
		if contents, err := d.Read(file); err == nil {
			return parseInstall(file, string(contents))
		}
	}
	return install{}
}

func parseInstall(file, contents string) install {
	section, name := install{file: file}, path.Base(file)
	for line := range strings.Lines(contents) {
		key, values, _ := strings.Cut(line, "=")
		for value := range strings.FieldsSeq(values) {
			switch key := strings.TrimSpace(key); {
			case key == "WantedBy":
				section.links = append(section.links, unitPath(value)+".wants/"+name)
			case key == "RequiredBy":
				section.links = append(section.links, unitPath(value)+".requires/"+name)
			case key == "Alias" && path.Ext(value) == path.Ext(name):
				section.links = append(section.links, unitPath(value))
			case key == "Alias":
				section.badAliases = append(section.badAliases, value)
			}
		}
	}
	return section
}
