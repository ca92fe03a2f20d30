package faults_test

import (
	"context"
	"errors"
	"fmt"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
)

// act is something that a person, the MCO or bad luck does to a node or its pool. A race that it loses is no error.
type act struct {
	name string
	do   func(s *schedule, pool sim.Pool, node string) error
}

var (
	newTarget = act{"new target", func(s *schedule, pool sim.Pool, _ string) error {
		return s.Client.Create(context.Background(), sim.File("60-motd-"+pool.Name, pool.Name, "/etc/motd", "hello"))
	}}
	nodeTouched = act{"node touched", func(s *schedule, _ sim.Pool, node string) error {
		return s.patch(nodeNamed(node), `{"metadata":{"labels":{"touched":"%d"}}}`, metav1.Now().Nanosecond())
	}}
	nodeDeleted = act{"node deleted", func(s *schedule, _ sim.Pool, node string) error {
		return s.Client.Delete(context.Background(), nodeNamed(node))
	}}
	poolPaused = act{"pool paused", func(s *schedule, pool sim.Pool, _ string) error {
		return s.patch(poolNamed(pool.Name), `{"spec":{"paused":true}}`)
	}}
	poolDeleted = act{"pool deleted", func(s *schedule, pool sim.Pool, _ string) error {
		return s.Client.Delete(context.Background(), poolNamed(pool.Name))
	}}
	badConfigDeleted = act{"bad config deleted", func(s *schedule, _ sim.Pool, _ string) error {
		return s.Client.Delete(context.Background(), s.bad[0].DeepCopy())
	}}

	policyPaused   = policyEdit("policy paused", `{"pauseRequests":["wait"]}`)
	policyObserves = policyEdit("policy observes", `{"mode":"Observe"}`)
	policyForbids  = permissionEdit("policy forbids", v1alpha1.PermissionNever)
	policyAsks     = permissionEdit("policy asks", v1alpha1.PermissionApprove)
	policyDeleted  = act{"policy deleted", func(s *schedule, _ sim.Pool, _ string) error {
		return s.Client.Delete(context.Background(), s.policy.DeepCopy())
	}}
	policyContested = act{"policy contested", func(s *schedule, _ sim.Pool, _ string) error {
		return s.Client.Create(context.Background(), &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "rival"}, Spec: s.policy.Spec})
	}}

	repairsDeleted = act{"repairs deleted", func(s *schedule, _ sim.Pool, _ string) error {
		return s.eachOpenRepair(func(r *v1alpha1.MCRepair) error { return s.Client.Delete(context.Background(), r) })
	}}
	rejected = act{"rejected", func(s *schedule, _ sim.Pool, node string) error {
		return s.eachOpenRepair(func(r *v1alpha1.MCRepair) error {
			if r.Status.Finding.Subject.Name != node || r.Status.PlanID == "" {
				return nil
			}
			return s.patch(r, `{"spec":{"rejectedPlan":%q,"approvedPlan":null}}`, r.Status.PlanID)
		})
	}}

	neighbourDown = neighbourFault("node down", func(f *sim.Faults) { f.PoweredOff = true })
	guardDown     = neighbourFault("etcd guard down", func(f *sim.Faults) { f.EtcdDown = true })

	agentKilled = act{"agent killed", func(s *schedule, _ sim.Pool, node string) error {
		s.Sim.KillAgents(node)
		return nil
	}}
	agentLost = act{"agent killed with its pod", func(s *schedule, _ sim.Pool, node string) error {
		return s.Sim.LoseAgents(context.Background(), node)
	}}
)

func policyEdit(name, spec string) act {
	return act{name, func(s *schedule, _ sim.Pool, _ string) error {
		return s.patch(s.policy.DeepCopy(), `{"spec":%s}`, spec)
	}}
}

// permissionEdit sets the actions that lead to a reboot.
func permissionEdit(name string, to v1alpha1.Permission) act {
	return policyEdit(name, fmt.Sprintf(
		`{"actions":{"forceReapply":%[1]q,"retargetNode":%[1]q,"redoOSUpdate":%[1]q,"clearOSTransaction":%[1]q,"deleteBlockingPod":%[1]q,"rebuildImage":%[1]q}}`, to))
}

// neighbourFault hits the next node of the pool, if it has another.
func neighbourFault(name string, change func(*sim.Faults)) act {
	return act{name, func(s *schedule, pool sim.Pool, node string) error {
		for i := range pool.Nodes {
			if next := nodeName(pool, i+1); nodeName(pool, i) == node && next != node {
				s.Sim.ChangeFaults(next, change)
			}
		}
		return nil
	}}
}

func nodeNamed(name string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func poolNamed(name string) *mcfgv1.MachineConfigPool {
	return &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func (s *schedule) patch(object client.Object, format string, args ...any) error {
	return s.Client.Patch(context.Background(), object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...)))
}

func (s *schedule) eachOpenRepair(do func(*v1alpha1.MCRepair) error) error {
	var list v1alpha1.MCRepairList
	err := s.Client.List(context.Background(), &list)
	for _, r := range slices.DeleteFunc(list.Items, func(r v1alpha1.MCRepair) bool { return r.Status.Phase.Finished() }) {
		err = errors.Join(err, do(&r))
	}
	return err
}

func (s *schedule) perform(a act, pool sim.Pool, node string) string {
	return fmt.Sprint(a.name, " (", node, "): ", a.do(s, pool, node))
}

// strike does something to the plot's node.
func (s *schedule) strike(a act) { s.injector.record(s.perform(a, s.pools[0], s.lead())) }

// interfere does something at the worst moment: just before one of the operator's writes.
func (s *schedule) interfere(choice int) string {
	pool := s.pools[choice/100%len(s.pools)]
	acts := []act{
		newTarget, nodeTouched, poolPaused, policyPaused, policyObserves, policyForbids, policyDeleted, policyContested,
		repairsDeleted, repairsDeleted, rejected, neighbourDown, guardDown, agentKilled,
	}
	if pool.Name != "master" {
		acts = append(acts, nodeDeleted, poolDeleted)
	}
	if len(s.bad) > 0 {
		acts = append(acts, badConfigDeleted)
	}
	return s.perform(acts[choice%len(acts)], pool, nodeName(pool, choice/1000))
}
