package invariants

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/testenv"
)

// state is the cluster after some write. The objects are shared between states.
type state struct {
	at       time.Time
	nodes    map[string]*corev1.Node
	pools    map[string]*mcfgv1.MachineConfigPool
	configs  map[string]*mcfgv1.MachineConfig
	pods     map[string]*corev1.Pod
	leases   map[string]*coordinationv1.Lease
	policies map[string]*v1alpha1.MCRemediation
	repairs  map[string]*v1alpha1.MCRepair
}

func (s state) after(w testenv.Write) state {
	s.at = w.Time
	switch w.Resource {
	case "nodes":
		s.nodes = with(s.nodes, w)
	case "machineconfigpools":
		s.pools = with(s.pools, w)
	case "machineconfigs":
		s.configs = with(s.configs, w)
	case "pods":
		s.pods = with(s.pods, w)
	case "leases":
		s.leases = with(s.leases, w)
	case "mcremediations":
		s.policies = with(s.policies, w)
	case "mcrepairs":
		s.repairs = with(s.repairs, w)
	}
	return s
}

func with[T any](objects map[string]*T, w testenv.Write) map[string]*T {
	next := map[string]*T{}
	maps.Copy(next, objects)
	if w.Verb == "delete" {
		delete(next, w.Name)
	} else {
		next[w.Name] = decode[T](w.Response)
	}
	return next
}

func decode[T any](data []byte) *T {
	object := new(T)
	_ = json.Unmarshal(data, object) // the server's own answers decode
	return object
}

// inOrder returns the stored writes in the order of etcd, which can differ from that of their answers.
// An answer to a delete may carry no version, and then keeps its place.
func inOrder(writes []testenv.Write) []testenv.Write {
	type versioned struct {
		testenv.Write
		version uint64
	}
	var stored []versioned
	var latest uint64
	for _, w := range writes {
		if !w.Stored() {
			continue
		}
		version, _ := strconv.ParseUint(decode[metav1.PartialObjectMetadata](w.Response).ResourceVersion, 10, 64)
		if latest = max(latest, version); w.Verb == "delete" || version == 0 {
			version = latest
		}
		stored = append(stored, versioned{w, version})
	}
	slices.SortStableFunc(stored, func(a, b versioned) int { return cmp.Compare(a.version, b.version) })
	ordered := make([]testenv.Write, len(stored))
	for i := range stored {
		ordered[i] = stored[i].Write
	}
	return ordered
}

// poolOf goes by the simulation's naming, in which a node's roles are its pools.
func (s state) poolOf(node *corev1.Node) *mcfgv1.MachineConfigPool {
	var chosen *mcfgv1.MachineConfigPool
	for name, pool := range s.pools {
		if _, member := node.Labels[sim.NodeRole+name]; member && (chosen == nil || chosen.Name == "worker" || name == "master") {
			chosen = pool
		}
	}
	return chosen
}

func (s state) leasedByUs(node string) bool {
	lease := s.leases["node-"+node]
	return lease != nil && *lease.Spec.HolderIdentity == "mcremediation"
}

// inRepair reports whether a repair that has taken a step on the node, and has its Lease, is still in progress.
func (s state) inRepair(node string) bool {
	r := s.repairOf(node)
	return r != nil && r.Status.Phase.InProgress() && s.leasedByUs(node)
}

func (s state) repairOf(subject string) *v1alpha1.MCRepair {
	for _, r := range s.repairs {
		if r.Status.Finding.Subject.Name == subject && !r.Status.Phase.Finished() {
			return r
		}
	}
	return nil
}

func (s state) guarded(node string) bool {
	for _, pod := range s.pods {
		ready := len(pod.Status.Conditions) > 0 && pod.Status.Conditions[0].Status == corev1.ConditionTrue
		if pod.Namespace == sim.EtcdNamespace && pod.Spec.NodeName == node && ready {
			return true
		}
	}
	return false
}

func isMaster(node *corev1.Node) bool {
	_, master := node.Labels[sim.NodeRole+"master"]
	return master
}

// outOfService is what uses up a pool's budget. A failed node that still serves does not.
func outOfService(node *corev1.Node) bool {
	a := node.Annotations
	picked := !sim.Failed(node) && (a[sim.State] == sim.Working || a[sim.CurrentConfig] != a[sim.DesiredConfig])
	return node.Spec.Unschedulable || !sim.Ready(node) || picked
}

// MostOutOfService returns the largest number of nodes that were cordoned or not Ready at any instant.
func MostOutOfService(writes []testenv.Write) (most int) {
	var s state
	for _, w := range inOrder(writes) {
		s = s.after(w)
		out := 0
		for _, node := range s.nodes {
			if node.Spec.Unschedulable || !sim.Ready(node) {
				out++
			}
		}
		most = max(most, out)
	}
	return most
}
