package mco

// Behaviour is something that OpenShift does from some release on. Its value is the minor version of that 4.x release.
// 5.0 follows 4.22, and counts as 23.
type Behaviour int

// What differs by release.
const (
	// NamesMismatchedFile means that a failed validation says which file differs.
	NamesMismatchedFile Behaviour = 6
	// ForcefileUpdates means that a forcefile applies the desired config, and does not only skip validation.
	ForcefileUpdates Behaviour = 6
	// SkipsNeedlessReboot means that a node which is pointed back at its current config finishes without a reboot.
	SkipsNeedlessReboot Behaviour = 7
	// ComparesRegistries means that a change to registries.conf which only adds mirrors by digest needs no drain.
	ComparesRegistries Behaviour = 8
	// NeverRendersBadModes means that no target has a file mode above 0777. 4.10 renders none, but an upgrade can leave it one from 4.9.
	NeverRendersBadModes Behaviour = 11
	// AllowsRequestTimeout means that a KubeletConfig may set runtimeRequestTimeout.
	AllowsRequestTimeout Behaviour = 11
	// DrainsOnce means that the controller drains a node once for an update. An older daemon drains it again at each try.
	DrainsOnce Behaviour = 11
	// OverridesOSImage means that anybody's config can set osImageURL.
	OverridesOSImage Behaviour = 12
	// ChoosesRuntime means that a ContainerRuntimeConfig has defaultRuntime.
	ChoosesRuntime Behaviour = 12
	// OverwritesByDefault means that a render has overwrite: true for each file that does not say.
	OverwritesByDefault Behaviour = 12
	// RefusesForcefileInConfig means that a config may not write the forcefile.
	RefusesForcefileInConfig Behaviour = 12
	// RefusesPathConflicts means that Ignition does not parse a file at the path of a unit or drop-in with contents.
	RefusesPathConflicts Behaviour = 13
	// PullsPerMirror means that the daemon goes by the pull-from-mirror of each mirror in registries.conf.
	PullsPerMirror Behaviour = 13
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
	// RefusesAtRender means that the MCO does not render a change that no running node could take.
	RefusesAtRender Behaviour = 16
	// OKDRunsCentOS means that OKD has moved from Fedora CoreOS, and has the extensions that OpenShift has.
	OKDRunsCentOS Behaviour = 16
	// HasDisruptionPolicy means that the cluster's NodeDisruptionPolicy says which changes need no reboot.
	HasDisruptionPolicy Behaviour = 17
	// WritesOnlyChangedUnits means that an update that is not forced leaves alone the units that it does not change, even disabled ones.
	WritesOnlyChangedUnits Behaviour = 18
	// ShipsImageMode means that image mode is past its preview, in which the daemon and the build controller worked otherwise.
	ShipsImageMode Behaviour = 19
	// ImageModeSkipsReboot means that in image mode an update which keeps the image costs no more than it does elsewhere.
	ImageModeSkipsReboot Behaviour = 20
	// WaivesStorageCheck means that an administrator can let changes to disks, filesystems and RAID arrays be rendered.
	WaivesStorageCheck Behaviour = 20
	// MergesCompression means that a config which overrides a file does not inherit its compression.
	MergesCompression Behaviour = 20
	// IgnoresMastersBootImage means that the ControlPlaneMachineSet replaces no master for its boot image.
	IgnoresMastersBootImage Behaviour = 21
	// ManagesSwap means that a KubeletConfig may not set how the kubelet treats swap.
	ManagesSwap Behaviour = 21
	// ChecksKubeletCgroups means that a KubeletConfig's two cgroups for the system must agree, and that its logLevel may be 0.
	ChecksKubeletCgroups Behaviour = 22
	// MayLackRunc means that a pool can be on RHEL 10, where the MCO refuses runc.
	MayLackRunc Behaviour = 23
)

// The number of 5.0, and that of the last release whose MCO the rules here were checked against.
const (
	numberOfFive = 23
	newestNumber = 23
)

// NewestRelease is the last one that this program knows.
func NewestRelease() Release { return Release{Major: 5, Minor: newestNumber - numberOfFive} }

// Has reports whether the release is known to have a behaviour. An unknown release neither has nor lacks any.
func (r Release) Has(b Behaviour) bool { return r.Known() && !r.Lacks(b) }

// Lacks reports whether the release is known to be older than a behaviour.
func (r Release) Lacks(b Behaviour) bool { return r.before(int(b)) }

// before reports whether the release is known to be older than the one of that number.
func (r Release) before(number int) bool { return r.Known() && r.number() < number }

// number counts releases as Behaviour does.
func (r Release) number() int {
	const beyondAny = 1000
	switch r.Major {
	case 4:
		return r.Minor
	case 5:
		return numberOfFive + min(r.Minor, beyondAny)
	}
	return beyondAny
}

// Checked reports whether the release is known, and no newer than this program.
func (r Release) Checked() bool { return r.before(newestNumber + 1) }

// StrictestRelease refuses the most changes on a running node.
func StrictestRelease() Release { return Release{Major: 4, Minor: int(RefusesForcefileInConfig)} }

// DropsFIPSAfterRealtime reports whether the release stops merging the FIPS flag at the first realtime config.
// The fix reached the 4.10 branch on 2022-07-19. Which patch release first had it is not known, so this errs late.
func (r Release) DropsFIPSAfterRealtime() bool {
	return r.Major == 4 && (r.Minor >= 6 && r.Minor < 10 || r.Minor == 10 && r.Patch < 26)
}
