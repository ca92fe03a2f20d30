package preflight

import (
	"cmp"
	"slices"
	"strings"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// hasSources reports whether the snapshot has all the configs that the pool selects, as far as that can be told.
func (a *assessor) hasSources(p *fault.Pool) bool {
	return a.Live || len(p.Sources) > 0 && len(p.Absent) == 0
}

func (a *assessor) removedFeatures() {
	to := a.To
	switch {
	case !to.Known():
		a.leaveOut("What the next release drops: name it with --to.")
		return
	case a.withinMinor():
		return
	case !a.from.Known():
		a.cannotJudge("What the upgrade to %s drops: the cluster's own release is not known.%s", to, a.addToDump("clusterversion"))
	case !to.Checked():
		a.cannotJudge("What %s drops: this program knows the releases up to %s. Use a newer one.", to, mco.NewestRelease())
	}
	if !to.Checked() {
		to = mco.NewestRelease()
		to.OKD = a.To.OKD
	}
	for _, p := range a.pools {
		a.removedFrom(p, to)
	}
}

// removedFrom looks at the target too, which is all that a dump may have.
func (a *assessor) removedFrom(p *fault.Pool, to mco.Release) {
	configs := []*cluster.Config{mco.Merge(p.Sources, a.from)}
	if p.TargetConfig != nil {
		configs = append(configs, p.TargetConfig)
	} else if !a.hasSources(p) {
		a.cannotJudge("What pool %s uses that %s drops: its MachineConfigs were not read.%s", p.Name, a.To, a.addToDump("machineconfigs"))
	}
	if to.Has(mco.MayLackRunc) && slices.ContainsFunc(configs, func(c *cluster.Config) bool { return c.Redacted || c.Stripped }) {
		a.leaveOut("Which container runtime pool %s asks for: the dump hides its files.", p.Name)
	}
	var removals []mco.Removal
	for _, c := range configs {
		removals = append(removals, pick.Without(mco.Dropped(c, a.from, to), removals)...)
	}
	for _, removal := range removals {
		verdict := ", which " + a.To.String() + " does not have."
		if !removal.Certain {
			verdict = ", which " + a.To.String() + " may not have."
		}
		culprits := pick.Where(p.Sources, func(c *cluster.Config) bool { return slices.Contains(mco.Dropped(c, a.from, to), removal) })
		a.add(aboutPool(p.Name, Risk{
			Severity: blocksIf(removal.Certain), Culprits: cluster.ConfigNames(culprits), Summary: "The pool uses " + removal.What + verdict, Advice: removal.Advice,
		}))
	}
}

// prebuiltPrefix begins the name of the config with which the MCO itself carries a pool into image mode at its installation.
const prebuiltPrefix = "10-prebuiltimage-osimageurl-"

func overridesImage(c *cluster.Config) bool {
	return c.OSImageURL != "" && !mco.FromRelease(c) && !strings.HasPrefix(c.Name, prebuiltPrefix)
}

func (a *assessor) overriddenImages() {
	if cmp.Or(a.To, a.from).Lacks(mco.OverridesOSImage) {
		return
	}
	var unread []string
	for _, p := range a.pools {
		culprits := cluster.ConfigNames(pick.Where(p.Sources, overridesImage))
		if len(culprits) > 0 {
			a.add(aboutPool(p.Name, Risk{
				Severity: Warns, Culprits: culprits,
				Summary: "The osImageURL of " + text.List(culprits) + " overrides the release's. The upgrade would report success, and leave the nodes with that image's OS, kubelet and CRI-O.",
				Advice:  "Build the image again on the new release's base and change osImageURL with the upgrade, or remove the override first.",
			}))
		} else if !a.hasSources(p) {
			unread = append(unread, p.Name)
		}
	}
	if len(unread) > 0 {
		a.leaveOut("Whether a config overrides the OS image of %s: not all the MachineConfigs were read.", text.List(unread))
	}
}

// noteCopies tells of configs that may have been copied from the MCO's own. No object says for certain who wrote one.
func (a *assessor) noteCopies() {
	copies := pick.Where(a.SortedConfigs(), func(c *cluster.Config) bool {
		return c.Generated && !c.Rendered && c.Owner == "" && !mco.NamedLikeRelease(c.Name) && fault.AnySelects(a.pools, c)
	})
	if len(copies) > 0 {
		a.note("The MCO's mark is on %s, with no name or owner of the MCO's. The next release renders no pool with a copy that has it, so remove the annotation %s from any copy.",
			text.List(cluster.ConfigNames(copies)), mco.GeneratedByAnnotation)
	}
}
