package announce

import (
	"fmt"
	"slices"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/text"
)

// maxWaiting bounds the events that wait for one node.
const maxWaiting = 4

// notice is news for one object.
type notice struct {
	News
	// regarding has the object's UID, by which oc describe and the console search.
	regarding corev1.ObjectReference
	at        time.Time
	cause     v1alpha1.Cause
	// nodes are those that a pool's notice is about, if it is not about the pool as a whole.
	nodes []string
}

// queue holds what has yet to be written. However much happens, it grows only with the nodes and pools.
type queue struct {
	pools []*notice
	// nodes has each node's notices, and order has those nodes as they came.
	nodes map[string][]*notice
	order []string
}

// add takes a repair's change of status. Objects that are not in the snapshot have gone, and get no event.
func (q *queue) add(s *cluster.Snapshot, old, status *v1alpha1.MCRepairStatus, now time.Time) {
	f := &status.Finding
	news, isNews := forSubject(old, status)
	nodes := hitNodes(f)
	if !isNews {
		if nodes = newlyHit(old, status); len(nodes) > 0 {
			news = ofFinding(status)
		}
	}
	for _, name := range nodes {
		if node := s.Nodes[name]; node != nil {
			q.addForNode(&notice{News: news, at: now, regarding: corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: name, UID: node.UID}})
		}
	}
	if pool := s.Pools[f.Pool]; pool != nil && isNews {
		n := &notice{News: news, at: now, cause: f.Cause, regarding: corev1.ObjectReference{
			APIVersion: mcfgv1.GroupVersion.String(), Kind: string(v1alpha1.SubjectPool), Name: pool.Name, UID: pool.UID,
		}}
		if f.Subject.Kind == v1alpha1.SubjectNode {
			n.nodes = []string{f.Subject.Name}
		}
		q.addForPool(n)
	}
}

// addForNode keeps the first of too many notices, which names the fault, and the latest.
func (q *queue) addForNode(n *notice) {
	name := n.regarding.Name
	switch waiting := q.nodes[name]; len(waiting) {
	case 0:
		q.order = append(q.order, name)
	case maxWaiting:
		q.nodes[name] = slices.Delete(waiting, 1, 2)
	}
	if q.nodes == nil {
		q.nodes = map[string][]*notice{}
	}
	q.nodes[name] = append(q.nodes[name], n)
}

// addForPool makes one notice of the same news about many nodes.
func (q *queue) addForPool(n *notice) {
	i := slices.IndexFunc(q.pools, func(other *notice) bool {
		return other.regarding == n.regarding && other.Reason == n.Reason && other.cause == n.cause && (other.nodes == nil) == (n.nodes == nil)
	})
	switch {
	case i < 0:
		q.pools = append(q.pools, n)
	case n.nodes == nil:
		q.pools[i] = n
	case !slices.Contains(q.pools[i].nodes, n.nodes[0]):
		q.pools[i].nodes = append(q.pools[i].nodes, n.nodes[0])
	}
}

// takeForPools returns all of the pools' notices.
func (q *queue) takeForPools() []*notice {
	taken := q.pools
	q.pools = nil
	for _, n := range taken {
		switch len(n.nodes) {
		case 0:
		case 1:
			n.Note = fmt.Sprintf("Node %s: %s", n.nodes[0], n.Note)
		default:
			n.Note = fmt.Sprintf("%s (%s). On %s: %s", text.Count(len(n.nodes), "node"), text.List(n.nodes), n.nodes[0], n.Note)
		}
	}
	return taken
}

// takeForNodes returns the notices of the nodes that have waited longest, until it has about so many.
func (q *queue) takeForNodes(count int) (taken []*notice) {
	for len(taken) < count && len(q.order) > 0 {
		taken = append(taken, q.nodes[q.order[0]]...)
		delete(q.nodes, q.order[0])
		q.order = q.order[1:]
	}
	return taken
}
