package mco

import "regexp"

var (
	hostObstacle = anyOf(`operation not permitted`, `device or resource busy`)
	// writable matches where a host takes files. Its root directory is immutable, so that any host refuses a new directory there.
	writable = regexp.MustCompile(`^/(etc|var|home|root|opt|srv|mnt|usr/local)/`)

	lacksUnitOrUser = anyOf(`unit (file )?\S+ does not exist`, `failed to retrieve (file ownership|userid|groupid)`)

	serviceAction = regexp.MustCompile(`could not apply update: (?:restarting|reloading) (\S+)`)
	noSuchAction  = anyOf(`unit \S+ (not found|not loaded|is masked)`, `job type \S+ is not applicable`, `is not active, cannot reload`, `invalid unit name`,
		`may be requested by dependency only`, `missing the instance name`)
)

// HostRefused reports whether an error is about what stands at a path on one host, such as an immutable file or a mount.
func HostRefused(reason, path string) bool {
	return writable.MatchString(path) && hostObstacle.MatchString(reason)
}

// NeedsWhatHostLacks reports whether an error is about a unit or user that the config counts on, and does not bring.
// That is the config's fault even where some hosts happen to have it, since a new machine would not.
func NeedsWhatHostLacks(reason string) bool { return lacksUnitOrUser.MatchString(reason) }

// PolicyIsWrong reports whether an error is from an action of a NodeDisruptionPolicy that systemd cannot even begin.
// A service that begins and then fails may well be failing on the new config, and the MCO itself only ever names CRI-O.
func PolicyIsWrong(reason string) bool {
	service := serviceAction.FindStringSubmatch(reason)
	return service != nil && service[1] != "crio" && service[1] != "crio.service" && noSuchAction.MatchString(reason)
}
