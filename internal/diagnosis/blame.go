package diagnosis

import (
	"cmp"
	"slices"
	"strings"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/text"
)

const maxPath = 200

// suspects returns the sources that pass the test, narrowed to the likeliest: those that somebody
// added before the release's own, and new ones before old ones.
func (p *pool) suspects(test func(*cluster.Config) bool) []*cluster.Config {
	suspects := pick.Prefer(pick.Where(p.blamable(), test), func(c *cluster.Config) bool { return !mco.FromRelease(c) })
	return pick.Prefer(suspects, p.isNew)
}

// blamable adds to the sources those that have lost their label, but are still part of the target.
func (p *pool) blamable() []*cluster.Config {
	configs := slices.Clone(p.sources)
	for _, name := range p.Target.Sources {
		if c := p.Configs[name]; c != nil && !slices.Contains(configs, c) {
			configs = append(configs, c)
		}
	}
	return configs
}

// culprits names the suspects. Failing that, it names the new sources that have since been deleted.
func (p *pool) culprits(suspects []*cluster.Config) []string {
	if len(suspects) > 0 && !slices.ContainsFunc(suspects, mco.FromRelease) {
		return cluster.ConfigNames(suspects)
	}
	if gone := pick.Where(p.added(), func(name string) bool { return slices.Contains(p.absent, name) }); len(gone) > 0 {
		return gone
	}
	return cluster.ConfigNames(suspects)
}

// added names the target's sources that somebody has added since the last complete rollout, if that is on record.
func (p *pool) added() []string {
	return pick.Where(p.Target.Sources, func(name string) bool {
		upgradeAddedIt := mco.NamedLikeRelease(name) && !p.Live
		return len(p.Completed.Sources) > 0 && !slices.Contains(p.Completed.Sources, name) && !upgradeAddedIt
	})
}

// unsupported is the finding for changes that the MCO refuses, or nil if there are none.
func (p *pool) unsupported(refused []mco.Change) *Finding {
	if len(refused) == 0 {
		return nil
	}
	// A clue that leads to a new config is better than one that may only be a difference in spelling.
	refused = pick.Prefer(refused, func(change mco.Change) bool {
		return slices.ContainsFunc(p.sources, func(c *cluster.Config) bool { return p.isNew(c) && c.Declares(change.Entry) })
	})
	f := found(v1alpha1.CauseUnsupportedChange, "The pool's next config %s, which the MCO cannot do on a running node.",
		text.List(slices.Compact(pick.Names(refused, describeChange))))
	suspects := p.suspects(func(c *cluster.Config) bool {
		return slices.ContainsFunc(refused, func(change mco.Change) bool {
			own, has := c.Entry(change.Kind, change.Key)
			return has && own.Appends == change.Appends && (own.Content != cluster.NoContent || change.Kind != cluster.KindUser || own.Key != "core")
		})
	})
	if len(suspects) == 0 && refused[0].Removed {
		return f.blame(p.departed()...).advise("Put back what was removed. It can only be dropped by replacing the machines.")
	}
	return f.blame(p.culprits(suspects)...).advise("Take the change back. If it is wanted, replace the machines: it is applied only at installation.")
}

var sectionNames = map[cluster.EntryKind]string{
	cluster.KindDirectory: "directory", cluster.KindLink: "link", cluster.KindDisk: "disk", cluster.KindFilesystem: "filesystem",
	cluster.KindRaid: "RAID array", cluster.KindGroup: "group", cluster.KindUser: "user", cluster.KindFile: "file",
}

func describeChange(change mco.Change) string {
	key := mco.Sanitize(change.Key, maxPath)
	switch {
	case change.Appends:
		return "appends to " + key
	case change.Kind == cluster.KindCredential:
		return "sets a password"
	case change.Kind == cluster.KindKernelArgument:
		return "changes Ignition's own kernelArguments"
	case change.Removed:
		return "removes " + sectionNames[change.Kind] + " " + key
	default:
		return "sets up " + sectionNames[change.Kind] + " " + key
	}
}

