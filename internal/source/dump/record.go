package dump

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/manifest"
)

// key names an object.
type key struct {
	scope
	name string
}

func (k key) String() string {
	if k.namespace != "" {
		return k.kind + " " + k.namespace + "/" + k.name
	}
	return k.kind + " " + k.name
}

func compareKeys(a, b key) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
}

// record is what is kept of one copy of an object. A healthy one has a record too, so that it can outdo an older one that failed.
type record struct {
	key
	// version is the resourceVersion, or 0.
	version uint64
	// latest is the last time that it mentions, of those that cannot lie ahead.
	latest time.Time
	// fullness tells a whole copy from a trimmed or a redacted one.
	fullness int
	// heartbeat is a node's last one. It orders copies that have no version.
	heartbeat time.Time
	// marks are the same in every dump of one cluster.
	marks []mark
	// state sums up what an answer can rest on, so that two copies can be compared.
	state string
	// One of these is set for a node, a pool, a config or a pod.
	node   *cluster.Node
	pod    *cluster.Pod
	pool   *cluster.Pool
	config *cluster.Config
	// add puts the object's projection into a snapshot. It is nil if there is nothing to add.
	add func(*assembly)
}

func (r *record) saw(times ...time.Time) { r.latest = latest(r.latest, times...) }

func (r *record) sawConditions(conditions []metav1.Condition) {
	for _, c := range conditions {
		r.saw(c.LastTransitionTime.Time)
	}
}

func latest(last time.Time, times ...time.Time) time.Time {
	for _, at := range times {
		if at.After(last) {
			last = at.UTC()
		}
	}
	return last
}

// order is positive if this copy is known to be newer than the other, negative if older, and 0 if nothing tells.
func (r *record) order(other *record) int {
	if r.version != 0 && other.version != 0 && r.version != other.version {
		return cmp.Compare(r.version, other.version)
	}
	if !r.heartbeat.IsZero() && !other.heartbeat.IsZero() {
		return r.heartbeat.Compare(other.heartbeat)
	}
	return 0
}

// outdoes reports whether this is the better of two copies: the newer, or else the server's, or else the fuller.
func (r *record) outdoes(other *record) bool {
	return cmp.Or(r.order(other), cmp.Compare(r.version, other.version), r.latest.Compare(other.latest), cmp.Compare(r.fullness, other.fullness)) > 0
}

// contradicts reports whether two copies could lead to different answers.
func (r *record) contradicts(other *record) bool {
	if isLegible(r.config) && isLegible(other.config) {
		return !maps.Equal(r.config.Labels, other.config.Labels) || !mco.Equivalent(r.config, other.config)
	}
	return r.state != other.state || (r.add == nil) != (other.add == nil)
}

func isLegible(c *cluster.Config) bool { return c != nil && !c.Redacted && !c.Stripped }

// reader returns the function that decodes an object and has project fill in its record.
func reader[O any, P interface {
	*O
	metav1.Object
}](project func(P, *record)) func(manifest.Object) (record, error) {
	return func(o manifest.Object) (record, error) {
		decoded, err := manifest.Into[O](o)
		if err != nil {
			return record{}, err
		}
		object := P(decoded)
		if adapter, ok := metav1.Object(object).(interface{ adapt() }); ok {
			adapter.adapt()
		}
		if object.GetName() == "" {
			return record{}, fmt.Errorf("a %s has no name", o.Kind)
		}
		r := record{key: key{scope{o.Kind, object.GetNamespace()}, object.GetName()}, fullness: len(o.JSON)}
		r.version, _ = strconv.ParseUint(object.GetResourceVersion(), 10, 64) // 0 stands for none
		if mco.IsRedacted(o.JSON) {
			r.fullness = 0 // a redaction can be longer than what it hides
		}
		r.saw(object.GetCreationTimestamp().Time)
		project(object, &r)
		return r, nil
	}
}
