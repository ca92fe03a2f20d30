package drain

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
)

// manyPods is more than should be asked for in one piece, or once a minute.
const manyPods = 3000

// glances is what the metadata of a namespace's pods has shown.
type glances struct {
	pods, suspects int
	// selectors match all the suspects. An empty one matches every pod.
	selectors map[string]bool
}

// Query asks for pods of one namespace in full.
type Query struct {
	Namespace string
	// Selectors each match a moderate number of pods. If there are none, all the pods are wanted.
	Selectors []string
}

// Glance takes a pod of which only the metadata is known, which is enough to rule out nearly all. Queries then asks for the rest.
func (s *Survey) Glance(pod *cluster.Pod, now time.Time) {
	n := s.in(pod.Namespace)
	n.glances.pods++
	if selector := n.suspect(pod, now); selector != nil {
		n.glances.suspects++
		cluster.Put(&n.glances.selectors, selector.String(), true)
	}
}

// suspect returns a selector for the pods that the verdict on this one rests on, or nil if it cannot be held.
func (n *namespace) suspect(pod *cluster.Pod, now time.Time) labels.Selector {
	if pod.Terminating && now.Sub(pod.GraceEnds) > killAllowance {
		return labels.SelectorFromValidatedSet(pod.Labels)
	}
	switch v := Judge(pod, n.index.candidates(pod), now); {
	case isLauncher(pod) && pod.Labels.Has(launcherLabel):
		return labels.SelectorFromValidatedSet(labels.Set{launcherLabel: pod.Labels[launcherLabel]})
	case isLauncher(pod):
		return labels.Everything()
	case v.Hold == Free || v.Hold == Leaving || len(v.Budgets) == 0:
		return nil
	case isKin(pod):
		return labels.Everything()
	default:
		return v.Budgets[0].Selector
	}
}

// Queries returns what has to be added after the glances.
func (s *Survey) Queries() []Query {
	var queries []Query
	for _, name := range slices.Sorted(maps.Keys(s.namespaces)) {
		switch g := s.namespaces[name].glances; {
		case g.suspects == 0:
		case g.selectors[""] || g.suspects > min(manyPods, g.pods/2):
			queries = append(queries, Query{Namespace: name})
		default:
			queries = append(queries, Query{Namespace: name, Selectors: slices.Sorted(maps.Keys(g.selectors))})
		}
	}
	return queries
}

// IsLarge reports whether many pods of the namespace have been glanced at.
func (s *Survey) IsLarge(namespace string) bool {
	return s.namespaces[namespace] != nil && s.namespaces[namespace].glances.pods > manyPods
}
