package diagnosis

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// imageBuildFailed is for a pool in image mode. Before 4.20 only the build itself tells.
func imageBuildFailed(p *pool) *Finding {
	config, build := currentBuild(p)
	reported := p.Conditions[mco.ConditionImageBuildDegraded]
	var f *Finding
	switch {
	case build == nil && reported.True:
		f = found(v1alpha1.CauseImageBuildFailed, "The pool's OS image could not be built.").began(reported.Since)
	case build == nil:
		return nil
	case build.Failed.True:
		f = found(v1alpha1.CauseImageBuildFailed, "The pool's OS image could not be built: the MachineOSBuild %s has failed.", build.Name).
			citeCondition("MachineOSBuild", build.Name, "Failed", build.Failed).began(build.Failed.Since)
	case build.Interrupted.True && !p.within(build.Interrupted.Since, renderLimit): // a rebuild interrupts the build that it replaces
		f = found(v1alpha1.CauseImageBuildFailed, "The pool's OS image was not built: the MachineOSBuild %s was interrupted, and no other has started.", build.Name).
			citeCondition("MachineOSBuild", build.Name, "Interrupted", build.Interrupted).began(build.Interrupted.Since)
	default:
		return nil
	}
	if reported.True {
		f.citeCondition(string(v1alpha1.SubjectPool), p.Name, mco.ConditionImageBuildDegraded, reported)
	}
	return p.planRebuild(adviseOnBuild(f, config, build), build)
}

func adviseOnBuild(f *Finding, config string, build *cluster.ImageBuild) *Finding {
	if build != nil && build.Job != "" {
		f.advise("The cause is in the log of the build's pod: oc -n %s logs job/%s --all-containers", mco.Namespace, text.ShellQuote(build.Job))
	} else {
		f.advise("The cause is in the log of the build's pod, whose name starts with build- in the namespace %s.", mco.Namespace)
	}
	if config == "" {
		return f.advise("Correct the pool's MachineOSConfig, which starts a new build. No node is updated until one succeeds.")
	}
	return f.advise("No node is updated until a build succeeds. If the fault is in the MachineOSConfig %s or in a MachineConfig, correct it, which starts a new build.", config)
}

// currentBuild returns the name of the pool's MachineOSConfig and the build that the pool waits for, as far as the snapshot has them.
func currentBuild(p *pool) (config string, build *cluster.ImageBuild) {
	var named string
	if c := p.ImageConfigOf(p.Name); c != nil {
		config, named = c.Name, c.CurrentBuild
	} else if p.Live && p.Unread[cluster.PartImageBuilds] == "" {
		return "", nil // the pool has left image mode, and its builds are being removed
	}
	builds := pick.Where(p.ImageBuilds, func(b *cluster.ImageBuild) bool {
		return b.Name == named || b.Config == p.Target.Name && b.Config != "" && (config == "" || b.ImageConfig == config)
	})
	if builds = pick.Prefer(builds, func(b *cluster.ImageBuild) bool { return b.Name == named }); len(builds) == 0 {
		return config, nil
	}
	build = slices.MaxFunc(builds, func(a, b *cluster.ImageBuild) int { return a.Changed.Compare(b.Changed) })
	return build.ImageConfig, build
}

// pinnedImagesFailed goes by the MachineConfigNodes. The pool's own condition stays False in 4.20.
func pinnedImagesFailed(p *pool) *Finding {
	f := found(v1alpha1.CausePinnedImagesFailed, "The pool's nodes cannot pull their pinned images.")
	failedSets, errors := sets.New[string](), sets.New[string]()
	var since time.Time
	for _, report := range pinFailures(p) {
		if f.Nodes = append(f.Nodes, report.Node); since.IsZero() || report.PinnedImages.Since.Before(since) {
			since = report.PinnedImages.Since
		}
		if message := report.PinnedImages.Message; len(report.FailedSets) == 0 && !errors.Has(message) {
			f.citeCondition("MachineConfigNode", report.Node, mco.ConditionPinnedImagesDegraded, report.PinnedImages)
			errors.Insert(message)
		}
		for _, set := range slices.Sorted(maps.Keys(report.FailedSets)) {
			if message := report.FailedSets[set]; !errors.Has(message) {
				f.cite("PinnedImageSet "+set+" in MachineConfigNode/"+report.Node, message)
				errors.Insert(message)
			}
			failedSets.Insert(set)
		}
	}
	if reported := p.Conditions[mco.ConditionPinnedImagesDegraded]; reported.True && !p.within(reported.Since, pinLimit) {
		f.citeCondition(string(v1alpha1.SubjectPool), p.Name, mco.ConditionPinnedImagesDegraded, reported).began(reported.Since)
		errors.Insert(reported.Message)
	} else if len(f.Nodes) == 0 {
		return nil
	}
	if len(failedSets) > 0 {
		f.Summary = "The pool's nodes cannot pull the images of the PinnedImageSet " + text.List(sets.List(failedSets)) + "."
	}
	return f.advise("%s The daemon keeps trying. Each node's error is in: oc get machineconfignodes -o yaml", pinAdvice(sets.List(errors))).began(since)
}

// pinFailures returns the reports of the pool's nodes that have lasted. For a node that a dump lacks, the report names the pool.
func pinFailures(p *pool) (reports []*cluster.NodeReport) {
	for _, name := range slices.Sorted(maps.Keys(p.NodeReports)) {
		r := p.NodeReports[name]
		inPool := p.members.PoolOf(name) == p.Pool.Pool || !p.Live && p.Nodes[name] == nil && r.Pool == p.Name
		if inPool && r.PinnedImages.True && !p.passing(r.PinnedImages.Since, patienceFor(r), "the pinned images of pool %s have been failing", p.Name) {
			reports = append(reports, r)
		}
	}
	return reports
}

// patienceFor allows for the daemon, which reports a pull that is merely slow as a failure, and then carries on with it.
func patienceFor(report *cluster.NodeReport) time.Duration {
	for _, message := range report.FailedSets {
		if strings.Contains(message, "incomplete after timeout") {
			return progressLimit
		}
	}
	return pinLimit
}

func pinAdvice(errors []string) string {
	if slices.ContainsFunc(errors, func(message string) bool { return strings.Contains(message, "storage available") }) {
		return "Free some space under /var on those nodes, or pin fewer images: 16 GiB must stay free."
	}
	return "Check that each image in the set exists under that digest, and that the nodes can reach its registry with the cluster's pull secret. Correct or delete the set if not."
}
