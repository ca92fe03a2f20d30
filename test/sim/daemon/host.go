package daemon

import (
	"cmp"

	"mcremediation.io/operator/test/sim/disk"
	"mcremediation.io/operator/test/sim/release"
	"mcremediation.io/operator/test/sim/render"
)

// Host is what outlasts a daemon's process.
type Host struct {
	Release release.Release
	Rules   *render.Rules
	Disk    *disk.Disk
	FIPS    bool
	// Image is the booted OS image, and StagedImage the one that the next boot takes up, if any.
	Image, StagedImage string
	// UnpullableImage is an OS image that the registry does not have.
	UnpullableImage string
	Hold            Hold
	// DrainTimesOut ends the daemon's wait for a drain, once.
	DrainTimesOut bool

	// pending is the config that an old daemon has written, until it is Done on it.
	pending string
}

// Hold makes rpm-ostree slow in the next sync that has work to do. That sync has read its Node, and can still
// take a forcefile: a booting daemon has yet to look for one, and any other has just decided to validate its files.
type Hold int

// The holds. One that is changed to NoHold lets the sync go on.
const (
	NoHold Hold = iota
	UntilReleased
	UntilForcefile
)

// Boot starts the host on its staged image, if it has one.
func (h *Host) Boot(bootID string) error {
	h.Image, h.StagedImage = cmp.Or(h.StagedImage, h.Image), ""
	return h.Disk.Boot(bootID, h.FIPS, nil)
}

// obeyHold spends the hold even if the daemon is killed in it.
func (d *Daemon) obeyHold() {
	d.held = d.host.Hold != NoHold
	defer func() { d.held, d.host.Hold = false, NoHold }()
	d.await(func() (bool, error) {
		return d.host.Hold == NoHold || d.host.Hold == UntilForcefile && d.forcefileExists(), nil
	})
}
