package diagnosis

import (
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
)

// wantsAbandoned reports whether the node is on its way to a config that its pool has left.
func (p *pool) wantsAbandoned(n *cluster.Node) bool {
	return p.Target.Name != "" && n.DesiredConfig != p.Target.Name &&
		(n.UpdatePending() || p.reason(n.Reason).Kind.Refusal() || p.reason(n.Reason).Kind == mco.ReasonApply)
}

// staleDesired is for a node that failed on the way to an abandoned config, before it rebooted into it.
func (p *pool) staleDesired(n *cluster.Node, r mco.Reason) *Finding {
	osFailed := r.Kind == mco.ReasonOSUpdate || r.Kind == mco.ReasonOSUnwell
	if osFailed && p.targetHasSameOSFault(n, r) {
		return p.osUpdateFailed(n, r)
	}
	f := p.staleTarget(n)
	if r.Kind == mco.ReasonUnknown && p.keepsChangesOf(p.Configs[n.DesiredConfig], p.Configs[n.CurrentConfig], "") {
		return f.withhold(v1alpha1.WithheldUnsafe, "the new target still has every change of the old one, so it may fail in the same way")
	}
	return f
}

func (p *pool) staleTarget(n *cluster.Node) *Finding {
	f := found(v1alpha1.CauseStaleTarget, "The node failed on %s and still wants it, but its pool has moved to %s.", n.DesiredConfig, p.Target.Name).
		advise("It needs its desiredConfig set to the pool's target. The MCO does not do that for a cordoned node. Do not uncordon it.")
	f.Steps = p.retarget(n)
	if mco.MayHaveRebootedInto(p.Snapshot, n) && !p.Release.Lacks(mco.ForcefileUpdates) {
		f.FollowUps = []v1alpha1.Step{{Action: v1alpha1.ActionForceReapply, Node: n.Name}}
	}
	f.FollowUps = append(f.FollowUps, v1alpha1.Step{Action: v1alpha1.ActionRestoreFiles, Node: n.Name})
	if abandoned := p.abandonedBy(n); len(abandoned) > 0 {
		return p.leaveHalfWritten(f, n, abandoned)
	}
	return f
}

// staleDisk is for a node that has rebooted into an abandoned config. The daemon validates against its copy
// on the disk before it looks at desiredConfig, so only a forced update gets it away.
func (p *pool) staleDisk(n *cluster.Node, onDisk string) *Finding {
	f := found(v1alpha1.CauseStaleTarget, "The node still validates against %s, but its pool has moved to %s.", onDisk, p.Target.Name).
		advise("Set its desiredConfig to the pool's target, wait until its daemon has read that, and then force the update. That can delete a file which the target has, and which then needs restoring.")
	f.Steps = p.force(n)
	// The reason outlives the update that it calls for, so the agent checks it against the disk.
	f.Steps[len(f.Steps)-1].AbandonedConfig = p.reason(n.Reason).Config
	f.FollowUps = []v1alpha1.Step{{Action: v1alpha1.ActionRestoreFiles, Node: n.Name}}
	if p.Release.Lacks(mco.ForcefileUpdates) {
		return f.withhold(v1alpha1.WithheldRelease, "before 4.6 a forcefile only hides the difference")
	}
	return f
}

// retarget returns the step that points the node at its pool's target, unless it is there.
func (p *pool) retarget(n *cluster.Node) []v1alpha1.Step {
	if n.DesiredConfig == p.Target.Name && !n.Parked {
		return nil
	}
	return []v1alpha1.Step{{Action: v1alpha1.ActionRetargetNode, Node: n.Name, Config: p.Target.Name}}
}

// force retargets first, since a forced update applies whatever the node wants.
func (p *pool) force(n *cluster.Node) []v1alpha1.Step {
	return append(p.retarget(n), v1alpha1.Step{Action: v1alpha1.ActionForceReapply, Node: n.Name, BootID: n.BootID, Config: p.Target.Name})
}

func (p *pool) targetHasSameOSFault(n *cluster.Node, r mco.Reason) bool {
	current, desired := p.Configs[n.CurrentConfig], p.Configs[n.DesiredConfig]
	switch {
	case r.Kind == mco.ReasonOSUnwell:
		return true
	case n.CurrentConfig == p.Target.Name || p.TargetConfig == nil:
		return false
	case r.Image != "":
		return r.Image == p.TargetConfig.OSImageURL || r.Image == p.TargetConfig.ExtensionsImage || desired != nil && mco.SameOS(desired, p.TargetConfig)
	}
	return desired != nil && mco.SameOS(desired, p.TargetConfig) && (current == nil || !mco.SameOS(current, p.TargetConfig))
}

// osFailure is for a node that wants its pool's target, and last failed in rpm-ostree.
func (p *pool) osFailure(n *cluster.Node, r mco.Reason) *Finding {
	if r.Kind == mco.ReasonOSUnwell || p.TargetConfig == nil || r.Image != "" && r.Image == p.TargetConfig.OSImageURL {
		return p.osUpdateFailed(n, r)
	}
	// A rollback that fails names the image that the node runs, which its pool's older renders have too.
	current := p.Configs[n.CurrentConfig]
	abandonedImage := r.Image != "" && (current == nil || current.OSImageURL != r.Image) &&
		p.anotherRender(func(c *cluster.Config) bool { return c.OSImageURL == r.Image && c.Name != n.CurrentConfig })
	turnedBack := n.Cordoned && !n.UpdatePending() && p.mayHaveTurnedBack(n)
	if drainedFor := mco.DrainedFor(n); abandonedImage || turnedBack || drainedFor != "" && drainedFor != n.DesiredConfig {
		return recovering("The node has been given a config without the OS change that failed.")
	}
	return p.osUpdateFailed(n, r)
}

func (p *pool) osUpdateFailed(n *cluster.Node, r mco.Reason) *Finding {
	f := found(v1alpha1.CauseOSUpdateFailed, "The node's OS cannot be updated: %s", mco.Excerpt(n.Reason))
	if r.Image != "" {
		return f.blame(cluster.ConfigNames(pick.Where(p.Sources, func(c *cluster.Config) bool { return c.OSImageURL == r.Image && !mco.FromRelease(c) }))...).
			advise("The daemon keeps trying. Check that the node can resolve, reach and pull %s, and has room in /sysroot and /boot.", r.Image)
	}
	if r.Kind == mco.ReasonOSUpdate {
		f.blame(cluster.ConfigNames(pick.Where(p.Sources, func(c *cluster.Config) bool {
			changesOS := len(c.Extensions)+len(c.KernelArguments) > 0 || !slices.Contains([]string{"", mco.KernelDefault}, c.KernelType)
			return changesOS && p.IsNew(c) && !mco.FromRelease(c)
		}))...)
	}
	return f.advise("The daemon keeps trying. Look at rpm-ostree status and the journal of rpm-ostreed on the node.")
}
