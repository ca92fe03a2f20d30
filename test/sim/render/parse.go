package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	v2types "github.com/coreos/ignition/config/v2_2/types"
	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"
	"github.com/coreos/ignition/v2/config/util"
	"github.com/coreos/ignition/v2/config/v3_2"
	"github.com/coreos/ignition/v2/config/v3_5"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/coreos/vcontext/report"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
)

// legacyVersion is the newest Ignition spec that 4.10 knows.
const legacyVersion = "3.2.0"

// Parse returns a config's Ignition section. The result is shared: do not change it.
func (r *Rules) Parse(config *mcfgv1.MachineConfig) (types.Config, error) {
	ignition, err := r.parse(config.Spec.Config.Raw)
	if err != nil {
		return ignition, fmt.Errorf("failed to parse Ignition config: %w", err)
	}
	return ignition, nil
}

func (r *Rules) parse(raw []byte) (types.Config, error) {
	if cached, ok := r.parsed.Load(string(raw)); ok {
		return cached.(types.Config), nil
	}
	parser := parseModern
	if version, _, err := util.GetConfigVersion(raw); err == nil && version.Major == 2 && version.Minor <= 2 {
		parser = parseV2
	} else if r.Legacy {
		parser = parseLegacy
	}
	config, err := parser(raw)
	if err == nil {
		r.parsed.Store(string(raw), config)
	}
	return config, err
}

func parseModern(raw []byte) (types.Config, error) {
	const supported = "Supported spec versions: 2.2,3.0,3.1,3.2,3.3,3.4,3.5"
	config, problems, err := v3_5.ParseCompatibleVersion(raw)
	switch {
	case errors.Is(err, ignerrors.ErrInvalidVersion):
		return config, errors.New("parsing Ignition config failed: invalid version. " + supported)
	case errors.Is(err, ignerrors.ErrUnknownVersion):
		return config, errors.New("parsing Ignition config failed: unknown version. " + supported)
	case err != nil:
		return config, fmt.Errorf("parsing Ignition config spec v3 failed with error: %w\nReport: %v", err, problems)
	}
	return config, nil
}

// parseLegacy accepts a file at the path of a unit or drop-in, as Ignition did before 2.15.
func parseLegacy(raw []byte) (config types.Config, err error) {
	_, problems, err := v3_2.ParseCompatibleVersion(raw)
	if errors.Is(err, ignerrors.ErrInvalidVersion) || errors.Is(err, ignerrors.ErrUnknownVersion) {
		return config, errors.New("parsing Ignition config failed: unknown version. Supported spec versions: 2.2, 3.0, 3.1, 3.2")
	}
	problems.Entries = slices.DeleteFunc(problems.Entries, func(e report.Entry) bool {
		return e.Message == ignerrors.ErrPathConflictsSystemd.Error()
	})
	if err != nil && (problems.IsFatal() || !errors.Is(err, ignerrors.ErrInvalid)) {
		return config, fmt.Errorf("parsing Ignition config spec v3.2 failed with error: %w\nReport: %v", err, problems)
	}
	// Later specs only add fields, so a valid document decodes into the newest types.
	err = json.Unmarshal(raw, &config)
	return config, err
}

// parseV2 translates files, directories, links, units and users. It drops disks and the like.
func parseV2(raw []byte) (types.Config, error) {
	var config types.Config
	var old v2types.Config
	if err := json.Unmarshal(raw, &old); err != nil {
		return config, errors.New("parsing Ignition spec v2 failed with error: config is not valid\nReport: ")
	}
	for _, file := range old.Storage.Files {
		config.Storage.Files = append(config.Storage.Files, translateFile(file))
	}
	for _, dir := range old.Storage.Directories {
		config.Storage.Directories = append(config.Storage.Directories, types.Directory{Node: types.Node{Path: dir.Path}})
	}
	for _, link := range old.Storage.Links {
		config.Storage.Links = append(config.Storage.Links,
			types.Link{Node: types.Node{Path: link.Path}, LinkEmbedded1: types.LinkEmbedded1{Target: &link.Target}})
	}
	for _, unit := range old.Systemd.Units {
		config.Systemd.Units = append(config.Systemd.Units, translateUnit(unit))
	}
	for _, user := range old.Passwd.Users {
		translated := types.PasswdUser{Name: user.Name, PasswordHash: user.PasswordHash}
		for _, key := range user.SSHAuthorizedKeys {
			translated.SSHAuthorizedKeys = append(translated.SSHAuthorizedKeys, types.SSHAuthorizedKey(key))
		}
		config.Passwd.Users = append(config.Passwd.Users, translated)
	}
	return config, nil
}

func translateFile(old v2types.File) types.File {
	file := types.File{Node: types.Node{Path: old.Path, Overwrite: new(old.Overwrite == nil || *old.Overwrite)}}
	file.Mode = old.Mode
	contents := types.Resource{Source: &old.Contents.Source, Compression: unlessZero(old.Contents.Compression)}
	if old.Append {
		file.Append, file.Overwrite = []types.Resource{contents}, new(false)
	} else {
		file.Contents = contents
	}
	return file
}

func translateUnit(old v2types.Unit) types.Unit {
	unit := types.Unit{Name: old.Name, Contents: unlessZero(old.Contents), Mask: unlessZero(old.Mask), Enabled: old.Enabled}
	if unit.Enabled == nil {
		unit.Enabled = unlessZero(old.Enable)
	}
	for _, dropin := range old.Dropins {
		unit.Dropins = append(unit.Dropins, types.Dropin{Name: dropin.Name, Contents: unlessZero(dropin.Contents)})
	}
	return unit
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
