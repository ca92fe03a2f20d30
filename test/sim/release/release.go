// Package release names the versions of the machine-config daemon that are simulated.
package release

// Release is a version of the daemon.
type Release string

// The releases. All but 4.10 are held to recordings of the real daemon.
const (
	// V410 is V411, but it drains its node itself.
	V410 Release = "4.10"
	// V411 is the prerelease of June 2022, which still has the FIPS merge bug.
	V411 Release = "4.11"
	// V419 is V420, but it fails on a unit that does not exist.
	V419 Release = "4.19"
	V420 Release = "4.20"
)

// Legacy reports whether the daemon is of the older kind, which rewrites every unit in every update,
// notes a pending config in the journal, and is Done before its node is uncordoned.
func (r Release) Legacy() bool { return r == V410 || r == V411 }
