package diagnosis

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// targetFault finds what is wrong with the config that the pool is moving to: from the objects where
// they show it, and otherwise from the nodes that have tried it.
func (p *pool) targetFault() *Finding {
	f := first(p.fipsInTarget(), p.unsupportedInTarget(), p.conflictInTarget(), p.extensionsInTarget(), p.modesInTarget())
	tried := map[string]bool{}
	for _, n := range p.Members {
		if key := n.CurrentConfig + n.DesiredConfig + n.Reason; n.Failed() && !tried[key] && !p.outdatedError(n) {
			fault := p.faultReportedBy(n)
			f, tried[key] = first(f, fault), fault != nil
		}
	}
	if f != nil && f.Cause != v1alpha1.CauseFIPSDropped && p.renderPending(f.Culprits) {
		// Whatever is still to blame will be so for the next target too. Until then, an innocent config may be the only suspect.
		return awaitingRender(p, "The pool's MachineConfigs have changed since its target was rendered. The MCO has yet to render them.")
	}
	if f != nil && p.TargetConfig != nil && p.Target.Name != p.Completed.Name {
		f.began(p.Conditions[mco.ConditionUpdated].Since)
	}
	return f
}

func (p *pool) unsupportedInTarget() *Finding {
	if p.TargetConfig == nil || p.CompletedConfig == nil || p.TargetConfig == p.CompletedConfig || p.doneOnTarget() {
		return nil
	}
	return p.quarantine(findingOf(p.Unsupported(p.refusedInTarget(p.CompletedConfig))))
}

func (p *pool) refusedInTarget(from *cluster.Config) []mco.Change {
	refused := mco.Unsupported(from, p.TargetConfig, p.Release)
	if p.Release.Has(mco.WaivesStorageCheck) {
		// These would not have been rendered unless the administrator had waived the check.
		refused = slices.DeleteFunc(refused, func(c mco.Change) bool {
			return c.Kind == cluster.KindDisk || c.Kind == cluster.KindFilesystem || c.Kind == cluster.KindRaid
		})
	}
	return refused
}

// conflictInTarget passes over a clash that the pool has lived with, until a node fails on it.
func (p *pool) conflictInTarget() *Finding {
	if p.TargetConfig == nil {
		return nil
	}
	paths := mco.Conflicts(p.TargetConfig, p.Release)
	if len(paths) > 0 && p.CompletedConfig != nil {
		lived, failed := sets.New(mco.Conflicts(p.CompletedConfig, p.Release)...), pick.Where(p.Members, (*cluster.Node).Failed)
		paths = pick.Where(paths, func(path string) bool {
			return !lived.Has(path) || slices.ContainsFunc(failed, func(n *cluster.Node) bool { return p.failsAt(n, path) })
		})
	}
	return p.quarantine(findingOf(p.Conflict(paths)))
}

// failsAt reports whether the node's error may be about this path.
func (p *pool) failsAt(n *cluster.Node, path string) bool {
	r := p.reason(n.Reason)
	return n.Failed() && (r.Kind == mco.ReasonPathConflict || r.Kind == mco.ReasonFileMismatch && cmp.Or(r.Path, path) == path)
}

func (p *pool) extensionsInTarget() *Finding {
	if p.TargetConfig == nil || p.CompletedConfig == nil || p.doneOnTarget() {
		return nil
	}
	unknown := pick.Without(mco.UnknownExtensions(p.TargetConfig, p.Release), p.CompletedConfig.Extensions)
	return p.quarantine(findingOf(p.BadExtensions(unknown)))
}

// modesInTarget passes over a mode that a node has been forced past, until one fails on it.
func (p *pool) modesInTarget() *Finding {
	if p.TargetConfig == nil || p.Release.Has(mco.NeverRendersBadModes) {
		return nil
	}
	bad, untried, failed := mco.BadModes(p.TargetConfig), sets.New[string](), pick.Where(p.Members, (*cluster.Node).Failed)
	if p.CompletedConfig != nil && !p.doneOnTarget() {
		untried.Insert(pick.Without(bad, mco.BadModes(p.CompletedConfig))...)
	}
	return p.quarantine(findingOf(p.BadModes(pick.Where(bad, func(path string) bool {
		return untried.Has(path) || slices.ContainsFunc(failed, func(n *cluster.Node) bool { return p.failsAt(n, path) })
	}))))
}

