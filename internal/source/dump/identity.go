package dump

import (
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// ErrTwoClusters is the error for dumps of different clusters. Merged, they would send one cluster's node to the other's config.
var ErrTwoClusters = errors.New("the input is from more than one cluster")

// mark is something that stays the same all through a cluster's life.
type mark struct{ what, value string }

func (r *record) mark(what, value string) {
	if value != "" {
		r.marks = append(r.marks, mark{what, value})
	}
}

// markAsPermanent is for an object that the installation creates and nobody replaces.
func (r *record) markAsPermanent(object metav1.Object) {
	r.mark("the UID of "+r.String(), string(object.GetUID()))
	if created := object.GetCreationTimestamp(); !created.IsZero() {
		r.mark("the creation time of "+r.String(), created.UTC().Format(time.RFC3339))
	}
}

// refusal words an error whose details come from outside.
func refusal(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", kind, mco.Sanitize(fmt.Sprintf(format, args...), 2*maxMessage))
}

const oneCluster = "Pass the dump of one cluster at a time"

// checkMarks refuses files whose marks differ. It names the cluster ID if that is among them.
func checkMarks(holdings []*holding) (err error) {
	type sighting struct{ value, file string }
	first := map[string]sighting{}
	for _, h := range holdings {
		for i := range h.records {
			for _, m := range h.records[i].marks {
				seen, known := first[m.what]
				if !known {
					first[m.what] = sighting{m.value, h.name}
				} else if seen.value != m.value && (err == nil || m.what == clusterID) {
					err = refusal(ErrTwoClusters, "%s is %s in %s, and %s in %s. %s", m.what, seen.value, seen.file, m.value, h.name, oneCluster)
				}
			}
		}
	}
	return err
}

const clusterID = "the cluster ID"

// checkStrangers is for dumps with no marks to compare. A render's name is a hash of a cluster's own certificates and addresses.
// So if nodes have completed renders of a pool, and the pool's dump knows neither them nor any of the renders, they are not its nodes.
func checkStrangers(parts []*origin) error {
	// The configs may be in a file of their own.
	stored := sets.New[string]()
	for _, o := range parts {
		if len(o.names(kindNode)) == 0 && len(o.names(kindPool)) == 0 {
			stored.Insert(o.names(kindConfig)...)
		}
	}
	withPools := slices.DeleteFunc(slices.Clone(parts), func(o *origin) bool { return len(o.names(kindPool)) == 0 })
	for _, pools := range withPools[:min(len(withPools), maxCompared)] {
		renders := pools.renders()
		known := func(render string) bool { return renders.Has(render) || stored.Has(render) }
		for _, nodes := range parts {
			if nodes != pools && nodes.isStrangerTo(pools, known) {
				return refusal(ErrTwoClusters, "the nodes in %s run no config that the pools in %s know, or else the two were collected long apart. %s",
					nodes.name, pools.name, oneCluster)
			}
		}
	}
	return nil
}

func (o *origin) isStrangerTo(pools *origin, known func(render string) bool) bool {
	claimed := false
	for _, r := range o.records {
		n := r.node
		switch {
		case n == nil:
		case known(n.CurrentConfig), known(n.DesiredConfig), isSameNode(n, pools.records[r.key]):
			return false
		default:
			pool := key{scope{kind: kindPool}, mco.PoolOfRender(n.CurrentConfig)}
			claimed = claimed || pools.records[pool] != nil && (n.DoneOn(n.CurrentConfig) || o.records[pool] != nil)
		}
	}
	return claimed && (len(o.names(kindPool)) == 0 || !slices.ContainsFunc(o.renders().UnsortedList(), known))
}

// isSameNode looks at the UID too, since many clusters have a master-0.
func isSameNode(n *cluster.Node, other *record) bool {
	return other != nil && (other.node.UID == n.UID || other.node.UID == "" || n.UID == "")
}

// renders returns every rendered config that the origin has or mentions.
func (o *origin) renders() sets.Set[string] {
	names := sets.New[string]()
	for _, r := range o.records {
		switch {
		case r.node != nil:
			names.Insert(r.node.CurrentConfig, r.node.DesiredConfig)
		case r.pool != nil:
			names.Insert(r.pool.Target.Name, r.pool.Completed.Name)
		case r.config != nil && r.config.Rendered:
			names.Insert(r.name)
		}
	}
	return names.Delete("")
}
