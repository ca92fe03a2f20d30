package dump

import (
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/mco"
)

// values returns a table's objects by namespace and name.
func (t table[T]) values() []*T {
	var values []*T
	for _, key := range slices.Sorted(maps.Keys(t)) {
		values = append(values, t[key].value)
	}
	return values
}

func (c *collector) snapshot() *cluster.Snapshot {
	s := &cluster.Snapshot{
		Now: c.now, Nodes: map[string]*cluster.Node{}, Pools: map[string]*cluster.Pool{}, Configs: map[string]*cluster.Config{},
		Budgets: c.budgets.values(),
	}
	for _, p := range c.pools.values() {
		s.Pools[p.pool.Name] = p.pool
		for _, n := range p.reported {
			s.Nodes[n.Name] = n
		}
	}
	for _, n := range c.nodes.values() {
		s.Nodes[n.Name] = n
	}
	for _, config := range c.configs.values() {
		s.Configs[config.Name] = config
	}
	for _, pod := range c.pods.values() {
		if n := s.Nodes[pod.Node]; n != nil && mco.Draining(n) {
			s.DrainingPods = append(s.DrainingPods, pod)
		}
	}
	for _, version := range c.versions.values() {
		s.Version = *version
	}
	var infra *configv1.Infrastructure
	for _, infra = range c.infra.values() {
		s.Topology = infra.Status.ControlPlaneTopology
	}
	for _, set := range c.sets.values() {
		s.ControlPlane = controlplane.Read(set, c.machines.values(), infra)
	}
	if c.hollow || len(c.warnings) > 0 {
		s.Unread = map[cluster.Part]cluster.Gap{cluster.PartConfigs: cluster.GapDamaged}
	}
	return s
}

// needs returns the test for whether a file that was put off has to be read. A cluster keeps every
// config that it has ever rendered, and a diagnosis looks at few of them.
func (c *collector) needs() func(place) bool {
	s := c.snapshot()
	members := mco.Assign(s)
	named, history, draining := sets.New[string](), sets.New[string](), false
	for _, pool := range s.Pools {
		named.Insert(pool.Target.Name, pool.Completed.Name)
		if len(members.Nodes(pool.Name)) == 0 && len(s.Nodes) > 0 {
			history.Insert(pool.Name)
		}
	}
	for _, n := range s.Nodes {
		named.Insert(n.CurrentConfig, n.DesiredConfig, mco.DrainedFor(n))
		draining = draining || mco.Draining(n)
		if !n.Failed() {
			continue
		}
		reason := mco.ParseReason(n.Reason)
		named.Insert(reason.Config)
		if pool := members.PoolOf(n.Name); pool != nil && !reason.Kind.Validation() {
			history.Insert(pool.Name)
		}
	}
	return func(at place) bool {
		if at.render == "" {
			return draining
		}
		return named.Has(at.render) || slices.ContainsFunc(history.UnsortedList(), func(pool string) bool { return mco.RenderedFor(pool, at.render) })
	}
}
