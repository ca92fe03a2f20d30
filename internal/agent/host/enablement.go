package host

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"

	"mcremediation.io/operator/internal/agent"
)

// enabler works out the links that enable units, for a host as it will be once the planned files are in place.
type enabler struct {
	*Host
	existing  []unitLink
	planned   []want
	abandoned agent.Abandoned
}

// enablementWants lists the links to add and remove. The daemon asks `systemctl is-enabled` only about units
// that have contents and no mask. A unit that an abandoned config has touched is put right whatever it has.
func (h *Host) enablementWants(units []ign3.Unit, abandoned agent.Abandoned, planned []want) ([]want, error) {
	existing, err := h.unitLinks()
	if err != nil {
		return nil, fmt.Errorf("listing the enabled units: %w", err)
	}
	e := enabler{Host: h, existing: existing, planned: planned, abandoned: abandoned}
	var wants []want
	for _, unit := range withAbandoned(units, abandoned) {
		var more []want
		if i := slices.IndexFunc(abandoned.Units, func(u agent.Unit) bool { return u.Name == unit.Name }); i >= 0 {
			more, err = e.afterUpdate(unit, abandoned.Units[i])
		} else {
			more, err = e.asValidated(unit)
		}
		if err != nil {
			return nil, fmt.Errorf("unit %s: %w", unit.Name, err)
		}
		wants = append(wants, more...)
	}
	return wants, nil
}

// withAbandoned adds the units that only abandoned configs name. The good config has no wish for those.
func withAbandoned(units []ign3.Unit, abandoned agent.Abandoned) []ign3.Unit {
	units = slices.Clone(units)
	for _, u := range abandoned.Units {
		if isBaseName(u.Name) && !slices.ContainsFunc(units, func(known ign3.Unit) bool { return known.Name == u.Name }) {
			units = append(units, ign3.Unit{Name: u.Name})
		}
	}
	return units
}

func (e enabler) asValidated(unit ign3.Unit) ([]want, error) {
	if unit.Enabled == nil || valueOf(unit.Contents) == "" || valueOf(unit.Mask) {
		return nil, nil
	}
	section, err := e.installOf(unit)
	if err != nil {
		return nil, err
	}
	if !*unit.Enabled {
		return section.disable(e.existing), nil
	}
	missing, err := section.enable(e.existing)
	return missing, errors.Join(err, e.checkVacant(missing))
}

// afterUpdate undoes what a stopped update can have done to a unit's links. The daemon disables a unit before it
// rewrites it, and enables units only at the very end.
func (e enabler) afterUpdate(unit ign3.Unit, did agent.Unit) ([]want, error) {
	section, err := e.installOf(unit)
	if err != nil {
		return nil, err
	}
	links := slices.DeleteFunc(slices.Clone(e.existing), func(link unitLink) bool { return !section.owns(link) })
	enable, err := e.shouldEnable(unit, did, section, links)
	var wants []want
	if enable && err == nil {
		wants, err = section.links()
	}
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(wants), func(w want) bool {
		return slices.ContainsFunc(links, func(link unitLink) bool { return link.path == w.path })
	})
	if unit.Enabled != nil && !*unit.Enabled {
		wants = section.disable(links)
	}
	for _, link := range links {
		if e.isNew(link) && !names(wants, link.path) && !names(e.planned, link.path) && e.madeFor(section, link) {
			wants = append(wants, want{path: link.path, kind: absent})
		}
	}
	return wants, e.checkVacant(missing)
}

// shouldEnable goes by the good config. Where that has no wish, and the update has wiped out how the unit was
// before, it goes by the host's presets, as the daemon does for a unit that leaves a config.
func (e enabler) shouldEnable(unit ign3.Unit, did agent.Unit, section install, links []unitLink) (bool, error) {
	switch {
	case section.file == "":
		return false, nil
	case unit.Enabled != nil:
		return *unit.Enabled, nil
	case slices.ContainsFunc(links, func(link unitLink) bool { return !e.isNew(link) }):
		return false, nil // it has been enabled since before the update, and keeps those links
	case did.Disables || e.rewritten(unit.Name):
		return e.presetEnables(unit.Name)
	case len(links) > 0 && slices.ContainsFunc(e.abandoned.Texts, func(t agent.Text) bool { return t.Path == path.Join(systemdDir, unit.Name) }):
		return e.presetEnables(unit.Name) // a rollback, or an earlier restore, has made those links in place of the old ones
	}
	return false, nil
}

func (e enabler) isNew(link unitLink) bool {
	return !link.made.Before(e.abandoned.Since) && strings.HasPrefix(link.path, systemdDir+"/")
}

// madeFor leaves out the other instances of a template, which enabling the template does not make.
func (e enabler) madeFor(section install, link unitLink) bool {
	return link.unit == section.unit || link.unit == section.linkName() || section.file == ""
}

// rewritten reports whether the unit's file is the good config's, or is about to be taken from an abandoned one.
// A mask does not count: it leaves the links alone.
func (e enabler) rewritten(unit string) bool {
	found, _ := e.entryAt(path.Join(systemdDir, unit))
	return names(e.planned, path.Join(systemdDir, unit)) && found != nil && found.Mode().IsRegular()
}

// installOf reads the unit that systemd will find. The section has no file if there will be none, or only a mask.
func (e enabler) installOf(unit ign3.Unit) (install, error) {
	prefix, _, isInstance := strings.Cut(unit.Name, "@")
	fileNames := []string{unit.Name}
	if isInstance {
		fileNames = append(fileNames, prefix+"@"+path.Ext(unit.Name))
	}
	for _, fileName := range fileNames {
		for _, dir := range []string{systemdDir, "/usr/local/lib/systemd/system", "/usr/lib/systemd/system"} {
			switch text, found, err := e.plannedText(path.Join(dir, fileName)); {
			case err != nil:
				return install{}, err
			case found && text == "":
				return install{unit: unit.Name}, nil
			case found:
				return parseInstall(unit, path.Join(dir, fileName), text)
			}
		}
	}
	return install{unit: unit.Name}, nil
}

// plannedText is what a path will hold. A mask holds nothing.
func (e enabler) plannedText(hostPath string) (text string, found bool, err error) {
	if i := slices.IndexFunc(e.planned, func(w want) bool { return w.path == hostPath && w.kind != reserved }); i >= 0 {
		switch w := e.planned[i]; {
		case w.kind == regularFile && w.contents.size <= maxUnitSize:
			var held strings.Builder
			err = w.contents.writeTo(&held)
			return held.String(), true, err
		case w.kind != symlink || w.target == devNull || !path.IsAbs(w.target):
			return "", w.kind != absent, nil
		default:
			hostPath = w.target
		}
	}
	return e.readText(hostPath)
}

// checkVacant refuses, as systemctl does, to put a link where something else is.
func (e enabler) checkVacant(links []want) error {
	for _, link := range links {
		found, err := e.entryAt(link.path)
		if err != nil {
			return err
		}
		if found != nil {
			return fmt.Errorf("%s is in the way", link.path)
		}
	}
	return nil
}
