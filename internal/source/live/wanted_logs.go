package live

import (
	"slices"
	"strings"
	"time"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// slowRender is well past the seconds that a render takes.
const slowRender = 2 * time.Minute

// logOf names a log by what writes it. The controller's has no node.
type logOf struct {
	component, node string
	// unreachable is true if the node's kubelet has stopped reporting, so that asking it would only hang.
	unreachable bool
}

// wantedLogs returns the logs that may explain some trouble. An ordinary rollout wants none.
func wantedLogs(s *cluster.Snapshot) []logOf {
	var troubled []*cluster.Node
	drainIsSlow := false
	for _, n := range s.Nodes {
		slow := slowDrain(n, s.Now)
		drainIsSlow = drainIsSlow || slow
		if mco.NeedsLogs(n) && (slow || !mco.Draining(n)) {
			troubled = append(troubled, n)
		}
	}
	var logs []logOf
	if drainIsSlow || rendersAreSlow(s) {
		logs = append(logs, logOf{component: mco.ComponentController})
	}
	for _, name := range mostTellingFirst(troubled) {
		logs = append(logs, logOf{component: mco.ComponentDaemon, node: name, unreachable: s.Nodes[name].Unreachable})
	}
	return logs
}

// mostTellingFirst puts the failed nodes first, and among them one for each reason, so that hundreds with one fault hide no other.
func mostTellingFirst(nodes []*cluster.Node) []string {
	slices.SortFunc(nodes, func(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) })
	var distinct, repeated, others, unreachable []string
	seen := map[string]bool{}
	for _, n := range nodes {
		switch {
		case n.Unreachable:
			unreachable = append(unreachable, n.Name)
		case !n.Failed():
			others = append(others, n.Name)
		case seen[n.Reason]:
			repeated = append(repeated, n.Name)
		default:
			seen[n.Reason], distinct = true, append(distinct, n.Name)
		}
	}
	return slices.Concat(distinct, repeated, others, unreachable)
}

// rendersAreSlow reports whether some pool has long been waiting for a generator, or for a config to be merged.
func rendersAreSlow(s *cluster.Snapshot) bool {
	old := func(t time.Time) bool { return s.Now.Sub(t) > slowRender }
	if slices.ContainsFunc(s.Generators, func(g *cluster.Generator) bool { return (g.Behind || g.Failure != "") && old(g.Changed) }) {
		return true
	}
	for _, pool := range s.Pools {
		// With that condition, the pool itself says why.
		if !mco.RenderDegraded(pool) && sourcesDiffer(s, pool, old) {
			return true
		}
	}
	return false
}

// sourcesDiffer reports whether the pool's target has a source that has gone, or is wrong about an old config.
func sourcesDiffer(s *cluster.Snapshot, pool *cluster.Pool, old func(time.Time) bool) bool {
	for _, config := range s.Configs {
		if !config.Rendered && old(config.Created) && mco.Selects(pool, config.Labels) != slices.Contains(pool.Target.Sources, config.Name) {
			return true
		}
	}
	return s.Live && slices.ContainsFunc(pool.Target.Sources, func(name string) bool { return s.Configs[name] == nil })
}
