package fault

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// Conflict is the fault of paths that are both a file and a unit or drop-in, or nil if there are none.
func (p *Pool) Conflict(paths []string) *Fault {
	if len(paths) == 0 {
		return nil
	}
	clashing := sets.New(paths...)
	involved := func(c *cluster.Config) bool {
		return slices.ContainsFunc(c.Entries, func(e cluster.Entry) bool {
			return e.Kind <= cluster.KindDropin && clashing.Has(e.Key) && mco.Occupies(e)
		})
	}
	suspects := pick.Prefer(p.Suspects(involved), func(c *cluster.Config) bool {
		return p.CompletedConfig != nil && slices.ContainsFunc(mco.At(c, paths[0]), func(e cluster.Entry) bool { return !p.CompletedConfig.Declares(e) })
	})
	side := func(kinds ...cluster.EntryKind) string {
		sources := pick.Where(p.Blamable(), func(c *cluster.Config) bool {
			return slices.ContainsFunc(mco.At(c, paths[0]), func(e cluster.Entry) bool { return slices.Contains(kinds, e.Kind) && mco.Occupies(e) })
		})
		return cmp.Or(text.List(cluster.ConfigNames(sources)), "one config")
	}
	return found(v1alpha1.CausePathConflict, "%s is a file in %s, and a unit or drop-in in %s. No disk can satisfy both.",
		mco.Sanitize(paths[0], MaxPath), side(cluster.KindFile), side(cluster.KindUnit, cluster.KindDropin)).
		at(paths[0]).blame(p.Culprits(suspects)...).
		advise("Give the unit or drop-in another name, or declare it as a file to override the other.")
}
