package diagnosis

import (
	"cmp"
	"slices"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// expectsTheSameOS reports whether a forced update to the target would leave the OS as it is, and so fail again.
func expectsTheSameOS(target, onDisk *cluster.Config, r mco.Reason) bool {
	if target == nil {
		return false
	}
	// The error does not tell two secret values of one argument apart, but the configs do.
	return r.IsAbout(target.OSImageURL) || slices.ContainsFunc(r.ArgumentsIn(target), func(argument string) bool {
		return onDisk == nil || argument == mco.Scrub(argument) || slices.Contains(mco.Arguments(onDisk), argument)
	})
}

func bootedAnotherImage(in input) *Finding {
	return explainLoss(found(v1alpha1.CauseOSImageMismatch, "The node has booted %s, but its config has %s.",
		cmp.Or(in.reason.Booted, "another image"), cmp.Or(in.reason.Image, "a different one")), in.node)
}

// explainLoss adds why the node's staged update was dropped, if the node says.
func explainLoss(f *Finding, n *cluster.Node) *Finding {
	rootCause := mco.LostDeployment(n)
	if rootCause == "" {
		return f
	}
	f.Summary = text.Sentences(f.Summary, "Its last update was not finalized:", mco.Gist(rootCause))
	if rootCause == n.FinalizeFailure {
		f.cite("annotation ostree-finalize-staged-failure of Node/"+n.Name, rootCause)
	}
	if class := mco.ClassifyLost(rootCause); class.DiskFull() {
		return f.advise("First make room, since %s. %s", osCures[class].because, osCures[class].advice)
	}
	return f.advise("%s", osCures[mco.OSNotFinalized].advice)
}

func imageMismatch(in input) *Finding {
	p, f := in.pool, bootedAnotherImage(in)
	const byHand = "Rebase the node to its config's image by hand, with rpm-ostree"
	switch {
	case !p.Release.Known():
		return f.withhold(v1alpha1.WithheldDataMissing, "a forced update redoes the rebase only from 4.14, and the release is not known. "+byHand)
	case p.Release.Lacks(mco.ForceRebases):
		return f.withhold(v1alpha1.WithheldRelease, "before 4.14 a forced update does not redo the rebase. "+byHand)
	}
	if f.Steps = p.force(in.node); mco.LostDeployment(in.node) != "" {
		return f
	}
	return f.advise("Force the update, which rebases the node and reboots it.")
}

func kernelArgumentsMissing(in input) *Finding {
	r := in.reason
	sources := in.pool.Suspects(func(c *cluster.Config) bool { return len(r.ArgumentsIn(c)) > 0 })
	f := found(v1alpha1.CauseKernelArgumentsMissing, "The node lacks kernel arguments that its config has: %s.",
		mco.Sanitize(text.List(pick.Names(r.Names, mco.ArgumentName)), fault.MaxPath))
	unmatchable := pick.Where(sources, func(c *cluster.Config) bool { return slices.ContainsFunc(r.ArgumentsIn(c), mco.NeverValidates) })
	if len(unmatchable) > 0 {
		return f.blame(cluster.ConfigNames(unmatchable)...).
			advise("The daemon never finds an argument that has a space within quotes, even if the kernel has it. Remove it from the config, or write it without the space.")
	}
	if mco.LostDeployment(in.node) == "" {
		f.blame(cluster.ConfigNames(sources)...)
	}
	return explainLoss(f, in.node).
		advise("Look at /proc/cmdline on the node. If it has the arguments, a staged deployment lacks them: drop that with rpm-ostree cleanup -p. " +
			"Do not reboot first, which would lose them. If it does not have them, cordon and drain the node, and run " +
			"rpm-ostree kargs --append-if-missing=ARGUMENT --reboot as one command, with that option once for each. A forced update alone reboots and fails again.")
}

// withoutFutileForce keeps any plan from forcing a node whose disk is full, or whose last update was lost for a known cause.
// The force would drain and reboot it into the same fault. Nothing shows when the cause has been mended.
func withoutFutileForce(f *Finding, n *cluster.Node) *Finding {
	if !n.Failed() || !action.Forces(slices.Concat(f.Steps, f.FollowUps, f.Escalation)) {
		return f
	}
	rootCause := mco.LostDeployment(n)
	if rootCause == "" && !mco.ClassifyOS(n.Reason).DiskFull() {
		return f
	}
	if action.Forces(f.Steps) {
		if f.Cause != v1alpha1.CauseOSImageMismatch {
			explainLoss(f, n)
		}
		return f.withhold(v1alpha1.WithheldUnsafe, "a forced update would reboot the node into the same fault. Once that is mended, "+
			"see that its desiredConfig is the pool's target, and force it by hand: create %s on the node", mco.ForceFile)
	}
	f.FollowUps = pick.Where(f.FollowUps, func(step v1alpha1.Step) bool { return !action.Of(step.Action).Forces })
	if action.Forces(f.Escalation) {
		f.Escalation = nil
	}
	return f
}
