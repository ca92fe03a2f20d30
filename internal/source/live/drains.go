package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	policyv1beta1 "k8s.io/api/policy/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	// maxDrains is the number of draining nodes whose pods are read. Each costs a request.
	maxDrains = 50
	// maxBudgetLists is the number of namespaces past which one list of all budgets is cheaper.
	maxBudgetLists = 20
	// slowDrainAge is when the MCO itself begins to warn of a drain.
	slowDrainAge = 10 * time.Minute
)

// drains is what may hold up the drains of some nodes.
type drains struct {
	nodes      []string
	pods       []*cluster.Pod
	budgets    []*cluster.Budget
	podsGap    cluster.Gap
	budgetsGap cluster.Gap
}

// drainingNodes names the nodes that are being drained, those that have already failed first.
func drainingNodes(nodes map[string]*cluster.Node) []string {
	var failed, others []string
	for name, node := range nodes {
		switch {
		case !mco.Draining(node):
		case node.Failed():
			failed = append(failed, name)
		default:
			others = append(others, name)
		}
	}
	slices.Sort(failed)
	slices.Sort(others)
	return append(failed, others...)
}

// slowDrain reports whether the node is being drained, and that has failed or has taken long.
func slowDrain(n *cluster.Node, now time.Time) bool {
	return mco.Draining(n) && (n.Failed() || now.Sub(n.CordonedSince) > slowDrainAge && now.Sub(n.Reported) > slowDrainAge)
}

type podName = types.NamespacedName

func nameOf(pod *cluster.Pod) podName { return podName{Namespace: pod.Namespace, Name: pod.Name} }

// leftToEvict returns the pods that the slow drains have yet to evict, and those of the other drains.
func leftToEvict(s *cluster.Snapshot) (overdue, others []*cluster.Pod) {
	for _, pod := range s.DrainingPods {
		switch {
		case !pod.Evictable || pod.Terminating:
		case slowDrain(s.Nodes[pod.Node], s.Now):
			overdue = append(overdue, pod)
		default:
			others = append(others, pod)
		}
	}
	return overdue, others
}

// withinLimit returns those of the draining nodes whose pods are to be read.
func withinLimit(draining []string) []string { return draining[:min(len(draining), maxDrains)] }

// addTo adds to a snapshot what concerns its draining nodes, which need not be the ones that were read.
func (d *drains) addTo(s *cluster.Snapshot, draining []string) {
	if len(draining) == 0 {
		return
	}
	wanted := sets.New(withinLimit(draining)...)
	for _, pod := range d.pods {
		if wanted.Has(pod.Node) {
			s.DrainingPods = append(s.DrainingPods, pod)
		}
	}
	s.Budgets = d.budgets
	var partial cluster.Gap
	if !sets.New(d.nodes...).IsSuperset(wanted) {
		partial = cluster.GapPending
	} else if len(draining) > maxDrains {
		partial = cluster.GapTooMany
	}
	s.NoteGap(cluster.PartDrainingPods, cmp.Or(d.podsGap, partial))
	s.NoteGap(cluster.PartBudgets, d.budgetsGap)
}

func (r *Reader) readDrains(ctx context.Context, draining []string) (*drains, error) {
	d := &drains{nodes: withinLimit(draining)}
	pods, err := gather(ctx, d.nodes, r.podsOn)
	if d.podsGap = gapOf(err); err != nil && d.podsGap == "" {
		return nil, err
	}
	d.pods = sorted(pods)
	budgets, err := r.budgetsNear(ctx, d.pods)
	if d.budgetsGap = gapOf(err); err != nil && d.budgetsGap == "" {
		return nil, err
	}
	d.budgets = sorted(budgets)
	return d, nil
}

// podsOn asks the server's cache, which is indexed by node. For a quorum read, servers before 1.31
// would scan every pod in etcd, so a pod that is to be deleted is read again by itself.
func (r *Reader) podsOn(ctx context.Context, node string) (map[string]*cluster.Pod, error) {
	pods, err := newSource("pods", r.clients.core.Pods(metav1.NamespaceAll), cachedOn(node), afresh(mco.ReadPod)).read(ctx, nil, nil)
	return pods.items, err
}

func cachedOn(node string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", node).String(), ResourceVersion: "0"}
}

// budgetsNear returns the budgets in the namespaces of the pods that a drain evicts.
func (r *Reader) budgetsNear(ctx context.Context, pods []*cluster.Pod) (map[string]*cluster.Budget, error) {
	namespaces := sets.New[string]()
	for _, pod := range pods {
		if pod.Evictable {
			namespaces.Insert(pod.Namespace)
		}
	}
	if len(namespaces) <= maxBudgetLists {
		return gather(ctx, sets.List(namespaces), r.budgetsIn)
	}
	budgets, err := r.budgetsIn(ctx, metav1.NamespaceAll)
	maps.DeleteFunc(budgets, func(_ string, budget *cluster.Budget) bool { return !namespaces.Has(budget.Namespace) })
	return budgets, err
}

func (r *Reader) budgetsIn(ctx context.Context, namespace string) (map[string]*cluster.Budget, error) {
	const resource = "poddisruptionbudgets"
	all := metav1.ListOptions{Limit: pageSize}
	budgets, err := newSource(resource, r.clients.policy.PodDisruptionBudgets(namespace), all, afresh(mco.ReadBudget)).read(ctx, nil, nil)
	if apierrors.IsNotFound(err) { // OpenShift 4.6 and 4.7
		budgets, err = newSource(resource, r.clients.oldPolicy.PodDisruptionBudgets(namespace), all, afresh(readOldBudget)).read(ctx, nil, nil)
	}
	return budgets.items, err
}

func readOldBudget(old *policyv1beta1.PodDisruptionBudget) *cluster.Budget {
	budget := &policyv1.PodDisruptionBudget{
		ObjectMeta: old.ObjectMeta,
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: old.Spec.MinAvailable, MaxUnavailable: old.Spec.MaxUnavailable,
			UnhealthyPodEvictionPolicy: (*policyv1.UnhealthyPodEvictionPolicyType)(old.Spec.UnhealthyPodEvictionPolicy),
		},
		Status: policyv1.PodDisruptionBudgetStatus(old.Status),
	}
	// An empty selector matches no pod in v1beta1, as only a nil one does in v1.
	if selector := old.Spec.Selector; selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		budget.Spec.Selector = selector
	}
	return mco.ReadBudget(budget)
}
