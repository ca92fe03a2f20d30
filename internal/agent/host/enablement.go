package host

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	systemd "github.com/coreos/go-systemd/v22/unit"
	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
)

const runtimeSystemdDir = "/run/systemd/system"

// unitLink is a symbolic link that may enable a unit.
type unitLink struct {
	path string
	// unit is the unit that the link pulls in, or is an alias of.
	unit string
}

// enablementWants lists the links to add and remove so that `systemctl
// is-enabled` says what the daemon expects. The daemon asks only about units
// that have contents and no mask.
func (h *Host) enablementWants(units []ign3.Unit) ([]want, error) {
	links, err := h.unitLinks()
	if err != nil {
		return nil, fmt.Errorf("listing the enabled units: %w", err)
	}
	var wants []want
	for _, unit := range units {
		if unit.Enabled == nil || valueOf(unit.Contents) == "" || valueOf(unit.Mask) {
			continue
		}
		section, err := parseInstall(unit)
		if err != nil {
			return nil, fmt.Errorf("unit %s: %w", unit.Name, err)
		}
		if !*unit.Enabled {
			wants = append(wants, section.disable(links)...)
			continue
		}
		missing, err := section.enable(links)
		if err == nil {
			err = h.checkVacant(missing)
		}
		if err != nil {
			return nil, fmt.Errorf("enabling %s: %w", unit.Name, err)
		}
		wants = append(wants, missing...)
	}
	return wants, nil
}

// checkVacant refuses, as systemctl does, to put a link where something else is.
func (h *Host) checkVacant(links []want) error {
	for _, link := range links {
		name, err := h.locate(link.path)
		if err != nil {
			return err
		}
		found, err := h.lstat(name)
		if err != nil {
			return err
		}
		if found != nil {
			return fmt.Errorf("%s is in the way", link.path)
		}
	}
	return nil
}

// unitLinks finds the dependency links and aliases that an administrator can have made.
func (h *Host) unitLinks() ([]unitLink, error) {
	var links []unitLink
	for _, dir := range []string{systemdDir, runtimeSystemdDir} {
		entries, err := h.readDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			found, err := h.unitLinksAt(path.Join(dir, entry.Name()), entry.Type())
			if err != nil {
				return nil, err
			}
			links = append(links, found...)
		}
	}
	return links, nil
}

func (h *Host) unitLinksAt(hostPath string, fileType fs.FileMode) ([]unitLink, error) {
	if fileType == fs.ModeSymlink {
		name, err := h.locate(hostPath)
		if err != nil {
			return nil, err
		}
		target, err := h.root.Readlink(name)
		if err != nil || path.Base(target) == path.Base(hostPath) {
			// A link under the unit's own name stands in for its file, and enables nothing.
			return nil, err
		}
		return []unitLink{{path: hostPath, unit: path.Base(target)}}, nil
	}
	if !fileType.IsDir() || !slices.Contains([]string{".wants", ".requires", ".upholds"}, path.Ext(hostPath)) {
		return nil, nil
	}
	entries, err := h.readDir(hostPath)
	var links []unitLink
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			links = append(links, unitLink{path: path.Join(hostPath, entry.Name()), unit: entry.Name()})
		}
	}
	return links, err
}

// install is the [Install] section of a unit.
type install struct {
	unit    string
	options map[string][]string
}

// parseInstall merges the sections of a unit and its drop-ins, in systemd's order.
func parseInstall(unit ign3.Unit) (install, error) {
	texts := []string{valueOf(unit.Contents)}
	byName := func(a, b ign3.Dropin) int { return strings.Compare(a.Name, b.Name) }
	for _, dropin := range slices.SortedFunc(slices.Values(unit.Dropins), byName) {
		texts = append(texts, valueOf(dropin.Contents))
	}
	section := install{unit: unit.Name, options: map[string][]string{}}
	for _, text := range texts {
		options, err := systemd.DeserializeOptions(strings.NewReader(text))
		if err != nil {
			// The library's error can quote the unit.
			return install{}, errors.New("it is not a valid unit file")
		}
		for _, option := range options {
			if option.Section == "Install" {
				section.set(option.Name, option.Value)
			}
		}
	}
	return section, nil
}

// set adds to a list. An empty value empties it.
func (i install) set(option, value string) {
	if values := strings.Fields(strings.ReplaceAll(value, "\\\n", " ")); len(values) > 0 {
		i.options[option] = append(i.options[option], values...)
	} else {
		delete(i.options, option)
	}
}

// linkName is the name under which other units pull this one in.
func (i install) linkName() string {
	instances := i.options["DefaultInstance"]
	if len(instances) == 0 {
		return i.unit
	}
	return strings.Replace(i.unit, "@.", "@"+instances[len(instances)-1]+".", 1)
}

// owns reports whether a link leads to the unit or, for a template, to an instance of it.
func (i install) owns(link unitLink) bool {
	prefix, _, isInstance := strings.Cut(link.unit, "@")
	return link.unit == i.unit || isInstance && prefix+"@"+path.Ext(link.unit) == i.unit
}

// enable returns the links that `systemctl enable` makes, unless the unit has
// a link already: one is enough for systemd not to call it disabled.
func (i install) enable(existing []unitLink) ([]want, error) {
	if slices.ContainsFunc(existing, i.owns) {
		return nil, nil
	}
	var wants []want
	for _, rule := range []struct{ option, dirSuffix string }{
		{"Alias", ""}, {"WantedBy", ".wants"}, {"RequiredBy", ".requires"}, {"UpheldBy", ".upholds"},
	} {
		for _, other := range i.options[rule.option] {
			if !isBaseName(other) || !isBaseName(i.linkName()) || strings.ContainsAny(other+i.linkName(), `%"'`) {
				return nil, fmt.Errorf("its %s= is more than plain unit names: run systemctl enable on the host", rule.option)
			}
			link := path.Join(systemdDir, other)
			if rule.dirSuffix != "" {
				link = path.Join(link+rule.dirSuffix, i.linkName())
			}
			wants = append(wants, want{path: link, kind: symlink, target: path.Join(systemdDir, i.unit)})
		}
	}
	return wants, nil
}

// disable returns the links that make systemd call the unit enabled. Other
// instances of a template, and aliases that the unit does not declare, do not.
func (i install) disable(existing []unitLink) []want {
	names := append([]string{i.unit, i.linkName()}, i.options["Alias"]...)
	var wants []want
	for _, link := range existing {
		if i.owns(link) && slices.Contains(names, path.Base(link.path)) {
			wants = append(wants, want{path: link.path, kind: absent})
		}
	}
	return wants
}
