package diagnosis

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// SubjectConfig is the subject of a preflight finding that is about no pool.
const SubjectConfig v1alpha1.SubjectKind = "MachineConfig"

// Preview is what applying some MachineConfigs would do.
type Preview struct {
	// Findings are the faults that the configs would bring. They have no actions.
	Findings []Finding `json:"findings"`
	// Rollouts are the pools that would get a new target.
	Rollouts []Rollout `json:"rollouts"`
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`
}

// Preflight says what applying new or changed MachineConfigs would do, together with the pools that come with them.
func Preflight(s *cluster.Snapshot, proposed []*cluster.Config, pools []*cluster.Pool) Preview {
	before, after := newView(s), newView(withProposal(s, proposed, pools))
	preview := Preview{Findings: []Finding{}, Rollouts: []Rollout{}}
	for _, p := range after.pools {
		if old := before.predecessor(p.Name); !slices.Equal(old.sources, p.sources) {
			preview.add(p, old, proposed)
		}
	}
	for _, c := range proposed {
		if len(after.selecting(c.Labels)) == 0 {
			f := found(v1alpha1.CauseInvalidConfig, "No pool selects %s, so it would do nothing.", c.Name).blame(c.Name).
				advise("Give it the label %s with the role of a pool: the cluster has %s.", mco.RoleLabel, text.List(poolNames(after.pools)))
			preview.Findings = append(preview.Findings, f.about(SubjectConfig, c.Name, ""))
		}
	}
	slices.SortStableFunc(preview.Findings, worstFirst)
	preview.Unjudged = sets.List(after.unjudged)
	return preview
}

// withProposal starts a new custom pool from the worker pool's state, since its nodes come from there.
// It passes over a pool that exists: that manifest is often a mere patch.
func withProposal(s *cluster.Snapshot, proposed []*cluster.Config, pools []*cluster.Pool) *cluster.Snapshot {
	changed := *s
	changed.Configs, changed.Pools = map[string]*cluster.Config{}, maps.Clone(s.Pools)
	maps.Copy(changed.Configs, s.Configs)
	for _, c := range proposed {
		changed.Configs[c.Name] = c
	}
	for _, p := range pools {
		custom := s.Pools[p.Name] == nil && p.Name != mco.MasterPool && p.Name != mco.ArbiterPool
		used := slices.ContainsFunc(proposed, func(c *cluster.Config) bool { return mco.Selects(p, c.Labels) })
		if worker := s.Pools[mco.WorkerPool]; worker != nil && custom && used {
			added := *p
			added.Target, added.Completed = worker.Target, worker.Completed
			changed.Pools[p.Name] = &added
		}
	}
	return &changed
}

// predecessor returns the pool of a name or, for one that is new, the worker pool.
func (v *view) predecessor(name string) *pool {
	if v.Pools[name] == nil {
		name = mco.WorkerPool
	}
	return v.pools[slices.IndexFunc(v.pools, func(p *pool) bool { return p.Name == name })]
}

func (preview *Preview) add(p, old *pool, proposed []*cluster.Config) {
	faults := p.faultsBroughtBy(proposed, old)
	for _, f := range faults {
		preview.Findings = append(preview.Findings, f.about(v1alpha1.SubjectPool, p.Name, p.Name))
	}
	if next := mco.Merge(p.sources, p.release); len(faults) == 0 && !sameRender(mco.Merge(old.sources, p.release), next) {
		preview.Rollouts = append(preview.Rollouts, Rollout{
			Pool: p.Name, Paused: p.Paused, RenderDegraded: mco.RenderDegraded(p.Pool), Nodes: append([]string{}, cluster.NodeNames(p.nodes)...), To: next,
		})
	}
}

// sameRender compares two predictions. Unlike mco.Equivalent it passes over what is hidden in both.
func sameRender(a, b *cluster.Config) bool {
	return a.FIPS == b.FIPS && a.OSImageURL == b.OSImageURL && mco.SameOS(a, b) && slices.Equal(a.Entries, b.Entries)
}

// faultsBroughtBy applies the diagnosis's rules to the pool's sources as they would be, against those of old.
func (p *pool) faultsBroughtBy(proposed []*cluster.Config, old *pool) []*Finding {
	from, to := mco.Merge(old.sources, p.release), mco.Merge(p.sources, p.release)
	if !old.complete() || from.Stripped {
		p.cannotJudge("Pool %s: some of its MachineConfigs, or their files, are missing.", p.Name)
	}
	// Only what is proposed counts as new, so that it is blamed first.
	p.Pool = new(*p.Pool)
	p.Completed = cluster.Render{Name: "now", Sources: cluster.ConfigNames(pick.Where(old.sources, func(c *cluster.Config) bool { return !slices.ContainsFunc(proposed, named(c.Name)) }))}
	p.Target.Sources, p.absent = cluster.ConfigNames(old.sources), nil

	extensions := pick.Where(mco.UnknownExtensions(to, p.release), func(name string) bool { return !slices.Contains(from.Extensions, name) })
	faults := []*Finding{p.fipsChange(old, to), p.unsupported(p.newlyRefused(proposed, from, to)), p.conflict(p.newConflicts(proposed, from, to)), p.badExtensions(extensions)}
	// What an invalid config seems to declare is not to be trusted, so this goes first.
	if f := p.invalid(mco.Reason{}, ""); f != nil && len(among(proposed, f.Culprits)) > 0 {
		faults = slices.Insert(faults, 0, f)
	}
	return withNewCulprits(pick.Where(faults, func(f *Finding) bool { return f != nil }), proposed)
}

// withNewCulprits keeps the first fault, and each one that blames a config which no earlier one does.
func withNewCulprits(faults []*Finding, proposed []*cluster.Config) []*Finding {
	var kept []*Finding
	blamed := sets.New[string]()
	for _, f := range faults {
		if ours := among(proposed, f.Culprits); len(ours) > 0 {
			f.Culprits = ours
		}
		if len(kept) == 0 || !blamed.HasAll(f.Culprits...) {
			kept = append(kept, &Finding{Finding: v1alpha1.Finding{Cause: f.Cause, Summary: f.Summary, Culprits: f.Culprits, Advice: f.Advice}})
		}
		blamed.Insert(f.Culprits...)
	}
	return kept
}

func among(configs []*cluster.Config, names []string) []string {
	return pick.Where(names, func(name string) bool { return slices.ContainsFunc(configs, named(name)) })
}

// newConflicts leaves out the clashes that are there already, unless a proposed config keeps one that the nodes have never run.
func (p *pool) newConflicts(proposed []*cluster.Config, from, to *cluster.Config) []string {
	return pick.Where(mco.Conflicts(to, p.release), func(path string) bool {
		kept := slices.ContainsFunc(proposed, func(c *cluster.Config) bool { return len(mco.At(c, path)) > 0 })
		lived := p.completed != nil && slices.Contains(mco.Conflicts(p.completed, p.release), path)
		return !slices.Contains(mco.Conflicts(from, p.release), path) || kept && !lived
	})
}

// newlyRefused goes by what the nodes run, so that taking back a refused change passes. It keeps only
// what the proposal has a hand in, since a prediction and a real render can differ in spelling.
func (p *pool) newlyRefused(proposed []*cluster.Config, from, to *cluster.Config) []mco.Change {
	running, changes := cmp.Or(p.completed, from), mco.Changes(from, to)
	return pick.Where(mco.Unsupported(running, to, p.release), func(refused mco.Change) bool {
		changed := slices.ContainsFunc(changes, func(c mco.Change) bool { return cluster.CompareEntries(c.Entry, refused.Entry) == 0 })
		return changed || !running.Declares(refused.Entry) && slices.ContainsFunc(proposed, func(c *cluster.Config) bool { return c.Declares(refused.Entry) })
	})
}

func named(name string) func(*cluster.Config) bool {
	return func(c *cluster.Config) bool { return c.Name == name }
}

func (p *pool) fipsChange(old *pool, to *cluster.Config) *Finding {
	runs := old.runsFIPS()
	bugSeen := slices.ContainsFunc(old.pools, func(other *pool) bool {
		return other.target != nil && !other.target.FIPS && len(other.realtimeBeforeFIPS()) > 0
	})
	atRisk := len(p.realtimeBeforeFIPS()) > 0
	switch {
	case runs == cluster.Off && to.FIPS:
		return p.fipsAdded()
	case runs == cluster.Unset && to.FIPS != mco.Merge(old.sources, p.release).FIPS:
		p.cannotJudge("Whether pool %s runs FIPS.", p.Name)
	case runs != cluster.On:
	case atRisk && (bugSeen || !to.FIPS):
		return p.fipsDropped()
	case atRisk && !p.release.Known():
		p.cannotJudge("Whether pool %s would lose FIPS to the realtime config: that depends on the release, which is not known.", p.Name)
	case !to.FIPS && old.complete():
		return p.fipsDropped().blame(cluster.ConfigNames(pick.Where(old.sources, hasFIPS))...)
	}
	return nil
}
