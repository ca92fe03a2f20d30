package diagnosis

import (
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// Rollout is what a change of configs would do to one pool.
type Rollout struct {
	Pool   string `json:"pool"`
	Paused bool   `json:"paused,omitempty"`
	// RenderDegraded is true if the pool does not render at present. Only a preview sets it.
	RenderDegraded bool `json:"renderDegraded,omitempty"`
	// Nodes would have to update: they are not known to run the predicted render.
	Nodes []string `json:"nodes"`
	// RolledBack have completed a render that has the quarantined config.
	RolledBack []string `json:"rolledBack,omitempty"`
	// From is what the first of Nodes runs, if that is known, and To is the predicted render.
	From *cluster.Config `json:"-"`
	To   *cluster.Config `json:"-"`
}

// Forecast says what a CreateFIPSConfig or QuarantineConfig step would do to each pool that it reaches.
func Forecast(s *cluster.Snapshot, step v1alpha1.Step) []Rollout {
	var rollouts []Rollout
	for _, p := range newView(s).pools {
		switch culprit := s.Configs[step.Config]; {
		case !slices.Contains(step.Pools, p.Name):
		case step.Action == v1alpha1.ActionCreateFIPSConfig:
			rollouts = append(rollouts, p.rolloutOfFIPS())
		case culprit != nil:
			rollouts = append(rollouts, p.rolloutWithout(culprit))
		}
	}
	return rollouts
}

func (p *pool) rolloutOfFIPS() Rollout {
	next := p.predict(p.sources)
	if p.target != nil && !mco.RenderDegraded(p.Pool) {
		if p.target.FIPS {
			return Rollout{Pool: p.Name, Paused: p.Paused, Nodes: []string{}, To: p.target}
		}
		next = new(*p.target)
	}
	next.FIPS = true
	return p.rollout(next)
}

func (p *pool) rolloutWithout(culprit *cluster.Config) Rollout {
	rollout := p.rollout(p.predict(pick.Where(p.sources, func(c *cluster.Config) bool { return c != culprit })))
	if !slices.Contains(p.Target.Sources, culprit.Name) {
		return rollout
	}
	// Rendered configs do not record their sources, so an earlier target is judged by its age.
	rollout.RolledBack = cluster.NodeNames(pick.Where(p.nodes, func(n *cluster.Node) bool {
		current := p.Configs[n.CurrentConfig]
		return n.CurrentConfig == p.Target.Name || current != nil && current != p.completed && !current.Created.Before(culprit.Created)
	}))
	rollout.Nodes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(rollout.Nodes, rollout.RolledBack))))
	return rollout
}

// predict merges sources, and takes from the target what the MCO adds by itself.
func (p *pool) predict(sources []*cluster.Config) *cluster.Config {
	next := mco.Merge(sources, p.release)
	if p.target != nil {
		next.Release = p.target.Release
		if mco.Merge(p.sources, p.release).OSImageURL == "" && next.OSImageURL == "" {
			next.OSImageURL = p.target.OSImageURL
		}
	}
	return next
}

func (p *pool) rollout(next *cluster.Config) Rollout {
	rollout := Rollout{Pool: p.Name, Paused: p.Paused, Nodes: []string{}, To: next}
	same := map[string]bool{}
	for _, n := range p.nodes {
		current := p.Configs[n.CurrentConfig]
		if _, compared := same[n.CurrentConfig]; !compared {
			same[n.CurrentConfig] = current != nil && mco.Equivalent(current, next)
		}
		if !same[n.CurrentConfig] {
			if len(rollout.Nodes) == 0 {
				rollout.From = current
			}
			rollout.Nodes = append(rollout.Nodes, n.Name)
		}
	}
	return rollout
}
