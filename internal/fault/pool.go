package fault

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// Pool is a pool with its nodes and configs.
type Pool struct {
	*cluster.Pool
	// Release is the one whose MCO renders the pool.
	Release mco.Release
	// Members are the nodes that the MCO puts in the pool.
	Members []*cluster.Node
	// Sources are the configs that the pool selects now, by name. The target may be from before a change to them.
	Sources []*cluster.Config
	// TargetConfig and CompletedConfig are nil if the snapshot lacks them.
	TargetConfig, CompletedConfig *cluster.Config
	// Absent are the target's sources that the snapshot lacks: deleted, or left out of a dump.
	Absent []string

	snapshot *cluster.Snapshot
	// completed is Completed.Sources as a set, once IsNew has needed it.
	completed sets.Set[string]
}

// Pools returns the snapshot's pools, by name.
func Pools(s *cluster.Snapshot, members mco.Membership) []*Pool {
	release := mco.ClusterRelease(s)
	sources := slices.DeleteFunc(s.SortedConfigs(), func(c *cluster.Config) bool { return c.Rendered })
	var pools []*Pool
	for _, p := range s.SortedPools() {
		pools = append(pools, &Pool{
			Pool: p, Release: release, Members: members.Nodes(p.Name), snapshot: s,
			Sources:      pick.Where(sources, func(c *cluster.Config) bool { return mco.Selects(p, c.Labels) }),
			TargetConfig: s.Configs[p.Target.Name], CompletedConfig: s.Configs[p.Completed.Name],
			Absent: pick.Where(p.Target.Sources, func(name string) bool { return s.Configs[name] == nil }),
		})
	}
	return pools
}

// PoolNames returns the name of each pool.
func PoolNames(pools []*Pool) []string {
	return pick.Names(pools, func(p *Pool) string { return p.Name })
}

// AnySelects reports whether one of the pools selects a config.
func AnySelects(pools []*Pool, c *cluster.Config) bool {
	return slices.ContainsFunc(pools, func(p *Pool) bool { return mco.Selects(p.Pool, c.Labels) })
}

// NoPool stands in for the pool of a node that has none, or whose pool a dump lacks.
func NoPool(s *cluster.Snapshot) *Pool {
	return &Pool{Pool: &cluster.Pool{}, Release: mco.ClusterRelease(s), snapshot: s}
}

// Complete reports whether a config that the snapshot lacks can be taken not to exist.
func (p *Pool) Complete() bool { return p.snapshot.Live || p.TargetConfig != nil && len(p.Absent) == 0 }

// IsNew reports whether a source has joined the pool since its last complete rollout.
func (p *Pool) IsNew(c *cluster.Config) bool {
	if p.completed == nil {
		p.completed = sets.New(p.Completed.Sources...)
	}
	return p.Completed.Name != "" && !p.completed.Has(c.Name)
}

// WithHistory returns the pool as if it had completed a rollout of some sources, and were moving to others, of which none is absent.
func (p *Pool) WithHistory(completed, target []string) *Pool {
	pool, next := *p.Pool, *p
	pool.Completed, pool.Target.Sources = cluster.Render{Name: "now", Sources: completed}, target
	next.Pool, next.Absent, next.completed = &pool, nil, nil
	return &next
}

// Departed returns the names of the sources that the pool has had, and selects no more.
func (p *Pool) Departed() []string {
	return sets.List(sets.New(p.Completed.Sources...).Insert(p.Target.Sources...).Delete(cluster.ConfigNames(p.Sources)...))
}

// Added names the target's sources that somebody has added since the last complete rollout, if that is on record.
func (p *Pool) Added() []string {
	if len(p.Completed.Sources) == 0 {
		return nil
	}
	return pick.Where(pick.Without(p.Target.Sources, p.Completed.Sources), func(name string) bool {
		upgradeAddedIt := !p.snapshot.Live && mco.NamedLikeRelease(name)
		return !upgradeAddedIt
	})
}
