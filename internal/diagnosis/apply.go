package diagnosis

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

const applyAdvice = "Correct or remove the config. A node that has been drained then needs its desiredConfig set to the new target, and its files restored. " +
	"Do not reboot it meanwhile: the update may have left units disabled."

// applyFault returns the finding for a node that could not write or reload something, if the target has what it failed on.
func (p *pool) applyFault(n *cluster.Node, r mco.Reason) *Finding {
	r.Path = p.fileBehind(n, r.Path)
	if !p.targetWouldFailToApply(n, r) {
		return nil
	}
	if mco.PolicyIsWrong(n.Reason) {
		return wrongPolicy(n)
	}
	f := found(v1alpha1.CauseApplyFailed, "The pool's new config cannot be applied: %s", mco.Excerpt(n.Reason)).advise(applyAdvice)
	current := p.Configs[n.CurrentConfig]
	if p.targetDrops(n, r.Path) {
		return p.removalFailed(n, r.Path)
	}
	suspects := p.Suspects(func(c *cluster.Config) bool { return len(mco.At(c, r.Path)) > 0 })
	if len(suspects) == 0 && readable(current) && readable(p.TargetConfig) {
		suspects = p.changedSince(current)
	}
	f.blame(p.Culprits(suspects)...)
	switch {
	case !readable(current) || !readable(p.TargetConfig):
		return f.withhold(v1alpha1.WithheldDataMissing, "the configs that the node is moving between cannot be compared")
	case p.amended(current, r.Path):
		return f.withhold(v1alpha1.WithheldUncertain, "the config has been edited since it first failed, and the node's reason may be from before that")
	}
	return p.quarantine(f)
}

// targetDrops reports whether the node's config has something at the path, and the target has nothing.
func (p *pool) targetDrops(n *cluster.Node, path string) bool {
	current := p.Configs[n.CurrentConfig]
	return readable(current) && readable(p.TargetConfig) && len(mco.At(current, path)) > 0 && len(mco.At(p.TargetConfig, path)) == 0
}

// removalFailed blames what the pool has lost. Whatever it has gained meanwhile is innocent.
func (p *pool) removalFailed(n *cluster.Node, path string) *Finding {
	lost := pick.Where(p.Departed(), func(name string) bool { return p.Configs[name] == nil || len(mco.At(p.Configs[name], path)) > 0 })
	return found(v1alpha1.CauseApplyFailed, "The pool's new config drops %s, and the node cannot: %s", mco.Sanitize(path, fault.MaxPath), mco.Excerpt(n.Reason)).
		blame(lost...).advise("Clear what is in the way on the node, or put the config back. The daemon keeps trying.")
}

// fileBehind returns the changed file that the daemon was writing, when its error names only the file's
// directory or the temporary file beside it. Failing that, it returns the path.
func (p *pool) fileBehind(n *cluster.Node, named string) string {
	current, next := p.Configs[n.CurrentConfig], p.Configs[failedOn(n)]
	if named == "" || current == nil || next == nil || len(mco.At(next, named)) > 0 {
		return named
	}
	files := pick.Where(mco.Changes(current, next), func(c mco.Change) bool {
		dir, base := filepath.Split(c.Key)
		random, beside := strings.CutPrefix(named, dir+"."+base)
		return !c.Removed && (dir == named+"/" || beside && strings.Trim(random, "0123456789") == "")
	})
	if len(files) != 1 {
		return named
	}
	return files[0].Key
}

// failedOn names the config that the node was applying. It may have been given another since.
func failedOn(n *cluster.Node) string { return cmp.Or(mco.DrainedFor(n), n.DesiredConfig) }

// targetWouldFailToApply tells a node that keeps failing from one that is recovering with its old reason.
func (p *pool) targetWouldFailToApply(n *cluster.Node, r mco.Reason) bool {
	if n.CurrentConfig == p.Target.Name || n.Rebooting {
		return false
	}
	current := p.Configs[n.CurrentConfig]
	if failedOn(n) != p.Target.Name {
		return p.keepsChangesOf(p.Configs[failedOn(n)], current, r.Path)
	}
	if r.Path == "" || !readable(p.TargetConfig) || len(mco.At(p.TargetConfig, r.Path)) > 0 {
		return n.UpdatePending()
	}
	return !p.anotherRender(func(c *cluster.Config) bool {
		return len(mco.At(c, r.Path)) > 0 && (current == nil || !mco.AgreeOn(c, current, r.Path))
	})
}

