package diagnosis

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// targetHasSameOSFault reports whether a node that failed on an abandoned config would fail on its pool's target too.
func targetHasSameOSFault(in input) bool {
	p, n, r := in.pool, in.node, in.reason
	current, desired := p.Configs[n.CurrentConfig], p.Configs[n.DesiredConfig]
	switch {
	case r.Kind == mco.ReasonOSUnwell:
		return true
	case n.CurrentConfig == p.Target.Name || p.TargetConfig == nil:
		return false
	case mayBeMendedByFiles(in):
		return false
	case r.Image != "":
		return r.IsAbout(p.TargetConfig.OSImageURL) || r.IsAbout(p.TargetConfig.ExtensionsImage) || desired != nil && mco.SameOS(desired, p.TargetConfig)
	}
	return desired != nil && mco.SameOS(desired, p.TargetConfig) && (current == nil || !mco.SameOS(current, p.TargetConfig))
}

// pullFiles matches the files that decide where a node pulls from, as whom, and what it trusts.
var pullFiles = regexp.MustCompile(`^(/etc/containers/|/etc/pki/|/etc/docker/certs\.d/|/var/lib/kubelet/config\.json$|/etc/mco/proxy\.env$)`)

// mayBeMendedByFiles reports whether the target changes how the image that failed is pulled. The daemon writes files first.
func mayBeMendedByFiles(in input) bool {
	desired, target := in.pool.Configs[in.node.DesiredConfig], in.pool.TargetConfig
	pullFailures := []mco.OSFailure{mco.OSUnknown, mco.OSNameNotResolved, mco.OSNetwork, mco.OSCertificate, mco.OSAuthorization, mco.OSImageMissing, mco.OSSignature}
	if in.reason.Image == "" || !readable(desired) || !readable(target) || !slices.Contains(pullFailures, osErrorOf(in).Class) {
		return false
	}
	// A log that is only late may yet show a cause that no file mends.
	if gap := in.pool.Unread[cluster.PartLogs]; osErrorOf(in).Class == mco.OSUnknown && (gap == cluster.GapPending || gap == cluster.GapFailed || gap == cluster.GapTooMany) {
		return false
	}
	return slices.ContainsFunc(mco.Changes(desired, target), func(c mco.Change) bool { return pullFiles.MatchString(c.Key) })
}

// osFailure is for a node that wants its pool's target, and last failed in rpm-ostree.
func osFailure(in input) *Finding {
	p, n, r := in.pool, in.node, in.reason
	if r.Kind == mco.ReasonOSUnwell || p.TargetConfig == nil || r.IsAbout(p.TargetConfig.OSImageURL) {
		return osUpdateFailed(in)
	}
	// A rollback that fails names the image that the node runs, which its pool's older renders have too.
	current := p.Configs[n.CurrentConfig]
	abandonedImage := (current == nil || !r.IsAbout(current.OSImageURL)) &&
		p.anotherRender(func(c *cluster.Config) bool { return r.IsAbout(c.OSImageURL) && c.Name != n.CurrentConfig })
	turnedBack := n.Cordoned && !n.UpdatePending() && p.mayHaveTurnedBack(n)
	if drainedFor := mco.DrainedFor(n); abandonedImage || turnedBack || drainedFor != "" && drainedFor != n.DesiredConfig {
		return recovering("The node has been given a config without the OS change that failed.")
	}
	return osUpdateFailed(in)
}

func osErrorOf(in input) mco.OSError {
	return mco.OSErrorOf(in.node, in.reason, in.pool.Logs.Daemon[in.node.Name])
}

