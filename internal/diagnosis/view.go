package diagnosis

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// view is a snapshot together with what is worked out from it only once.
type view struct {
	*cluster.Snapshot
	release    mco.Release
	singleNode bool
	members    mco.Membership
	pools      []*pool
	reasons    map[string]mco.Reason
	unjudged   sets.Set[string]
}

// pool is a pool with its nodes and configs.
type pool struct {
	*cluster.Pool
	*view
	nodes []*cluster.Node
	// sources are the configs that the pool selects now, by name. The target may be from before a change to them.
	sources []*cluster.Config
	// target and completed are nil if the snapshot lacks them.
	target, completed *cluster.Config
	// absent are the target's sources that the snapshot lacks: deleted, or left out of a dump.
	absent []string
}

func newView(s *cluster.Snapshot) *view {
	v := &view{
		Snapshot: s, release: mco.ClusterRelease(s), singleNode: mco.SingleNode(s), members: mco.Assign(s),
		reasons: map[string]mco.Reason{}, unjudged: sets.New[string](),
	}
	sources := slices.DeleteFunc(s.SortedConfigs(), func(c *cluster.Config) bool { return c.Rendered })
	for _, p := range s.SortedPools() {
		v.pools = append(v.pools, &pool{
			Pool: p, view: v, nodes: v.members.Nodes(p.Name),
			sources: pick.Where(sources, func(c *cluster.Config) bool { return mco.Selects(p, c.Labels) }),
			target:  s.Configs[p.Target.Name], completed: s.Configs[p.Completed.Name],
			absent: pick.Where(p.Target.Sources, func(name string) bool { return s.Configs[name] == nil }),
		})
	}
	return v
}

// reason parses an error. Nodes that fail together say the same thing.
func (v *view) reason(text string) mco.Reason {
	r, known := v.reasons[text]
	if !known {
		r = mco.ParseReason(text)
		v.reasons[text] = r
	}
	return r
}

func (v *view) cannotJudge(what string, args ...any) { v.unjudged.Insert(fmt.Sprintf(what, args...)) }

// selecting returns the pools that merge a config with these labels.
func (v *view) selecting(configLabels labels.Set) []*pool {
	return pick.Where(v.pools, func(p *pool) bool { return mco.Selects(p.Pool, configLabels) })
}

// complete reports whether a config that the snapshot lacks can be taken not to exist.
func (p *pool) complete() bool { return p.Live || p.target != nil && len(p.absent) == 0 }

// readable reports whether the snapshot tells which files a config has.
func readable(c *cluster.Config) bool { return c != nil && !c.Stripped }

// isNew reports whether a source has joined the pool since its last complete rollout.
func (p *pool) isNew(c *cluster.Config) bool {
	return p.Completed.Name != "" && !slices.Contains(p.Completed.Sources, c.Name)
}

// departed returns the names of the sources that the pool has had, and selects no more.
func (p *pool) departed() []string {
	return sets.List(sets.New(p.Completed.Sources...).Insert(p.Target.Sources...).Delete(cluster.ConfigNames(p.sources)...))
}

// doneOnTarget reports whether any node has shown that the target can be applied.
func (p *pool) doneOnTarget() bool {
	return slices.ContainsFunc(p.nodes, func(n *cluster.Node) bool { return n.DoneOn(p.Target.Name) })
}

// renders returns all of the pool's rendered configs.
func (p *pool) renders() []*cluster.Config {
	var renders []*cluster.Config
	for _, c := range p.Configs {
		if mco.RenderedFor(p.Name, c.Name) {
			renders = append(renders, c)
		}
	}
	return renders
}

// noteWhatIsMissing is silent for a pool at rest, which needs no config to be found healthy.
func (p *pool) noteWhatIsMissing() {
	atRest := p.Target.Name == p.Completed.Name && !mco.RenderDegraded(p.Pool) && !slices.ContainsFunc(p.nodes, (*cluster.Node).Failed)
	switch {
	case atRest || p.Live || p.Target.Name == "":
	case p.target == nil:
		p.cannotJudge("The config of pool %s: its target, %s, is missing.", p.Name, p.Target.Name)
	case len(p.absent) > 0:
		p.cannotJudge("The sources of pool %s: no %s, whether deleted or left out.", p.Name, text.List(p.absent))
	case p.target.Stripped:
		p.cannotJudge("The files of pool %s: they have been removed from its MachineConfigs.", p.Name)
	}
}

func poolNames(pools []*pool) []string {
	return pick.Names(pools, func(p *pool) string { return p.Name })
}
