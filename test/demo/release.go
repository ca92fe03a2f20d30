package main

import (
	"errors"

	"mcremediation.io/operator/test/sim"
)

// release is the version of OpenShift whose MCO is simulated. It is a flag.Value.
type release string

const (
	oldRelease     = "4.10"
	newRelease     = "4.20"
	releaseChoices = newRelease + " or " + oldRelease
)

var profiles = map[release]sim.Profile{oldRelease: sim.OpenShift410, newRelease: sim.OpenShift420}

func (r *release) String() string { return string(*r) }

func (r *release) Set(value string) error {
	if _, known := profiles[release(value)]; !known {
		return errors.New("the release must be " + releaseChoices)
	}
	*r = release(value)
	return nil
}