// faultReportedBy returns the fault in the target that a failed node has run into, if it has.
func (p *pool) faultReportedBy(n *cluster.Node) *Finding {
	r := p.reason(n.Reason)
	switch {
	case n.ReportedBy != "" || p.Target.Name == "" || hostIsAtFault(p, n, r):
		return nil
	case r.Kind == mco.ReasonApply:
		return p.applyFault(n, r)
	case r.Kind == mco.ReasonFileMismatch:
		return p.halfWrittenFault(n, r)
	case r.Kind == mco.ReasonOSUpdate:
		return uninstallableInTarget(p.input(n))
	case !r.Kind.Refusal() || !p.refusesTarget(n, r) && !p.targetRepeats(n, r):
		return nil
	case r.Kind == mco.ReasonFIPS:
		return p.fipsRefusedBy(n)
	case r.Kind == mco.ReasonUnsupported:
		if current := p.Configs[n.CurrentConfig]; current != nil && p.TargetConfig != nil {
			// The node has refused something, so an unknown release may be the one that refuses the most.
			if f := findingOf(p.Unsupported(mco.Unsupported(current, p.TargetConfig, cmp.Or(p.Release, mco.StrictestRelease())))); f != nil {
				return p.quarantine(f)
			}
		}
	case r.Kind == mco.ReasonInvalid:
		if f := findingOf(p.Invalid(r, n.Reason)); f != nil {
			return p.quarantine(f)
		}
	}
	return p.unblamed(r, n.Reason).withhold(v1alpha1.WithheldNoCulprit, "the MachineConfigs do not show which one is to blame")
}

// targetRepeats reports whether the target has the fault that the node refused in an earlier one.
func (p *pool) targetRepeats(n *cluster.Node, r mco.Reason) bool {
	switch {
	case p.TargetConfig == nil || n.CurrentConfig == p.Target.Name:
		return false
	case r.Kind == mco.ReasonInvalid:
		return len(r.Names) == 0 && p.Invalid(r, n.Reason) != nil
	}
	return r.Kind != mco.ReasonPathConflict && p.wouldRefuseTarget(n)
}

// wouldRefuseTarget goes by the node's own config. The pool's history does not tell: new machines boot any config.
func (p *pool) wouldRefuseTarget(n *cluster.Node) bool {
	current := p.Configs[n.CurrentConfig]
	return current != nil && p.TargetConfig != nil && (current.FIPS != p.TargetConfig.FIPS || len(p.refusedInTarget(current)) > 0)
}

// refusesTarget reports whether the node's refusal is of the present target. The daemon keeps its
// old reason while it moves on to a new one.
func (p *pool) refusesTarget(n *cluster.Node, r mco.Reason) bool {
	if r.Config != "" {
		return r.Config == p.Target.Name
	}
	if len(r.Names) > 0 && p.TargetConfig != nil {
		return slices.ContainsFunc(r.Names, func(name string) bool { return slices.Contains(p.TargetConfig.Extensions, name) }) ||
			n.DesiredConfig == p.Target.Name && !p.movedOn(n) && !p.anotherRender(func(c *cluster.Config) bool { return slices.Contains(c.Extensions, r.Names[0]) })
	}
	if r.Kind == mco.ReasonPathConflict && readable(p.TargetConfig) && p.anotherRender(func(c *cluster.Config) bool { return len(mco.Conflicts(c, p.Release)) > 0 }) {
		return false // a clash in the target would have been found without the node's help
	}
	return n.DesiredConfig == p.Target.Name && !p.movedOn(n)
}

// anotherRender reports whether the pool has had a render, other than its target, that passes the test.
func (p *pool) anotherRender(test func(*cluster.Config) bool) bool {
	return slices.ContainsFunc(p.renders(), func(c *cluster.Config) bool { return c != p.TargetConfig && test(c) })
}

// movedOn reports whether a node that failed in an update shows that it has been given another config since.
func (p *pool) movedOn(n *cluster.Node) bool {
	drainedFor := mco.DrainedFor(n)
	return !n.UpdatePending() || n.Rebooting || drainedFor != "" && drainedFor != n.DesiredConfig
}

// hitByTarget reports whether a node's failure is down to a faulty target, as opposed to its own host.
func (p *pool) hitByTarget(n *cluster.Node) bool {
	if !n.Failed() {
		return n.DesiredConfig == p.Target.Name && keepsRebooting(p.input(n)) != nil
	}
	if p.outdatedError(n) || hostIsAtFault(p, n, p.reason(n.Reason)) {
		return false
	}
	switch r := p.reason(n.Reason); r.Kind {
	case mco.ReasonFileMismatch:
		return p.validatedAgainst(n, r) != n.CurrentConfig || p.halfWritten(n, r) || p.clashesIn(n.CurrentConfig, r)
	case mco.ReasonOSUpdate:
		missing, _ := newToTarget(p.input(n))
		return missing != nil
	case mco.ReasonUnknown:
		return n.UpdatePending()
	default:
		return r.Kind.Refusal() || r.Kind == mco.ReasonApply
	}
}
