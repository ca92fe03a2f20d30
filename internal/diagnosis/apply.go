package diagnosis

import (
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const applyAdvice = "Correct or remove the config. A node that has been drained then needs its desiredConfig set to the new target."

// applyFault returns the finding for a node that could not write or reload something, if the target has what it failed on.
func (p *pool) applyFault(n *cluster.Node, r mco.Reason) *Finding {
	if !p.targetWouldFailToApply(n, r) {
		return nil
	}
	f := found(v1alpha1.CauseApplyFailed, "The pool's new config cannot be applied: %s", mco.Excerpt(n.Reason)).advise(applyAdvice)
	current := p.Configs[n.CurrentConfig]
	suspects := p.suspects(func(c *cluster.Config) bool { return len(mco.At(c, r.Path)) > 0 })
	if len(suspects) == 0 && readable(current) && readable(p.target) {
		suspects = p.changedSince(current)
	}
	f.blame(p.culprits(suspects)...)
	switch {
	case !readable(current) || !readable(p.target):
		return f.withhold("the configs that the node is moving between cannot be compared")
	case p.amended(current, r.Path):
		return f.withhold("the config has been edited since it first failed, and the node's reason may be from before that")
	}
	return p.quarantine(f)
}

// targetWouldFailToApply tells a node that keeps failing from one that is recovering with its old reason.
func (p *pool) targetWouldFailToApply(n *cluster.Node, r mco.Reason) bool {
	if n.CurrentConfig == p.Target.Name || n.Rebooting {
		return false
	}
	failedOn := n.DesiredConfig
	if drainedFor := mco.DrainedFor(n); drainedFor != "" {
		failedOn = drainedFor
	}
	if failedOn != p.Target.Name {
		return p.keepsChangesOf(p.Configs[failedOn], p.Configs[n.CurrentConfig], r.Path)
	}
	if r.Path == "" || !readable(p.target) || len(mco.At(p.target, r.Path)) > 0 {
		return n.UpdatePending()
	}
	return !p.anotherRender(func(c *cluster.Config) bool { return c.Name != n.CurrentConfig && len(mco.At(c, r.Path)) > 0 })
}

// keepsChangesOf reports whether the target still has what an abandoned config did to the path,
// or, if no path is known, all that it did to the current one.
func (p *pool) keepsChangesOf(abandoned, current *cluster.Config, path string) bool {
	if !readable(p.target) {
		return false
	}
	if inTarget := mco.At(p.target, path); len(inTarget) > 0 || path != "" && abandoned == nil {
		return len(inTarget) > 0 && (abandoned == nil || mco.AgreeOn(abandoned, p.target, path))
	}
	if !readable(abandoned) || !readable(current) || len(mco.At(abandoned, path)) > 0 {
		return false
	}
	changes := mco.Changes(current, abandoned)
	osChanges := !mco.SameOS(current, abandoned)
	if osChanges && !mco.SameOS(abandoned, p.target) || !osChanges && len(changes) == 0 {
		return false
	}
	return !slices.ContainsFunc(changes, func(change mco.Change) bool {
		kept, has := p.target.Entry(change.Kind, change.Key)
		return has == change.Removed || has && !mco.SameEntry(kept, change.Entry)
	})
}

// changedSince returns every source that has a hand in how the target's files and units differ from a config.
func (p *pool) changedSince(old *cluster.Config) []*cluster.Config {
	changes := where(mco.Changes(old, p.target), func(c mco.Change) bool { return !c.Removed })
	var changed []*cluster.Config
	for _, change := range changes {
		for _, c := range prefer(where(p.blamable(), func(c *cluster.Config) bool { return declares(c, change.Entry) }), p.isNew) {
			if !slices.Contains(changed, c) {
				changed = append(changed, c)
			}
		}
	}
	return changed
}

// amended reports whether a render between the current config and the target had a third version of the path.
func (p *pool) amended(current *cluster.Config, path string) bool {
	return p.anotherRender(func(c *cluster.Config) bool {
		between := !c.Created.Before(current.Created) && !c.Created.After(p.target.Created)
		return between && len(mco.At(c, path)) > 0 && !mco.AgreeOn(c, current, path) && !mco.AgreeOn(c, p.target, path)
	})
}

// halfWritten reports whether a failed validation is the trace of an update that stopped midway:
// the daemon does not roll its files back, and then finds that they differ from the old config.
func (p *pool) halfWritten(n *cluster.Node, r mco.Reason) bool {
	current, desired := p.Configs[n.CurrentConfig], p.Configs[n.DesiredConfig]
	if !n.UpdatePending() || p.validatedAgainst(n, r) != n.CurrentConfig || current == nil || desired == nil {
		return false
	}
	// From 4.11 the annotations show that an update has not reached its drain, which comes before any write.
	notBegun := n.LastAppliedDrain != "" && !p.updateBegun(n)
	return !notBegun && !mco.AgreeOn(current, desired, r.Path)
}

func (p *pool) updateBegun(n *cluster.Node) bool {
	return n.Cordoned || mco.DrainedFor(n) != "" || p.singleNode
}

func (p *pool) halfWrittenFault(n *cluster.Node, r mco.Reason) *Finding {
	if drainedFor := mco.DrainedFor(n); n.DesiredConfig != p.Target.Name || drainedFor != "" && drainedFor != p.Target.Name ||
		n.Rebooting || n.DrainOutstanding() || !p.halfWritten(n, r) {
		return nil
	}
	// The path shows that the update stopped, not where: any of its changes may be the one that failed.
	f := found(v1alpha1.CauseApplyFailed, "An update stopped after writing %s, and the daemon now reports that file instead of its first error.",
		mco.Sanitize(r.Path, maxPath)).
		blame(p.culprits(p.changedSince(p.Configs[n.CurrentConfig]))...).
		advise("The daemon's log has the first error.").advise(applyAdvice)
	if !p.updateBegun(n) {
		return f.withhold("the node shows no drain, so the file may instead have been edited by hand")
	}
	return p.quarantine(f)
}
