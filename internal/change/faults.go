package change

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// faultsIn returns the faults that the proposal brings to a pool's sources, and that those of old do not have.
func (pr *proposal) faultsIn(p, old *fault.Pool, from, to *cluster.Config) []*fault.Fault {
	if !old.Complete() || from.Stripped {
		pr.cannotJudge("Pool %s: some of its MachineConfigs, or their files, are missing.", p.Name)
	}
	// Only what is proposed counts as new, so that it is blamed first.
	had := cluster.ConfigNames(old.Sources)
	p = p.WithHistory(pick.Where(had, func(name string) bool { return !pr.names.Has(name) }), had)

	extensions := pick.Without(mco.UnknownExtensions(to, p.Release), from.Extensions)
	faults := []*fault.Fault{
		pr.fipsChange(p, old, from, to), p.Unsupported(pr.newlyRefused(p, from, to)), p.Conflict(pr.newConflicts(p, from, to)), p.BadExtensions(extensions),
	}
	// What an invalid config seems to declare is not to be trusted, so this goes first.
	if f := p.Invalid(mco.Reason{}, ""); f != nil && slices.ContainsFunc(f.Culprits, pr.names.Has) {
		faults = slices.Insert(faults, 0, f)
	}
	return pr.withNewCulprits(pick.Where(faults, func(f *fault.Fault) bool { return f != nil }))
}

// withNewCulprits keeps the first fault, and each one that blames a config which no earlier one does.
func (pr *proposal) withNewCulprits(faults []*fault.Fault) []*fault.Fault {
	var kept []*fault.Fault
	blamed := sets.New[string]()
	for _, f := range faults {
		if ours := pick.Where(f.Culprits, pr.names.Has); len(ours) > 0 {
			f.Culprits = ours
		}
		if len(kept) == 0 || !blamed.HasAll(f.Culprits...) {
			kept = append(kept, f)
		}
		blamed.Insert(f.Culprits...)
	}
	return kept
}

// newConflicts leaves out the clashes that are there already, unless a proposed config keeps one that the nodes have never run.
func (pr *proposal) newConflicts(p *fault.Pool, from, to *cluster.Config) []string {
	present, lived := sets.New(mco.Conflicts(from, p.Release)...), sets.New[string]()
	if p.CompletedConfig != nil {
		lived.Insert(mco.Conflicts(p.CompletedConfig, p.Release)...)
	}
	return pick.Where(mco.Conflicts(to, p.Release), func(path string) bool {
		kept := slices.ContainsFunc(mco.At(to, path), func(e cluster.Entry) bool { return pr.declared.Has(e.ID()) })
		return !present.Has(path) || kept && !lived.Has(path)
	})
}

// newlyRefused goes by what the nodes run, so that taking back a refused change passes. It keeps only
// what the proposal has a hand in, since a prediction and a real render can differ in spelling.
func (pr *proposal) newlyRefused(p *fault.Pool, from, to *cluster.Config) []mco.Change {
	running, changed := cmp.Or(p.CompletedConfig, from), sets.New[cluster.EntryID]()
	for _, change := range mco.Changes(from, to) {
		changed.Insert(change.ID())
	}
	return pick.Where(mco.Unsupported(running, to, p.Release), func(refused mco.Change) bool {
		return changed.Has(refused.ID()) || !running.Declares(refused.Entry) && pr.declared.Has(refused.ID())
	})
}

func (pr *proposal) fipsChange(p, old *fault.Pool, from, to *cluster.Config) *fault.Fault {
	runs := old.RunsFIPS()
	atRisk := len(p.RealtimeBeforeFIPS()) > 0
	switch {
	case runs == cluster.Off && to.FIPS:
		return p.FIPSAdded()
	case runs == cluster.Unset && to.FIPS != from.FIPS:
		pr.cannotJudge("Whether pool %s runs FIPS.", p.Name)
	case runs != cluster.On:
	case atRisk && (pr.fipsBugSeen || !to.FIPS):
		return p.FIPSDropped()
	case atRisk && !p.Release.Known():
		pr.cannotJudge("Whether pool %s would lose FIPS to the realtime config: that depends on the release, which is not known.", p.Name)
	case !to.FIPS && old.Complete():
		f := p.FIPSDropped()
		f.Culprits = cluster.ConfigNames(pick.Where(old.Sources, fault.HasFIPS))
		return f
	}
	return nil
}

// showsFIPSBug reports whether the pool's target has lost FIPS to a realtime config, which proves the bug on any release.
func showsFIPSBug(p *fault.Pool) bool {
	return p.TargetConfig != nil && !p.TargetConfig.FIPS && len(p.RealtimeBeforeFIPS()) > 0
}

// unselected is the fault of a config that no pool would merge, or nil if one would.
func unselected(c *cluster.Config, pools []*fault.Pool) *fault.Fault {
	if slices.ContainsFunc(pools, func(p *fault.Pool) bool { return mco.Selects(p.Pool, c.Labels) }) {
		return nil
	}
	names := pick.Names(pools, func(p *fault.Pool) string { return p.Name })
	return &fault.Fault{
		Cause: v1alpha1.CauseInvalidConfig, Summary: fmt.Sprintf("No pool selects %s, so it would do nothing.", c.Name), Culprits: []string{c.Name},
		Advice: fmt.Sprintf("Give it the label %s with the role of a pool: the cluster has %s.", mco.RoleLabel, text.List(names)),
	}
}
