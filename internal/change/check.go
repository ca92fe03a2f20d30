// Package change says what applying MachineConfigs would do to a cluster: the faults that they would bring,
// and the pools that would roll. It is pure.
package change

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
)

// proposal is some new or changed configs, and the pools as they are without them.
type proposal struct {
	// names are those of the configs, and declared is what they declare.
	names       sets.Set[string]
	declared    sets.Set[cluster.EntryID]
	before      []*fault.Pool
	fipsBugSeen bool
	unjudged    sets.Set[string]
}

// Check says what applying new or changed MachineConfigs would do, together with the pools that come with them.
func Check(s *cluster.Snapshot, changes Proposal) Preview {
	configs, pools := changes.Configs, changes.Pools
	before := fault.Pools(s, mco.Assign(s))
	proposed := &proposal{
		names: sets.New(cluster.ConfigNames(configs)...), declared: fault.Declared(configs),
		before: before, fipsBugSeen: slices.ContainsFunc(before, showsFIPSBug), unjudged: sets.New[string](),
	}
	changed := withProposal(s, configs, pools)
	after := fault.Pools(changed, mco.Assign(changed))
	preview := Preview{}
	for _, p := range after {
		if old := proposed.predecessor(p.Name); !slices.Equal(old.Sources, p.Sources) {
			from, to := mco.Merge(old.Sources, p.Release), mco.Merge(p.Sources, p.Release)
			preview.add(p, from, to, proposed.faultsIn(p, old, from, to))
		}
	}
	for _, c := range configs {
		if f := unselected(c, after); f != nil {
			preview.Findings = append(preview.Findings, Finding{Finding: f.Finding(v1alpha1.Subject{Kind: fault.SubjectConfig, Name: c.Name}, ""), Objects: []Ref{{KindConfig, c.Name}}})
		}
	}
	slices.SortStableFunc(preview.Findings, func(a, b Finding) int { return fault.WorstFirst(a.Finding, b.Finding) })
	for _, text := range sets.List(proposed.unjudged) {
		preview.Unjudged = append(preview.Unjudged, Remark{Text: text, Objects: configRefs(sets.List(proposed.names))})
	}
	return preview
}

// withProposal starts a new custom pool from the worker pool's state, since its nodes come from there.
// It passes over a pool that exists: that manifest is often a mere patch.
func withProposal(s *cluster.Snapshot, proposed []*cluster.Config, pools []PoolEdit) *cluster.Snapshot {
	changed := *s
	changed.Configs, changed.Pools = map[string]*cluster.Config{}, maps.Clone(s.Pools)
	maps.Copy(changed.Configs, s.Configs)
	for _, c := range proposed {
		changed.Configs[c.Name] = c
	}
	for _, p := range pools {
		custom := s.Pools[p.Name] == nil && p.Name != mco.MasterPool && p.Name != mco.ArbiterPool
		used := slices.ContainsFunc(proposed, func(c *cluster.Config) bool { return mco.Selects(p.Pool, c.Labels) })
		if worker := s.Pools[mco.WorkerPool]; worker != nil && custom && used {
			added := *p.Pool
			added.Target, added.Completed = worker.Target, worker.Completed
			changed.Pools[p.Name] = &added
		}
	}
	return &changed
}

// predecessor returns the pool of a name or, for one that is new, the worker pool.
func (pr *proposal) predecessor(name string) *fault.Pool {
	index := func(name string) int {
		return slices.IndexFunc(pr.before, func(p *fault.Pool) bool { return p.Name == name })
	}
	if i := index(name); i >= 0 {
		return pr.before[i]
	}
	return pr.before[index(mco.WorkerPool)]
}

func (pr *proposal) cannotJudge(what string, args ...any) {
	pr.unjudged.Insert(fmt.Sprintf(what, args...))
}

func (preview *Preview) add(p *fault.Pool, from, to *cluster.Config, faults []*fault.Fault) {
	for _, f := range faults {
		preview.Findings = append(preview.Findings, Finding{Finding: f.Finding(v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: p.Name}, p.Name), Objects: configRefs(f.Culprits)})
	}
	if len(faults) == 0 && !sameRender(from, to) {
		preview.Rollouts = append(preview.Rollouts, Rollout{
			Pool: p.Name, Paused: p.Paused, RenderDegraded: mco.RenderDegraded(p.Pool), Nodes: append([]string{}, cluster.NodeNames(p.Members)...),
		})
	}
}

// sameRender compares two predictions. Unlike mco.Equivalent it passes over what is hidden in both.
func sameRender(a, b *cluster.Config) bool {
	return a.FIPS == b.FIPS && a.OSImageURL == b.OSImageURL && mco.SameOS(a, b) && slices.Equal(a.Entries, b.Entries)
}

func configRefs(names []string) (refs []Ref) {
	for _, name := range names {
		refs = append(refs, Ref{KindConfig, name})
	}
	return refs
}
