package preflight

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

var releaseForm = regexp.MustCompile(`^v?\d{1,3}\.\d{1,3}(\.\d{1,4}(-[\w.-]+)?|-okd)?$`)

// Destination is a release that somebody wants to upgrade to. The zero value is none.
type Destination struct {
	release mco.Release
	// exact is true if it names a patch.
	exact bool
}

// ParseDestination reads X.Y, or a whole version.
func ParseDestination(version string) (Destination, error) {
	release := mco.ParseRelease(version)
	if !releaseForm.MatchString(version) || !release.Known() {
		return Destination{}, fmt.Errorf("%q is no release of OpenShift 4 or later: write one such as 4.20", version)
	}
	return Destination{release: release, exact: strings.Count(version, ".") > 1}, nil
}

// For returns the release in the cluster's own distribution. It refuses a way back.
func (d Destination) For(s *cluster.Snapshot) (mco.Release, error) {
	from, to := mco.ClusterRelease(s), d.release
	if !from.Known() || !to.Known() {
		return to, nil
	}
	if order := compareMinors(to, from); order < 0 || order == 0 && d.exact && to.Patch < from.Patch {
		return mco.Release{}, fmt.Errorf("the cluster is on %s.%d already, and OpenShift cannot go back to an older release", from, from.Patch)
	}
	to.OKD = from.OKD
	return to, nil
}

func compareMinors(a, b mco.Release) int { return cmp.Or(a.Major-b.Major, a.Minor-b.Minor) }

// withinMinor reports whether the upgrade is known to change only the patch.
func (a *assessor) withinMinor() bool { return a.To.Known() && compareMinors(a.To, a.from) == 0 }