// keepsChangesOf reports whether the target still has what an abandoned config did to the path,
// or, if no path is known, all that it did to the current one.
func (p *pool) keepsChangesOf(abandoned, current *cluster.Config, path string) bool {
	if !readable(p.TargetConfig) {
		return false
	}
	if inTarget := mco.At(p.TargetConfig, path); len(inTarget) > 0 || path != "" && abandoned == nil {
		return len(inTarget) > 0 && (abandoned == nil || mco.AgreeOn(abandoned, p.TargetConfig, path))
	}
	if !readable(abandoned) || !readable(current) || len(mco.At(abandoned, path)) > 0 {
		return false
	}
	changes := mco.Changes(current, abandoned)
	osChanges := !mco.SameOS(current, abandoned)
	if osChanges && !mco.SameOS(abandoned, p.TargetConfig) || !osChanges && len(changes) == 0 {
		return false
	}
	return !slices.ContainsFunc(changes, func(change mco.Change) bool {
		kept, has := p.TargetConfig.Entry(change.Kind, change.Key)
		return has == change.Removed || has && !mco.SameEntry(kept, change.Entry)
	})
}

// changedSince returns every source that has a hand in how the target's files and units differ from a config.
func (p *pool) changedSince(old *cluster.Config) []*cluster.Config {
	return p.Behind(pick.Where(mco.Changes(old, p.TargetConfig), func(c mco.Change) bool { return !c.Removed }))
}

// amended reports whether a render between the current config and the target had a third version of the path.
func (p *pool) amended(current *cluster.Config, path string) bool {
	return p.anotherRender(func(c *cluster.Config) bool {
		between := !c.Created.Before(current.Created) && !c.Created.After(p.TargetConfig.Created)
		return between && len(mco.At(c, path)) > 0 && !mco.AgreeOn(c, current, path) && !mco.AgreeOn(c, p.TargetConfig, path)
	})
}

// halfWritten reports whether a failed validation is the trace of an update that stopped midway:
// the daemon does not roll its files back, and then finds that they differ from the old config.
func (p *pool) halfWritten(n *cluster.Node, r mco.Reason) bool {
	current, desired := p.Configs[n.CurrentConfig], p.Configs[n.DesiredConfig]
	if !n.UpdatePending() || p.validatedAgainst(n, r) != n.CurrentConfig || current == nil || desired == nil || mco.Rotated(r.Path) {
		return false
	}
	// From 4.11 the annotations show that an update has not reached its drain, which comes before any write.
	notBegun := n.LastAppliedDrain != "" && !p.updateBegun(n)
	return !notBegun && !mco.AgreeOn(current, desired, r.Path)
}

func (p *pool) updateBegun(n *cluster.Node) bool {
	return n.Cordoned || mco.DrainedFor(n) != "" || p.singleNode
}

// stoppedInTarget reports whether the half-written update is the one to the pool's target, and is still stopped.
func (p *pool) stoppedInTarget(n *cluster.Node, r mco.Reason) bool {
	return n.DesiredConfig == p.Target.Name && failedOn(n) == p.Target.Name && !n.Rebooting && !n.DrainOutstanding() && p.halfWritten(n, r)
}

func (p *pool) halfWrittenFault(n *cluster.Node, r mco.Reason) *Finding {
	if !p.stoppedInTarget(n, r) {
		return nil
	}
	// The path shows that the update stopped, not where: any of its changes may be the one that failed.
	f := found(v1alpha1.CauseApplyFailed, "An update stopped after writing %s, and the daemon now reports that file instead of its first error.",
		mco.Sanitize(r.Path, fault.MaxPath)).
		blame(p.Culprits(p.changedSince(p.Configs[n.CurrentConfig]))...).advise(applyAdvice)
	withFirstError(f, p.input(n))
	if !p.updateBegun(n) {
		return f.withhold(v1alpha1.WithheldUncertain, "the node shows no drain, so the file may instead have been edited by hand")
	}
	return p.quarantine(f)
}
