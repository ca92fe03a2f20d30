package diagnosis

import (
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// runsFIPS goes by the configs that the nodes last completed, since the daemon refuses any that disagrees
// with the kernel. It is Unset if they disagree with each other, or if the snapshot lacks them.
func (p *pool) runsFIPS() cluster.Switch {
	var on, off bool
	for _, n := range p.nodes {
		if current := p.Configs[n.CurrentConfig]; current != nil {
			on, off = on || current.FIPS, off || !current.FIPS
		}
	}
	if !on && !off && p.completed != nil {
		on, off = p.completed.FIPS, !p.completed.FIPS
	}
	switch {
	case on == off:
		return cluster.Unset
	case on:
		return cluster.On
	}
	return cluster.Off
}

func hasFIPS(c *cluster.Config) bool    { return c.FIPS }
func isRealtime(c *cluster.Config) bool { return c.KernelType == mco.KernelRealtime }

func (p *pool) fipsInTarget() *Finding {
	switch runs := p.runsFIPS(); {
	case p.target == nil:
		return nil
	case runs == cluster.On && !p.target.FIPS:
		return p.fipsDroppedFromTarget()
	case runs == cluster.Off && p.target.FIPS:
		return p.quarantine(p.fipsAdded())
	}
	return nil
}

// fipsRefusedBy is for a refusal that the pool's configs do not explain.
func (p *pool) fipsRefusedBy(n *cluster.Node) *Finding {
	current := p.Configs[n.CurrentConfig]
	switch {
	case p.target == nil:
		return p.unblamed(p.reason(n.Reason), n.Reason).withhold("without the pool's target it cannot be told whether FIPS is being dropped or added")
	case current != nil && current.FIPS == p.target.FIPS:
		return nil // the node's kernel disagrees with its own config
	case p.runsFIPS() != cluster.Unset:
		return nil
	case p.target.FIPS:
		return p.fipsAdded().withhold("it is not certain that none of the pool's nodes runs FIPS")
	}
	return p.fipsDroppedFromTarget().withhold("it is not certain that all of the pool's nodes run FIPS")
}

func (p *pool) fipsInSources(next *cluster.Config) *Finding {
	switch {
	case p.target == nil:
		return nil
	case !p.target.FIPS && (next.FIPS || !p.complete()):
		if p.runsFIPS() == cluster.On {
			return nil // FIPS is being put back, into a target that had lost it
		}
		return p.quarantine(p.fipsAdded())
	case !p.target.FIPS || next.FIPS:
		return nil
	}
	f := p.fipsDropped()
	// In a dump, the MCO's refusal is the proof that the one missing source has been deleted.
	if !p.complete() && (len(p.sources) == 0 || !slices.Equal(p.absent, f.Culprits)) {
		return f.withhold("some of the pool's MachineConfigs are missing")
	}
	return p.planFIPSConfig(f)
}

func (p *pool) fipsDroppedFromTarget() *Finding {
	if mco.RenderDegraded(p.Pool) && p.reason(p.Conditions[mco.ConditionRenderDegraded].Message).Kind == mco.ReasonFIPS {
		return p.fipsDropped().withhold("from 4.16 the MCO refuses to render FIPS into a target that has lost it. Move the nodes to a pool that has FIPS")
	}
	// A FIPS config that the target does not know yet may well be the cure.
	firstFIPS := slices.IndexFunc(p.sources, hasFIPS)
	if firstFIPS >= 0 && p.complete() &&
		(len(p.realtimeBeforeFIPS()) == 0 || !slices.Contains(p.Target.Sources, p.sources[firstFIPS].Name) && !p.release.DropsFIPSAfterRealtime()) {
		return p.awaitingRender()
	}
	f := p.fipsDropped()
	if !p.complete() {
		return f.withhold("some of the pool's MachineConfigs are missing")
	}
	return p.planFIPSConfig(f)
}

// realtimeBeforeFIPS returns the realtime configs that keep a buggy merge from reaching any FIPS config.
func (p *pool) realtimeBeforeFIPS() []*cluster.Config {
	return pick.Where(p.sources[:max(slices.IndexFunc(p.sources, hasFIPS), 0)], isRealtime)
}

func (p *pool) fipsDropped() *Finding {
	const summary = "The pool runs FIPS and its next config would not"
	if realtime := p.realtimeBeforeFIPS(); len(realtime) > 0 {
		return found(v1alpha1.CauseFIPSDropped, summary+": the merge stops at the realtime kernel in %s, before it reaches %s (Bugzilla 2096496).",
			realtime[0].Name, p.sources[slices.IndexFunc(p.sources, hasFIPS)].Name).
			blame(cluster.ConfigNames(realtime)...).
			advise("Add a config with only fips: true whose name sorts before %s, and keep it.", realtime[0].Name)
	}
	looksLikeFIPS := func(name string) bool {
		if c := p.Configs[name]; c != nil && c.FIPS {
			return true
		}
		return strings.Contains(name, "fips")
	}
	f := found(v1alpha1.CauseFIPSDropped, summary+": none of its configs has fips: true any more.").advise("Put a config with fips: true back.")
	gone := p.departed()
	if named := pick.Where(gone, looksLikeFIPS); len(named) > 0 {
		return f.blame(named...)
	}
	// Failing that, the installer's or ours may have been edited.
	edited := pick.Where(p.sources, func(c *cluster.Config) bool { return c.CreatedForPool != "" || strings.HasSuffix(c.Name, "-fips") })
	if len(edited) > 0 && p.complete() {
		return f.blame(cluster.ConfigNames(edited)...)
	}
	if realtime := pick.Where(p.sources, isRealtime); len(gone) == 0 && len(p.absent) > 0 {
		return f.blame(cluster.ConfigNames(realtime)...)
	}
	return f.blame(gone...)
}

func (p *pool) fipsAdded() *Finding {
	culprits := p.culprits(pick.Where(p.blamable(), hasFIPS))
	f := found(v1alpha1.CauseFIPSAdded, "The pool does not run FIPS and its next config would. FIPS can only be chosen at installation.").blame(culprits...)
	if len(culprits) > 0 {
		f.advise("Remove fips: true from %s.", text.List(culprits))
	}
	return f
}
