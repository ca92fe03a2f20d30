package diagnosis

import (
	"cmp"
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// validatedAgainst names the config on the node's disk. After a reboot that is ahead of the node's annotation.
func (p *pool) validatedAgainst(n *cluster.Node, r mco.Reason) string {
	if r.Config != "" {
		return r.Config
	}
	// The drift monitor and the older preflight check name none.
	desired := p.Configs[n.DesiredConfig]
	if current := p.Configs[n.CurrentConfig]; n.Cordoned && readable(current) && readable(desired) && r.Kind == mco.ReasonFileMismatch &&
		(p.clashesIn(n.DesiredConfig, r) || len(mco.At(current, r.Path)) == 0 && len(mco.At(desired, r.Path)) > 0) {
		return n.DesiredConfig
	}
	if desired != nil && r.Image != "" && r.Image == desired.OSImageURL && n.Cordoned {
		return n.DesiredConfig
	}
	return n.CurrentConfig
}

// clashesIn reports whether a failed validation may be down to the named config, which no disk can satisfy.
func (p *pool) clashesIn(config string, r mco.Reason) bool {
	c := p.Configs[config]
	return c != nil && slices.ContainsFunc(slices.Concat(mco.Conflicts(c, p.Release), mco.BadModes(c)),
		func(path string) bool { return cmp.Or(r.Path, path) == path })
}

// failedValidation explains a host that differs from the config on its disk.
func (p *pool) failedValidation(n *cluster.Node, r mco.Reason) *Finding {
	onDisk := p.validatedAgainst(n, r)
	abandoned := onDisk != p.Target.Name && p.Target.Name != "" && !n.ImageMode &&
		(onDisk != n.CurrentConfig || r.Kind == mco.ReasonFileMismatch && p.clashesIn(onDisk, r))
	switch {
	case abandoned && !p.targetExpectsTheSame(r):
		return p.staleDisk(n, onDisk)
	case r.Kind == mco.ReasonImageMismatch:
		return p.imageMismatch(n, r)
	case r.Kind == mco.ReasonKernelArguments:
		return p.kernelArgumentsMissing(r)
	case n.DesiredConfig != p.Target.Name && p.Target.Name != "" && (n.UpdatePending() || onDisk != n.CurrentConfig):
		// Restoring the files first would let the node go on to the abandoned config.
		return p.staleTarget(n)
	}
	return p.fileDrift(n, r, onDisk)
}

// targetExpectsTheSame reports whether a forced update to the target would leave the OS as it is, and so fail again.
func (p *pool) targetExpectsTheSame(r mco.Reason) bool {
	return p.TargetConfig != nil && (r.Image != "" && r.Image == p.TargetConfig.OSImageURL ||
		slices.ContainsFunc(r.Names, func(argument string) bool { return hasArgument(p.TargetConfig, argument) }))
}

func hasArgument(c *cluster.Config, argument string) bool {
	return slices.ContainsFunc(c.KernelArguments, func(given string) bool { return slices.Contains(strings.Fields(given), argument) })
}

func driftedFile(r mco.Reason, config string) *Finding {
	f := found(v1alpha1.CauseFileDrift, "%s differs from %s.", cmp.Or(mco.Sanitize(r.Path, fault.MaxPath), "A managed file or unit"), cmp.Or(config, "the node's config"))
	if r.Path == "" {
		f.advise("The daemon's log names it. Before 4.6 the message is the same for a wrong OS image.")
	}
	return f
}

func (p *pool) fileDrift(n *cluster.Node, r mco.Reason, onDisk string) *Finding {
	f := driftedFile(r, onDisk)
	if mco.Rotated(r.Path) {
		return f.withhold(v1alpha1.WithheldUnsafe, "the MCO replaces this file outside the config, so neither restoring it nor forcing an update lasts. Upgrade to a release that does not validate it")
	}
	f.advise("Restore the file, which needs no reboot. To keep the change, put it in a MachineConfig afterwards.")
	if owners := pick.Where(p.Sources, func(c *cluster.Config) bool { return len(mco.At(c, r.Path)) > 0 }); len(owners) > 0 {
		f.advise("It comes from %s.", text.List(cluster.ConfigNames(owners)))
	}
	// Unless the node had completed the config, only the objects can tell drift from a fault in the config.
	unproven := n.UpdatePending() || onDisk != n.CurrentConfig
	switch {
	case unproven && (!readable(p.Configs[onDisk]) || !readable(p.Configs[n.DesiredConfig])):
		return f.withhold(v1alpha1.WithheldDataMissing, "without the configs' files, drift cannot be told from a clash or a half-written update")
	case p.Release.Lacks(mco.NamesMismatchedFile), r.Path == "" && !p.Release.Known():
		return f.withhold(v1alpha1.WithheldRelease, "releases before 4.6 are not supported")
	}
	f.Steps = []v1alpha1.Step{p.restore(n, onDisk)}
	f.Escalation = p.force(n)
	return f
}

func bootedAnotherImage(n *cluster.Node, r mco.Reason) *Finding {
	f := found(v1alpha1.CauseOSImageMismatch, "The node has booted %s, but its config has %s.",
		cmp.Or(r.Booted, "another image"), cmp.Or(r.Image, "a different one"))
	if _, rootCause, given := strings.Cut(n.Reason, "possible root cause: "); given {
		f.advise("Its last update was not finalized: %s.", strings.TrimSuffix(mco.Excerpt(rootCause), "."))
	}
	return f
}

func (p *pool) imageMismatch(n *cluster.Node, r mco.Reason) *Finding {
	f := bootedAnotherImage(n, r)
	const byHand = "Rebase the node to its config's image by hand, with rpm-ostree"
	switch {
	case !p.Release.Known():
		return f.withhold(v1alpha1.WithheldDataMissing, "a forced update redoes the rebase only from 4.14, and the release is not known. "+byHand)
	case p.Release.Lacks(mco.ForceRebases):
		return f.withhold(v1alpha1.WithheldRelease, "before 4.14 a forced update does not redo the rebase. "+byHand)
	}
	f.Steps = p.force(n)
	return f.advise("Force the update, which rebases the node and reboots it.")
}

func (p *pool) kernelArgumentsMissing(r mco.Reason) *Finding {
	sources := p.Suspects(func(c *cluster.Config) bool {
		return slices.ContainsFunc(r.Names, func(argument string) bool { return hasArgument(c, argument) })
	})
	// A value can be a secret, such as a key for a disk.
	names := pick.Names(r.Names, func(argument string) string { name, _, _ := strings.Cut(argument, "="); return name })
	return found(v1alpha1.CauseKernelArgumentsMissing, "The node booted without kernel arguments that its config has: %s.", mco.Sanitize(text.List(names), fault.MaxPath)).
		blame(cluster.ConfigNames(sources)...).
		advise("If rpm-ostree status shows a staged deployment, drain and reboot the node. If not, add them first with rpm-ostree kargs. A forced update alone reboots and fails again.")
}
