package mco

// Behaviour is something that OpenShift does from some release on. Its value is the minor version of that 4.x release.
type Behaviour int

// What differs by release.
const (
	// NamesMismatchedFile means that a failed validation says which file differs.
	NamesMismatchedFile Behaviour = 6
	// ForcefileUpdates means that a forcefile applies the desired config, and does not only skip validation.
	ForcefileUpdates Behaviour = 6
	// SkipsNeedlessReboot means that a node which is pointed back at its current config finishes without a reboot.
	SkipsNeedlessReboot Behaviour = 7
	// NeverRendersBadModes means that no target has a file mode above 0777. 4.10 renders none, but an upgrade can leave it one from 4.9.
	NeverRendersBadModes Behaviour = 11
	// DrainsOnce means that the controller drains a node once for an update. An older daemon drains it again at each try.
	DrainsOnce Behaviour = 11
	// OverridesOSImage means that anybody's config can set osImageURL.
	OverridesOSImage Behaviour = 12
	// RefusesForcefileInConfig means that a config may not write the forcefile.
	RefusesForcefileInConfig Behaviour = 12
	// RefusesPathConflicts means that Ignition does not parse a file at the path of a unit or drop-in with contents.
	RefusesPathConflicts Behaviour = 13
	// ChangesPassword means that the password of the user core can be set on a running node.
	ChangesPassword Behaviour = 13
	// RemovesCoreUser means that the user core can be dropped from a config.
	RemovesCoreUser Behaviour = 14
	// MasterBeatsCustomPool means that a master which also matches a custom pool stays in the master pool.
	MasterBeatsCustomPool Behaviour = 14
	// ForceRebases means that a forced update redoes the rebase to the config's OS image.
	ForceRebases Behaviour = 14
	// ForgetsPendingConfig means that the daemon does not need the config that it last rebooted into.
	ForgetsPendingConfig Behaviour = 14
	// WaitsForGenerators means that a failing KubeletConfig or ContainerRuntimeConfig can stop its pools' renders. Early patches lack it.
	WaitsForGenerators Behaviour = 14
	// Ships64kKernel means that kernelType can be 64k-pages.
	Ships64kKernel Behaviour = 15
	// MergesWorkerConfigsFirst means that a custom pool's own configs override the worker ones, whatever their names.
	MergesWorkerConfigsFirst Behaviour = 15
	// BuildsImages means that a cluster can have MachineOSBuilds, if only as a preview.
	BuildsImages Behaviour = 16
	// PinsImages means the same of PinnedImageSets.
	PinsImages Behaviour = 16
	// WritesOnlyChangedUnits means that an update that is not forced leaves alone the units that it does not change, even disabled ones.
	WritesOnlyChangedUnits Behaviour = 18
	// ShipsImageMode means that image mode is past its preview, in which the daemon and the build controller worked otherwise.
	ShipsImageMode Behaviour = 19
	// ImageModeSkipsReboot means that in image mode an update which keeps the image costs no more than it does elsewhere.
	ImageModeSkipsReboot Behaviour = 20
	// WaivesStorageCheck means that an administrator can let changes to disks, filesystems and RAID arrays be rendered.
	WaivesStorageCheck Behaviour = 20
	// IgnoresMastersBootImage means that the ControlPlaneMachineSet replaces no master for its boot image.
	IgnoresMastersBootImage Behaviour = 21
)

// newestKnownMinor is the last release whose MCO the rules here were checked against.
const newestKnownMinor = 22

// Has reports whether the release is known to have a behaviour. An unknown release neither has nor lacks any.
func (r Release) Has(b Behaviour) bool { return r.Known() && !r.Lacks(b) }

// Lacks reports whether the release is known to be older than a behaviour.
func (r Release) Lacks(b Behaviour) bool { return r.before(int(b)) }

// before reports whether the release is known to be older than 4.minor.
func (r Release) before(minor int) bool { return r.Major == 4 && r.Minor < minor }

// checked reports whether the release is known, and no newer than this program.
func (r Release) checked() bool { return r.before(newestKnownMinor + 1) }

// StrictestRelease refuses the most changes on a running node.
func StrictestRelease() Release { return Release{Major: 4, Minor: int(RefusesForcefileInConfig)} }

// DropsFIPSAfterRealtime reports whether the release stops merging the FIPS flag at the first realtime config.
// The fix reached the 4.10 branch on 2022-07-19. Which patch release first had it is not known, so this errs late.
func (r Release) DropsFIPSAfterRealtime() bool {
	return r.Major == 4 && (r.Minor >= 6 && r.Minor < 10 || r.Minor == 10 && r.Patch < 26)
}

// newestIgnition is empty for a release that is unknown, or newer than this program.
func (r Release) newestIgnition() string {
	switch {
	case r.before(7):
		return "3.1"
	case r.before(13):
		return "3.2"
	case r.before(19):
		return "3.4"
	case r.checked():
		return "3.5"
	}
	return ""
}
