package mco

import (
	"cmp"
	"maps"
	"slices"

	"mcremediation.io/operator/internal/cluster"
)

// Merge predicts the config that a release's MCO renders from these sources.
// Its OS image is empty unless a source names one.
func Merge(sources []*cluster.Config, release Release) *cluster.Config {
	merged := &cluster.Config{Rendered: true, KernelType: KernelDefault}
	count := 0
	for _, source := range sources {
		count += len(source.Entries)
	}
	merged.Entries = slices.Grow(merged.Entries, count)
	for _, source := range mergeOrder(sources, release) {
		if merged.KernelType != KernelRealtime || !release.DropsFIPSAfterRealtime() {
			merged.FIPS = merged.FIPS || source.FIPS
		}
		if source.KernelType == KernelRealtime || source.KernelType == Kernel64kPages {
			merged.KernelType = source.KernelType
		}
		if source.Generated || !release.Lacks(OverridesOSImage) {
			merged.OSImageURL = cmp.Or(source.OSImageURL, merged.OSImageURL)
			merged.ExtensionsImage = cmp.Or(source.ExtensionsImage, merged.ExtensionsImage)
		}
		merged.KernelArguments = append(merged.KernelArguments, source.KernelArguments...)
		merged.Extensions = append(merged.Extensions, source.Extensions...)
		merged.Entries = appendEntries(merged.Entries, source, release)
		for id, reading := range source.Readings {
			cluster.Put(&merged.Readings, id, reading)
		}
		merged.Redacted = merged.Redacted || source.Redacted
		merged.Stripped = merged.Stripped || source.Stripped
	}
	merged.Entries = mergeEntries(merged.Entries)
	maps.DeleteFunc(merged.Readings, func(id cluster.EntryID, reading cluster.Reading) bool {
		entry, _ := merged.Entry(id.Kind, id.Key)
		return entry.Content != reading.Content
	})
	return merged
}

func appendEntries(entries []cluster.Entry, source *cluster.Config, release Release) []cluster.Entry {
	start := len(entries)
	entries = append(entries, source.Entries...)
	if release.Has(MergesCompression) {
		files := entries[start:][:len(source.EntriesOf(cluster.KindFile))]
		for i := range files {
			files[i].Compressed = cmp.Or(files[i].Compressed, cluster.Off)
		}
	}
	return entries
}

// Declarers returns the sources that declare each file, unit and drop-in, in the order in which they are merged.
func Declarers(sources []*cluster.Config, release Release) map[cluster.EntryID][]*cluster.Config {
	declarers := map[cluster.EntryID][]*cluster.Config{}
	for _, source := range mergeOrder(sources, release) {
		for _, entry := range source.Entries {
			if entry.Kind <= cluster.KindDropin {
				declarers[entry.ID()] = append(declarers[entry.ID()], source)
			}
		}
	}
	return declarers
}

// mergeOrder is by name. From 4.15 the worker configs go first, so that a custom pool's own override them.
func mergeOrder(sources []*cluster.Config, release Release) []*cluster.Config {
	rank := func(c *cluster.Config) int {
		if !release.Lacks(MergesWorkerConfigsFirst) && c.Labels[RoleLabel] == WorkerPool {
			return 0
		}
		return 1
	}
	return slices.SortedFunc(slices.Values(sources), func(a, b *cluster.Config) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name))
	})
}

// Equivalent reports whether two configs are known to put the same things on a node.
func Equivalent(a, b *cluster.Config) bool {
	hidden := a.Redacted || a.Stripped || b.Redacted || b.Stripped
	return !hidden && a.FIPS == b.FIPS && SameOS(a, b) && len(Changes(a, b)) == 0
}

// SameOS reports whether two configs agree on the image, the kernel, its arguments and the extensions.
func SameOS(a, b *cluster.Config) bool {
	return (a.OSImageURL == b.OSImageURL || a.OSImageURL == "" || b.OSImageURL == "") && SameBesidesImage(a, b)
}

// SameBesidesImage reports whether two configs agree on the kernel, its arguments and the extensions.
func SameBesidesImage(a, b *cluster.Config) bool {
	return cmp.Or(a.KernelType, KernelDefault) == cmp.Or(b.KernelType, KernelDefault) &&
		slices.Equal(a.KernelArguments, b.KernelArguments) && slices.Equal(a.Extensions, b.Extensions)
}

// Change is an entry that one config adds to another, alters or removes.
type Change struct {
	cluster.Entry
	Removed bool
}

// Changes lists how two configs' entries differ, in the order of the entries. Hidden contents count as the same.
func Changes(from, to *cluster.Config) []Change {
	var changes []Change
	for _, entry := range to.Entries {
		if old, found := from.Entry(entry.Kind, entry.Key); !hides(from, entry) && (!found || !SameEntry(old, entry)) {
			changes = append(changes, Change{Entry: entry})
		}
	}
	for _, entry := range from.Entries {
		if _, kept := to.Entry(entry.Kind, entry.Key); !kept && !hides(to, entry) {
			changes = append(changes, Change{Entry: entry, Removed: true})
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cluster.CompareEntries(a.Entry, b.Entry) })
	return changes
}

// hides reports whether a dump has left entries of this kind out of the config.
func hides(c *cluster.Config, entry cluster.Entry) bool {
	return c.Stripped && (entry.Kind == cluster.KindFile || entry.Kind == cluster.KindUser || entry.Kind == cluster.KindCredential)
}

// SameEntry reports whether two entries for one key are not known to differ.
func SameEntry(a, b cluster.Entry) bool {
	a, b = withDefaults(a), withDefaults(b)
	if a.Content == cluster.UnknownContent || b.Content == cluster.UnknownContent {
		a.Content, a.Compressed, a.Options = b.Content, b.Compressed, b.Options // a dump hides them together
	}
	return a == b
}

// withDefaults fills in what the MCO takes an unset field of a file to mean.
func withDefaults(e cluster.Entry) cluster.Entry {
	const defaultMode = 0o644
	e.Mode, e.Compressed, e.Overwrites = cmp.Or(e.Mode, defaultMode), cmp.Or(e.Compressed, cluster.Off), cmp.Or(e.Overwrites, cluster.On)
	return e
}

// At returns what a config declares at a path on the host: a file, a unit, a drop-in, or several of them.
func At(c *cluster.Config, path string) []cluster.Entry {
	var entries []cluster.Entry
	for _, kind := range []cluster.EntryKind{cluster.KindFile, cluster.KindUnit, cluster.KindDropin} {
		if entry, found := c.Entry(kind, path); found {
			entries = append(entries, entry)
		}
	}
	return entries
}

// AgreeOn reports whether two configs are not known to differ at a path on the host.
func AgreeOn(a, b *cluster.Config, path string) bool {
	return slices.EqualFunc(At(a, path), At(b, path), SameEntry)
}
