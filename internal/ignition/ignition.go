// Package ignition reads the Ignition section of a MachineConfig, of any spec version, for the digest and for the
// node agent. It does without Ignition's own parser, which is stricter than the older daemons are, and whose
// reports quote the config. No error of this package quotes a file's contents.
package ignition

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	ign3 "github.com/coreos/ignition/v2/config/v3_5/types"
)

var (
	spec2Version = regexp.MustCompile(`^2\.[0-2]\.0$`)
	// Versions newer than this program are read as the newest that it knows: spec 3 only ever adds fields.
	spec3Version = regexp.MustCompile(`^3\.\d+\.0$`)
)

// Section is an Ignition section as the daemon checks a disk against it, in the types of spec 3.
type Section struct {
	ign3.Config
	// Spec2 is true if it was written in spec 2, which may list a unit more than once.
	Spec2 bool

	// unconvertible is what the MCO refuses when it converts spec 2 to spec 3.
	unconvertible error
}

// Present reports whether a MachineConfig's spec.config holds anything.
func Present(raw []byte) bool {
	raw = bytes.TrimSpace(raw)
	return len(raw) > 0 && string(raw) != "null"
}

// Read returns as much of a section as can be read, even with an error. It decodes no file's contents,
// and leaves it to the caller to judge the version.
func Read(raw []byte) (Section, error) {
	var section Section
	err := withoutValue(json.Unmarshal(raw, &section.Config))
	if spec2Version.MatchString(section.Ignition.Version) {
		return readSpec2(raw)
	}
	return section, err
}

// Convert reads a section as the MCO does before it merges it: as spec 3, and only in a version that it supports.
// Like Read, it returns what it could read even with an error.
func Convert(raw []byte) (ign3.Config, error) {
	section, err := Read(raw)
	switch version := section.Ignition.Version; {
	case section.Spec2:
		section.Systemd.Units = mergeUnits(section.Systemd.Units)
		return section.Config, cmp.Or(err, section.unconvertible)
	case spec3Version.MatchString(version), version == "" && err != nil:
		return section.Config, err
	case version == "":
		return section.Config, errors.New("ignition.version is missing")
	default:
		return section.Config, fmt.Errorf("the MCO does not support Ignition version %.20s", version)
	}
}

// withoutValue rewords a JSON error, which may quote its input.
func withoutValue(err error) error {
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && typeErr.Field != "" {
		return fmt.Errorf("%s has a value of the wrong type", typeErr.Field)
	}
	if err != nil {
		return errors.New("spec.config is not an Ignition object")
	}
	return nil
}
