package diagnosis

import (
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// harm is the worst that a stopped update can have done to a host's units.
type harm int

const (
	// harmless leftovers can wait until after a reboot.
	harmless harm = iota
	// harmToReboot means that a unit which the node needs may not start.
	harmToReboot
	// harmToOwnUnit means that the update was changing a unit of the node's own config.
	harmToOwnUnit
)

func (p *pool) harmOf(n *cluster.Node, abandoned []string) harm {
	current, worst := p.Configs[n.CurrentConfig], harmless
	for _, name := range abandoned {
		bad := p.LastKnown(name)
		if current == nil || bad == nil {
			worst = max(worst, harmToReboot)
			continue
		}
		for _, unit := range mco.ChangedUnits(current, bad) {
			_, own := mco.Unit(current, unit)
			switch entry, _ := mco.Unit(bad, unit); {
			case own:
				return harmToOwnUnit
			case entry.Masked == cluster.On, entry.Enabled == cluster.Off, entry.Content > cluster.EmptyContent, p.mayHaveDisabledAll(n, bad):
				worst = harmToReboot
			}
		}
	}
	return worst
}

// mayHaveDisabledAll allows for a forcefile, which people try first and the Node does not show. The daemon then
// disables every unit before it fails on one, and from 4.18 its next update enables only those that change.
func (p *pool) mayHaveDisabledAll(n *cluster.Node, bad *cluster.Config) bool {
	r := p.reason(n.Reason)
	_, atFile := bad.Entry(cluster.KindFile, r.Path)
	beforeOrPastUnits := r.Kind == mco.ReasonApply && atFile || r.Kind == mco.ReasonOSUpdate
	return !p.Release.Lacks(mco.WritesOnlyChangedUnits) && (!beforeOrPastUnits || bad.Name != failedOn(n))
}