// osUpdateFailed explains a failed OS update by its class.
func osUpdateFailed(in input) *Finding {
	failure := osErrorOf(in)
	cure := osCures[failure.Class]
	summary := "The node's OS cannot be updated"
	if cure.because != "" {
		summary += ", because " + cure.because
	}
	f := found(v1alpha1.CauseOSUpdateFailed, "%s: %s", summary, mco.Gist(failure.Text)).blame(osCulprits(in, failure)...)
	if sources := imageSources(in); len(sources) > 0 && len(f.Culprits) == 0 {
		f.advise("The image is set by %s.", text.List(sources))
	}
	f.advise("%s", withImage(cure.advice, in.reason.Image))
	if failure.Class != mco.OSNotFinalized {
		f.advise(keepsTrying)
	}
	old := func(name string) bool { return slices.Contains(in.pool.Completed.Sources, name) }
	if failure.Uninstallable() && len(f.Culprits) == 1 && old(f.Culprits[0]) {
		f.withhold(v1alpha1.WithheldUnsafe, "%s was part of the pool's last complete rollout, so a quarantine would take away more than the fault", f.Culprits[0])
	}
	switch {
	case failure.Line != nil:
		return f.citeLog(*failure.Line)
	case failure.Class != mco.OSUnknown:
		return f
	case in.reason.Image != "":
		f.Provisional = logMayBlameNewConfig(in, f.Culprits)
		f.advise("Check that the node can resolve, reach and pull %s, and has room in /sysroot and /boot.", in.reason.Image)
	}
	if mco.SaysNoCause(in.node.Reason) {
		f.advise("Its reason gives no cause. %s", whereIsTheLog(in))
	}
	return f
}

// withImage fills in the command that tests a pull, or leaves it out if the error names no image.
func withImage(advice, image string) string {
	if image == "" {
		return strings.TrimSuffix(advice, testPull)
	}
	return strings.Replace(advice, "IMAGE", image, 1)
}

// osCulprits names no config for a fault of the host or the network, or for one that other nodes have got past.
func osCulprits(in input, failure mco.OSError) []string {
	p := in.pool
	provenElsewhere := in.node.DesiredConfig == p.Target.Name && p.doneOnTarget()
	switch {
	case failure.Class.HostOrPassing() || in.reason.Kind == mco.ReasonOSUnwell || provenElsewhere:
		return nil
	case failure.Class == mco.OSPackage:
		return packageSources(p.Pool, failure.Text)
	case failure.Class == mco.OSKernelArgument:
		return argumentSources(p.Pool, failure.Text)
	case in.reason.Image != "":
		return imageSources(in)
	case failure.Class != mco.OSUnknown:
		return nil
	}
	return cluster.ConfigNames(pick.Where(p.Sources, func(c *cluster.Config) bool {
		changesOS := len(c.Extensions)+len(c.KernelArguments) > 0 || cmp.Or(c.KernelType, mco.KernelDefault) != mco.KernelDefault
		return changesOS && p.IsNew(c) && !mco.FromRelease(c)
	}))
}

// imageSources names those of somebody's own configs that set the image in the error.
func imageSources(in input) []string {
	return cluster.ConfigNames(pick.Where(in.pool.Sources, func(c *cluster.Config) bool {
		return (in.reason.IsAbout(c.OSImageURL) || in.reason.IsAbout(c.ExtensionsImage)) && !mco.FromRelease(c)
	}))
}

var (
	// commandOutput matches where the command in an error ends, and what it printed begins.
	commandOutput = regexp.MustCompile(`rpm-ostree [^:]*(:\S[^:]*)*: `)
	namesPackages = regexp.MustCompile(`(?i)packages? not found|could not depsolve|nothing provides`)
	notOnHost     = regexp.MustCompile(`(?i)no (karg|key)|not found|failed to find`)
)

// outputOf returns what the command in an error printed.
func outputOf(err string) string {
	if at := commandOutput.FindStringIndex(err); at != nil {
		return err[at[1]:]
	}
	return err
}

// packageSources blames a config however old it is, since an upgrade can take its package away. The command lists
// innocent packages too, so it counts only if the output names none.
func packageSources(p *fault.Pool, err string) []string {
	output := outputOf(err)
	named := pick.Where(p.Blamable(), func(c *cluster.Config) bool { return mco.BringsPackageIn(c, output) })
	if len(named) == 0 && !namesPackages.MatchString(output) {
		named = p.Suspects(func(c *cluster.Config) bool { return mco.BringsPackageIn(c, err) })
	}
	return cluster.ConfigNames(named)
}

// argumentSources blames the new configs with kernel arguments, unless the host lacks one that it should have.
func argumentSources(p *fault.Pool, err string) []string {
	if notOnHost.MatchString(err) {
		return nil
	}
	return cluster.ConfigNames(pick.Where(p.Sources, func(c *cluster.Config) bool {
		return len(c.KernelArguments) > 0 && p.IsNew(c) && !mco.FromRelease(c)
	}))
}
