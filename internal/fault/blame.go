package fault

import (
	"slices"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// Suspects returns the sources that pass the test, narrowed to the likeliest: those that somebody
// Added before the release's own, and new ones before old ones.
func (p *Pool) Suspects(test func(*cluster.Config) bool) []*cluster.Config {
	suspects := pick.Prefer(pick.Where(p.Blamable(), test), func(c *cluster.Config) bool { return !mco.FromRelease(c) })
	return pick.Prefer(suspects, p.IsNew)
}

// Blamable adds to the sources those that have lost their label, but are still part of the target.
func (p *Pool) Blamable() []*cluster.Config {
	configs := slices.Clone(p.Sources)
	for _, name := range p.Target.Sources {
		if c := p.snapshot.Configs[name]; c != nil && !slices.Contains(configs, c) {
			configs = append(configs, c)
		}
	}
	return configs
}

// Culprits names the suspects. Unless they are new and somebody's own, new sources that have since been deleted come first.
func (p *Pool) Culprits(suspects []*cluster.Config) []string {
	if slices.ContainsFunc(suspects, p.IsNew) && !slices.ContainsFunc(suspects, mco.FromRelease) {
		return cluster.ConfigNames(suspects)
	}
	if gone := pick.Where(p.Added(), func(name string) bool { return slices.Contains(p.Absent, name) }); len(gone) > 0 {
		return gone
	}
	return cluster.ConfigNames(suspects)
}
