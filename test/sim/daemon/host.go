package daemon

import (
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/test/sim/disk"
	"mcremediation.io/operator/test/sim/ostree"
	"mcremediation.io/operator/test/sim/release"
	"mcremediation.io/operator/test/sim/render"
)

// Host is what outlasts a daemon's process.
type Host struct {
	Release release.Release
	Rules   *render.Rules
	Disk    *disk.Disk
	FIPS    bool
	OS      *ostree.OS
	Hold    Hold
	// DrainTimesOut ends the daemon's wait for a drain, once.
	DrainTimesOut bool

	// pending is the config that an old daemon has written, until it is Done on it.
	pending string
	logged  []string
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

// InstallOS gives the host's disk the deployment that a config asks for. An image that was built for that has its packages.
func (h *Host) InstallOS(config *mcfgv1.MachineConfig, builtImage string) (err error) {
	s := setup{config, builtImage}
	first := ostree.Deployment{Image: s.osImage(), KernelArguments: splitArguments(s.Spec.KernelArguments), Packages: PackagesOf(s.Spec.Extensions)}
	if builtImage != "" {
		first.Packages = nil
		if err := h.Disk.StoreCurrentImage(builtImage); err != nil {
			return err
		}
	} else if kind := kernelType(s); kind != defaultKernel {
		first.Packages, first.Removals = append(first.Packages, kernelPackages(h.Release, kind)...), kernelPackages(h.Release, defaultKernel)
	}
	h.OS, err = ostree.Install(h.Disk, h.Release.Legacy(), first)
	return err
}

// Boot starts the host. Its OS must have finalized or lost what was staged.
func (h *Host) Boot(bootID string) error { return h.Disk.Boot(bootID, h.FIPS, h.OS.CommandLine()) }

// Log returns the last entries that the host's daemons have logged about failures, each after its severity's letter.
func (h *Host) Log() []string { return slices.Clone(h.logged) }

func (h *Host) log(severity, format string, args ...any) {
	const kept = 100
	h.logged = append(h.logged[max(len(h.logged)-kept+1, 0):], severity+" "+fmt.Sprintf(format, args...))
}

// obeyHold spends the hold even if the daemon is killed in it.
func (d *Daemon) obeyHold() {
	d.held = d.host.Hold != NoHold
	defer func() { d.held, d.host.Hold = false, NoHold }()
	d.await(func() (bool, error) {
		return d.host.Hold == NoHold || d.host.Hold == UntilForcefile && d.forcefileExists(), nil
	})
}
