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
func (pr *proposal) faultsIn(p, old *fault.Pool) []*fault.Fault {
	from, to := mco.Merge(old.Sources, p.Release), mco.Merge(p.Sources, p.Release)
	if !old.Complete() || from.Stripped {
		pr.cannotJudge("Pool %s: some of its MachineConfigs, or their files, are missing.", p.Name)
	}
	// Only what is proposed counts as new, so that it is blamed first.
	p.Pool = new(*p.Pool)
	p.Completed = cluster.Render{Name: "now", Sources: cluster.ConfigNames(pick.Where(old.Sources, func(c *cluster.Config) bool { return !pr.has(c.Name) }))}
	p.Target.Sources, p.Absent = cluster.ConfigNames(old.Sources), nil

	extensions := pick.Where(mco.UnknownExtensions(to, p.Release), func(name string) bool { return !slices.Contains(from.Extensions, name) })
	faults := []*fault.Fault{
		pr.fipsChange(p, old, to), p.Unsupported(pr.newlyRefused(p, from, to)), p.Conflict(pr.newConflicts(p, from, to)), p.BadExtensions(extensions),
	}
	// What an invalid config seems to declare is not to be trusted, so this goes first.
	if f := p.Invalid(mco.Reason{}, ""); f != nil && slices.ContainsFunc(f.Culprits, pr.has) {
		faults = slices.Insert(faults, 0, f)
	}
	return pr.withNewCulprits(pick.Where(faults, func(f *fault.Fault) bool { return f != nil }))
}

// withNewCulprits keeps the first fault, and each one that blames a config which no earlier one does.
func (pr *proposal) withNewCulprits(faults []*fault.Fault) []*fault.Fault {
	var kept []*fault.Fault
	blamed := sets.New[string]()
	for _, f := range faults {
		if ours := pick.Where(f.Culprits, pr.has); len(ours) > 0 {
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
	return pick.Where(mco.Conflicts(to, p.Release), func(path string) bool {
		kept := slices.ContainsFunc(pr.configs, func(c *cluster.Config) bool { return len(mco.At(c, path)) > 0 })
		lived := p.CompletedConfig != nil && slices.Contains(mco.Conflicts(p.CompletedConfig, p.Release), path)
		return !slices.Contains(mco.Conflicts(from, p.Release), path) || kept && !lived
	})
}

// newlyRefused goes by what the nodes run, so that taking back a refused change passes. It keeps only
// what the proposal has a hand in, since a prediction and a real render can differ in spelling.
func (pr *proposal) newlyRefused(p *fault.Pool, from, to *cluster.Config) []mco.Change {
	running, changes := cmp.Or(p.CompletedConfig, from), mco.Changes(from, to)
	return pick.Where(mco.Unsupported(running, to, p.Release), func(refused mco.Change) bool {
		changed := slices.ContainsFunc(changes, func(c mco.Change) bool { return cluster.CompareEntries(c.Entry, refused.Entry) == 0 })
		return changed || !running.Declares(refused.Entry) && slices.ContainsFunc(pr.configs, func(c *cluster.Config) bool { return c.Declares(refused.Entry) })
	})
}

func (pr *proposal) fipsChange(p, old *fault.Pool, to *cluster.Config) *fault.Fault {
	runs := old.RunsFIPS()
	bugSeen := slices.ContainsFunc(pr.before, func(other *fault.Pool) bool {
		return other.TargetConfig != nil && !other.TargetConfig.FIPS && len(other.RealtimeBeforeFIPS()) > 0
	})
	atRisk := len(p.RealtimeBeforeFIPS()) > 0
	switch {
	case runs == cluster.Off && to.FIPS:
		return p.FIPSAdded()
	case runs == cluster.Unset && to.FIPS != mco.Merge(old.Sources, p.Release).FIPS:
		pr.cannotJudge("Whether pool %s runs FIPS.", p.Name)
	case runs != cluster.On:
	case atRisk && (bugSeen || !to.FIPS):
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

// has reports whether a config of that name is proposed.
func (pr *proposal) has(name string) bool {
	return slices.ContainsFunc(pr.configs, func(c *cluster.Config) bool { return c.Name == name })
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
