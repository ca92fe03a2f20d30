package diagnosis

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/words"
)

// SubjectConfig is the subject of a preflight finding that is about no pool.
const SubjectConfig v1alpha1.SubjectKind = "MachineConfig"

// Preview is what applying some MachineConfigs would do.
type Preview struct {
	// Findings are the faults that the configs would bring, at most one for a pool. They have no actions.
	Findings []Finding `json:"findings"`
	// Rollouts are the pools that would get a new target.
	Rollouts []Rollout `json:"rollouts"`
	// Unjudged says what could not be judged, because data was absent or redacted.
	Unjudged []string `json:"unjudged,omitempty"`
}

// Preflight says what applying new or changed MachineConfigs would do.
func Preflight(s *cluster.Snapshot, proposed []*cluster.Config) Preview {
	changed := *s
	changed.Configs = map[string]*cluster.Config{}
	maps.Copy(changed.Configs, s.Configs)
	for _, c := range proposed {
		changed.Configs[c.Name] = c
	}
	before, after := newView(s), newView(&changed)
	preview := Preview{Findings: []Finding{}, Rollouts: []Rollout{}}
	for i, p := range after.pools {
		old := before.pools[i]
		if slices.Equal(old.sources, p.sources) {
			continue
		}
		if f := p.faultBroughtBy(proposed, old); f != nil {
			preview.Findings = append(preview.Findings, f.about(v1alpha1.SubjectPool, p.Name, p.Name))
		} else if next := mco.Merge(p.sources, p.release); !sameRender(mco.Merge(old.sources, p.release), next) {
			preview.Rollouts = append(preview.Rollouts, Rollout{Pool: p.Name, Paused: p.Paused, Nodes: append([]string{}, nodeNames(p.nodes)...), To: next})
		}
	}
	for _, c := range proposed {
		if len(after.selecting(c.Labels)) == 0 {
			f := found(v1alpha1.CauseInvalidConfig, "No pool selects %s, so it would do nothing.", c.Name).blame(c.Name).
				advise("Give it the label %s with the role of a pool: the cluster has %s.", mco.RoleLabel, words.List(poolNames(after.pools)))
			preview.Findings = append(preview.Findings, f.about(SubjectConfig, c.Name, ""))
		}
	}
	slices.SortStableFunc(preview.Findings, worstFirst)
	preview.Unjudged = sets.List(after.unjudged)
	return preview
}

// sameRender compares two predictions. Unlike mco.Equivalent it passes over what is hidden in both.
func sameRender(a, b *cluster.Config) bool {
	return a.FIPS == b.FIPS && a.OSImageURL == b.OSImageURL && mco.SameOS(a, b) && slices.Equal(a.Entries, b.Entries)
}

// faultBroughtBy applies the diagnosis's rules to the pool's sources as they would be, against those of old.
func (p *pool) faultBroughtBy(proposed []*cluster.Config, old *pool) *Finding {
	from, to := mco.Merge(old.sources, p.release), mco.Merge(p.sources, p.release)
	if !old.complete() || from.Stripped {
		p.cannotJudge("Pool %s: some of its MachineConfigs, or their files, are missing.", p.Name)
	}
	// Only what is proposed counts as new, so that it is blamed first.
	p.Pool = new(*p.Pool)
	p.Completed = cluster.Render{Name: "now", Sources: configNames(where(old.sources, func(c *cluster.Config) bool { return !slices.ContainsFunc(proposed, named(c.Name)) }))}
	p.Target.Sources, p.absent = configNames(old.sources), nil

	lived := mco.Conflicts(from, p.release)
	conflict := p.conflict(where(mco.Conflicts(to, p.release), func(path string) bool { return !slices.Contains(lived, path) }))
	extensions := where(mco.UnknownExtensions(to, p.release), func(name string) bool { return !slices.Contains(from.Extensions, name) })
	f := p.invalid(mco.Reason{}, "")
	if f == nil || !slices.ContainsFunc(proposed, func(c *cluster.Config) bool { return slices.Contains(f.Culprits, c.Name) }) {
		var refused []mco.Change
		if !sameRender(from, to) {
			refused = mco.Unsupported(from, to, p.release)
		}
		f = first(p.fipsChange(old, to), p.unsupported(refused), conflict, p.badExtensions(extensions))
	}
	if f == nil {
		return nil
	}
	if ours := where(f.Culprits, func(name string) bool { return slices.ContainsFunc(proposed, named(name)) }); len(ours) > 0 {
		f.Culprits = ours
	}
	return &Finding{Finding: v1alpha1.Finding{Cause: f.Cause, Summary: f.Summary, Culprits: f.Culprits, Advice: f.Advice}}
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
		return p.fipsDropped().blame(configNames(where(old.sources, hasFIPS))...)
	}
	return nil
}
