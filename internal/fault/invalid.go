package fault

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

// BadExtensions is the fault of extensions that the release does not ship, or nil if there are none.
func (p *Pool) BadExtensions(names []string) *Fault {
	if len(names) == 0 {
		return nil
	}
	unknown := sets.New(names...)
	suspects := p.Suspects(func(c *cluster.Config) bool { return unknown.HasAny(c.Extensions...) })
	return found(v1alpha1.CauseInvalidConfig, "This release has no extension %s.", mco.Sanitize(text.List(names), MaxPath)).
		blame(p.Culprits(suspects)...).advise("Correct or remove the extension.")
}

// BadModes is the fault of files whose mode no disk can have, or nil if there are none.
func (p *Pool) BadModes(paths []string) *Fault {
	if len(paths) == 0 {
		return nil
	}
	bad := sets.New(paths...)
	suspects := p.Suspects(func(c *cluster.Config) bool { return bad.HasAny(mco.BadModes(c)...) })
	return found(v1alpha1.CauseInvalidConfig, "The mode of %s is above 0777, so every node fails validation after its reboot.", mco.Sanitize(paths[0], MaxPath)).
		blame(p.Culprits(suspects)...).advise("Correct the mode. JSON takes it in decimal: 420 for 0644.")
}

// Invalid finds the sources behind an error about an invalid config. It returns nil if none shows it.
func (p *Pool) Invalid(r mco.Reason, text string) *Fault {
	if len(r.Names) > 0 {
		return p.BadExtensions(r.Names)
	}
	problem := func(c *cluster.Config) string {
		switch {
		case strings.Contains(text, "64k-pages is only") && c.KernelType == mco.Kernel64kPages:
			return "the 64k-pages kernel is only for aarch64 nodes"
		case strings.Contains(text, "kernel-devel extension") && (slices.Contains(c.Extensions, "kernel-devel") || c.KernelType == mco.KernelRealtime):
			return "the kernel-devel extension needs the default kernel"
		}
		return mco.Problem(c, p.Release, r.NewestIgnition)
	}
	// Any one of these stops the render, so an old one is as much to blame as a new one.
	broken := pick.Where(p.Sources, func(c *cluster.Config) bool { return problem(c) != "" })
	if strings.Contains(text, "kernel-devel extension") {
		broken = pick.Prefer(broken, p.IsNew)
	}
	if len(broken) == 0 {
		return nil
	}
	return found(v1alpha1.CauseInvalidConfig, "%s is not valid: %s.", broken[0].Name, problem(broken[0])).
		blame(cluster.ConfigNames(broken)...).advise("Correct the config; oc mcr check -f tests it before it is applied.")
}
