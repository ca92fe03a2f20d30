package live

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	// maxWorkloads is the number of budgets whose other pods are read, and maxReplicas is where each list stops.
	maxWorkloads = 20
	maxReplicas  = 1000
)

// workload is the pods that a budget covers.
type workload struct{ namespace, selector string }

// peers finds the unwell replicas that have used up a budget.
func (r *Reader) peers() inquiry {
	return lookup[workload, []*cluster.Pod]{
		part: cluster.PartPeers, questions: blockedWorkloads, limit: maxWorkloads, maxAge: 30 * time.Second,
		ask: func(ctx context.Context, w workload) ([]*cluster.Pod, error) {
			selection := metav1.ListOptions{LabelSelector: w.selector, Limit: pageSize}
			found, err := newSource("pods", r.clients.core.Pods(w.namespace), selection, afresh(readUnwellPeer)).upTo(maxReplicas).read(ctx, nil, nil)
			return sorted(found.items), err
		},
		add: addPeers,
	}
}

func readUnwellPeer(pod *corev1.Pod) *cluster.Pod {
	if peer := mco.ReadPod(pod); !peer.Ready || peer.Terminating {
		return peer
	}
	return nil
}

// addPeers leaves out the pods that the snapshot has already, so that none is counted twice.
func addPeers(s *cluster.Snapshot, _ workload, peers []*cluster.Pod) {
	if len(peers) == 0 {
		return
	}
	known := map[podName]bool{}
	for _, pod := range slices.Concat(s.DrainingPods, s.Peers) {
		known[nameOf(pod)] = true
	}
	for _, pod := range peers {
		if !known[nameOf(pod)] {
			s.Peers = append(s.Peers, pod)
		}
	}
	slices.SortFunc(s.Peers, func(a, b *cluster.Pod) int { return strings.Compare(a.Key(), b.Key()) })
}

// blockedWorkloads returns those whose budget holds a pod on a draining node. The slow drains' come first.
func blockedWorkloads(s *cluster.Snapshot) []workload {
	spent := map[string][]*cluster.Budget{}
	for _, budget := range s.Budgets {
		if budget.DisruptionsAllowed <= 0 {
			spent[budget.Namespace] = append(spent[budget.Namespace], budget)
		}
	}
	var blocked []workload
	for _, pod := range slices.Concat(leftToEvict(s)) {
		for _, budget := range spent[pod.Namespace] {
			if !budget.Covers(pod) {
				continue
			}
			if w := (workload{pod.Namespace, budget.Selector.String()}); !slices.Contains(blocked, w) {
				blocked = append(blocked, w)
			}
		}
	}
	return blocked
}
