package dump

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// origin is what was collected together: a must-gather's tree, a file, or the files of a directory that complete each other.
type origin struct {
	// name is for messages. home and inTree are as in a place.
	name, home string
	inTree     bool
	// joined is the file that it is a piece of, if several dumps have been joined into one.
	joined *holding

	records map[key]*record
	// byScope has the names of the records.
	byScope map[scope][]string
	logs    []*scannedLog
	// collected has the scopes that it has looked at, and damaged those that may have lost objects.
	collected, damaged sets.Set[scope]
	// unconfined has the kinds that it may have from every namespace.
	unconfined      sets.Set[string]
	warnings, notes []string

	// now is the latest time that it mentions, and ran is when a must-gather says that it ran.
	now, ran time.Time
	// version is the highest resourceVersion.
	version uint64
	// whole is true if it is a dump of the cluster, and not just of some objects.
	whole bool
}

func newOrigin(name string, at place) *origin {
	return &origin{
		name: name, home: at.home, inTree: at.inTree,
		records: map[key]*record{}, byScope: map[scope][]string{}, collected: sets.New[scope](), damaged: sets.New[scope](),
		unconfined: sets.New[string](),
	}
}

// names returns those of the objects of a kind that has no namespace.
func (o *origin) names(kind string) []string { return o.byScope[scope{kind: kind}] }

// note takes all that a file says apart from its records.
func (o *origin) note(h *holding) {
	o.ran, o.now = latest(o.ran, h.ran), latest(o.now, h.ran)
	o.collected.Insert(h.listed...)
	o.damaged.Insert(h.damaged...)
	o.unconfined.Insert(h.unconfinedKinds()...)
	if h.place.kind != "" {
		o.collected.Insert(h.place.scope)
	}
	if h.warning != "" {
		o.warnings = append(o.warnings, h.warning)
	}
	if h.log != nil {
		o.logs = append(o.logs, h.log)
	}
}

func (o *origin) keepAll(records []record) {
	for i := range records {
		o.keep(&records[i])
	}
}

func (o *origin) keep(r *record) {
	o.now, o.version = latest(o.now, r.latest), max(o.version, r.version)
	o.collected.Insert(r.scope)
	old := o.records[r.key]
	if old == nil {
		o.byScope[r.scope] = append(o.byScope[r.scope], r.name)
	}
	if old == nil || r.outdoes(old) {
		o.records[r.key] = r
	}
}

// forget drops the objects of a scope that are gone.
func (o *origin) forget(s scope, gone func(key) bool) {
	o.byScope[s] = slices.DeleteFunc(o.byScope[s], func(name string) bool {
		k := key{s, name}
		if gone(k) {
			delete(o.records, k)
		}
		return o.records[k] == nil
	})
}

func (o *origin) absorb(other *origin) {
	for _, k := range slices.SortedFunc(maps.Keys(other.records), compareKeys) {
		o.keep(other.records[k])
	}
	o.now, o.ran, o.inTree = latest(o.now, other.now), latest(o.ran, other.ran), o.inTree || other.inTree
	o.logs, o.warnings = append(o.logs, other.logs...), append(o.warnings, other.warnings...)
	maps.Copy(o.collected, other.collected)
	maps.Copy(o.damaged, other.damaged)
	maps.Copy(o.unconfined, other.unconfined)
}

// isWhole asks for as many nodes as the pools count, and for each pool's first source, which the release provides.
func (o *origin) isWhole() bool {
	counted := 0
	for _, name := range o.names(kindPool) {
		pool := o.records[key{scope{kind: kindPool}, name}].pool
		if sources := pool.Target.Sources; len(sources) > 0 && o.records[key{scope{kind: kindConfig}, slices.Min(sources)}] == nil {
			return false
		}
		counted += pool.MachineCount
	}
	return len(o.names(kindPool)) > 0 && len(o.names(kindNode)) >= max(counted, 1) && o.collected.Has(scope{kind: kindConfig})
}

// isSiblingOf reports whether the two could be the roots that one must-gather has for its images.
func (o *origin) isSiblingOf(other *origin) bool {
	const longestRun = time.Hour
	return o.inTree && other.inTree && path.Dir(o.home) == path.Dir(other.home) && o.now.Sub(other.now).Abs() <= longestRun
}

// isImageRoot tells such a root from a directory that a person has named.
func (o *origin) isImageRoot() bool {
	return strings.Contains(path.Base(o.home), "sha256") || strings.HasPrefix(path.Base(path.Dir(o.home)), "must-gather.local")
}