// conflict is the finding for paths that are both a file and a unit or drop-in, or nil if there are none.
func (p *pool) conflict(paths []string) *Finding {
	if len(paths) == 0 {
		return nil
	}
	involved := func(c *cluster.Config) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return slices.ContainsFunc(mco.At(c, path), mco.Occupies) })
	}
	suspects := pick.Prefer(p.suspects(involved), func(c *cluster.Config) bool {
		return p.completed != nil && slices.ContainsFunc(mco.At(c, paths[0]), func(e cluster.Entry) bool { return !p.completed.Declares(e) })
	})
	side := func(kinds ...cluster.EntryKind) string {
		sources := pick.Where(p.blamable(), func(c *cluster.Config) bool {
			return slices.ContainsFunc(mco.At(c, paths[0]), func(e cluster.Entry) bool { return slices.Contains(kinds, e.Kind) && mco.Occupies(e) })
		})
		return cmp.Or(text.List(cluster.ConfigNames(sources)), "one config")
	}
	return found(v1alpha1.CausePathConflict, "%s is a file in %s, and a unit or drop-in in %s. No disk can satisfy both.",
		mco.Sanitize(paths[0], maxPath), side(cluster.KindFile), side(cluster.KindUnit, cluster.KindDropin)).
		blame(p.culprits(suspects)...).
		advise("Give the unit or drop-in another name, or declare it as a file to override the other.")
}

// badExtensions is the finding for extensions that the release does not ship, or nil if there are none.
func (p *pool) badExtensions(names []string) *Finding {
	if len(names) == 0 {
		return nil
	}
	suspects := p.suspects(func(c *cluster.Config) bool {
		return slices.ContainsFunc(c.Extensions, func(name string) bool { return slices.Contains(names, name) })
	})
	return found(v1alpha1.CauseInvalidConfig, "This release has no extension %s.", mco.Sanitize(text.List(names), maxPath)).
		blame(p.culprits(suspects)...).advise("Correct or remove the extension.")
}

// badModes is the finding for files whose mode no disk can have, or nil if there are none.
func (p *pool) badModes(paths []string) *Finding {
	if len(paths) == 0 {
		return nil
	}
	suspects := p.suspects(func(c *cluster.Config) bool {
		return slices.ContainsFunc(mco.BadModes(c), func(path string) bool { return slices.Contains(paths, path) })
	})
	return found(v1alpha1.CauseInvalidConfig, "The mode of %s is above 0777, so every node fails validation after its reboot.", mco.Sanitize(paths[0], maxPath)).
		blame(p.culprits(suspects)...).advise("Correct the mode. JSON takes it in decimal: 420 for 0644.")
}

// invalid finds the sources behind an error about an invalid config. It returns nil if none shows it.
func (p *pool) invalid(r mco.Reason, text string) *Finding {
	if len(r.Names) > 0 {
		return p.badExtensions(r.Names)
	}
	problem := func(c *cluster.Config) string {
		switch {
		case strings.Contains(text, "64k-pages is only") && c.KernelType == mco.Kernel64kPages:
			return "the 64k-pages kernel is only for aarch64 nodes"
		case strings.Contains(text, "kernel-devel extension") && (slices.Contains(c.Extensions, "kernel-devel") || c.KernelType == mco.KernelRealtime):
			return "the kernel-devel extension needs the default kernel"
		}
		return mco.Problem(c, p.release, r.NewestIgnition)
	}
	// Any one of these stops the render, so an old one is as much to blame as a new one.
	broken := pick.Where(p.sources, func(c *cluster.Config) bool { return problem(c) != "" })
	if strings.Contains(text, "kernel-devel extension") {
		broken = pick.Prefer(broken, p.isNew)
	}
	if len(broken) == 0 {
		return nil
	}
	return found(v1alpha1.CauseInvalidConfig, "%s is not valid: %s.", broken[0].Name, problem(broken[0])).
		blame(cluster.ConfigNames(broken)...).advise("Correct the config; oc mcr check -f tests it before it is applied.")
}
