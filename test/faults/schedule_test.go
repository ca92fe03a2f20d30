package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// schedule is a cluster and its failures, drawn from a seed.
type schedule struct {
	*rig.Rig
	random  *rand.Rand
	options sim.Options
	pools   []sim.Pool
	policy  *v1alpha1.MCRemediation
	// bad are the faulty configs that are still there for an administrator to delete.
	bad []*mcfgv1.MachineConfig
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func drawSchedule(seed uint64) *schedule {
	random := rand.New(rand.NewPCG(seed, 0))
	s := &schedule{random: random, options: sim.Options{Profile: pick(random, sim.OpenShift410, sim.OpenShift420), SingleNode: random.IntN(5) == 0}}
	fips := pick(random, true, false)
	switch {
	case s.options.SingleNode:
		s.pools = []sim.Pool{{Name: "master", Nodes: 1, FIPS: fips}}
	case random.IntN(2) == 0:
		s.pools = []sim.Pool{{Name: "master", Nodes: 3, FIPS: fips}, {Name: "worker", Nodes: 1, FIPS: fips}}
	default:
		s.pools = []sim.Pool{{Name: "worker", Nodes: 2 + random.IntN(3), FIPS: fips, MaxUnavailable: pick[int32](random, 1, 2)}}
	}
	permission := func() v1alpha1.Permission {
		return pick(random, v1alpha1.PermissionAutomatic, v1alpha1.PermissionAutomatic, v1alpha1.PermissionApprove)
	}
	s.policy = &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "default"}, Spec: v1alpha1.MCRemediationSpec{
		GracePeriod: &metav1.Duration{}, MaxConcurrent: new(intstr.FromInt32(pick[int32](random, 1, 4))),
		Actions: v1alpha1.ActionPermissions{RestoreFiles: permission(), ForceReapply: permission(), QuarantineConfig: permission(), RetargetNode: permission()},
	}}
	return s
}

// breakPool gives a pool one fault in its config, or faults on some of its hosts. It returns what it did.
func (s *schedule) breakPool(pool sim.Pool) string {
	name, first := pool.Name, pool.Name+"-0"
	failures := map[string]func(){
		"hosts": func() { s.breakHosts(pool) },
		"unit":  func() { s.keepOrWithdraw(name, s.FailAfterDrain(name)) },
		"clash": func() { s.keepOrWithdraw(name, s.Clash(name, s.options.Profile)) },
		"half-written": func() {
			bad := sim.HalfWritten("99-half-"+name, name)
			s.Create(bad)
			s.AwaitFailed(first, "content mismatch")
			s.keepOrWithdraw(name, bad)
		},
		"directory": func() { s.Create(sim.Directory("50-dir-"+name, name)) },
		"realtime":  func() { s.Create(sim.Realtime("50-realtime-"+name, name)) },
		"no FIPS":   func() { s.Delete(sim.FIPS("99-"+name+"-fips", name)) },
		"new FIPS":  func() { s.Create(sim.FIPS("99-new-fips-"+name, name)) },
	}
	choices := []string{"hosts", "hosts", "hosts", "unit", "clash", "clash", "half-written", "directory", "new FIPS"}
	if pool.FIPS {
		choices = append(choices[:len(choices)-1], "realtime", "no FIPS")
	}
	failure := pick(s.random, choices...)
	if failure == "clash" && len(s.pools) > 1 && name == "worker" {
		failure = "unit" // there is only one config of that name
	}
	failures[failure]()
	return name + ": " + failure
}

func (s *schedule) breakHosts(pool sim.Pool) {
	for i := range pool.Nodes {
		switch node := fmt.Sprintf("%s-%d", pool.Name, i); {
		case i > 0 && s.random.IntN(4) == 0:
		case s.options.Profile == sim.OpenShift420 && s.random.IntN(3) > 0:
			s.WrongImage(node)
		default:
			s.Drift(node)
		}
	}
}

func (s *schedule) keepOrWithdraw(pool string, bad *mcfgv1.MachineConfig) {
	if s.random.IntN(2) == 0 {
		s.Withdraw(pool, bad)
	} else {
		s.bad = append(s.bad, bad)
	}
}

// interfere is what an administrator or the MCO does at the worst moment. A race that it loses is no error.
func (s *schedule) interfere(choice int) string {
	ctx, pool := context.Background(), s.pools[choice/100%len(s.pools)]
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d", pool.Name, choice/1000%pool.Nodes)}}
	poolObject := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}}
	patch := func(object client.Object, body string) error {
		return s.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(body)))
	}
	type act struct {
		what string
		do   func() error
	}
	acts := []act{
		{"new target", func() error {
			return s.Client.Create(ctx, sim.File("60-motd-"+pool.Name, pool.Name, "/etc/motd", "hello"))
		}},
		{"node touched", func() error { return patch(node, fmt.Sprintf(`{"metadata":{"labels":{"touched":"%d"}}}`, choice%1000)) }},
		{"pool paused", func() error { return patch(poolObject, `{"spec":{"paused":true}}`) }},
		{"policy paused", func() error { return patch(s.policy.DeepCopy(), `{"spec":{"pauseRequests":["wait"]}}`) }},
		{"policy deleted", func() error { return s.Client.Delete(ctx, s.policy.DeepCopy()) }},
		{"repairs deleted", s.deleteOpenRepairs},
		{"repairs deleted", s.deleteOpenRepairs},
	}
	if pool.Name != "master" {
		acts = append(acts, act{"node deleted", func() error { return s.Client.Delete(ctx, node) }}, act{"pool deleted", func() error { return s.Client.Delete(ctx, poolObject) }})
	}
	if len(s.bad) > 0 {
		acts = append(acts, act{"bad config deleted", func() error { return s.Client.Delete(ctx, s.bad[0].DeepCopy()) }})
	}
	chosen := acts[choice%len(acts)]
	return fmt.Sprint(chosen.what, " (", node.Name, "): ", chosen.do())
}

func (s *schedule) deleteOpenRepairs() error {
	var list v1alpha1.MCRepairList
	err := s.Client.List(context.Background(), &list)
	for _, r := range slices.DeleteFunc(list.Items, func(r v1alpha1.MCRepair) bool { return r.Status.Phase.Finished() }) {
		err = s.Client.Delete(context.Background(), &r)
	}
	return err
}

// administer takes back the pauses, brings back the policy, and approves what waits. It reports whether it had to.
func (s *schedule) administer() (acted bool) {
	ctx := s.T.Context()
	policy := s.policy.DeepCopy()
	if err := s.Client.Get(ctx, client.ObjectKeyFromObject(policy), policy); err != nil {
		s.Create(policy)
		return true
	}
	var pools mcfgv1.MachineConfigPoolList
	s.Must(s.Client.List(ctx, &pools))
	fix := func(object client.Object, body string) {
		acted = true
		s.Must(client.IgnoreNotFound(s.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(body)))))
	}
	if len(policy.Spec.PauseRequests) > 0 {
		fix(policy, `{"spec":{"pauseRequests":null}}`)
	}
	for _, pool := range pools.Items {
		if pool.Spec.Paused {
			fix(&pool, `{"spec":{"paused":false}}`)
		}
	}
	for _, r := range s.Repairs() {
		if r.Status.Phase == v1alpha1.PhaseAwaitingApproval && !r.Approved() {
			fix(&r, fmt.Sprintf(`{"spec":{"approvedPlan":%q}}`, r.Status.PlanID))
		}
	}
	return acted
}

// outcome is "recovered", "handed over", or "" while there is still something for the operator or the MCO to do.
func (s *schedule) outcome() string {
	var nodes corev1.NodeList
	var pools mcfgv1.MachineConfigPoolList
	s.Must(s.Client.List(s.T.Context(), &nodes))
	s.Must(s.Client.List(s.T.Context(), &pools))
	handedOver, waiting := map[string]bool{}, map[string]bool{}
	for _, r := range s.Repairs() {
		switch status := r.Status; {
		case status.Phase.Finished():
		case status.Phase == v1alpha1.PhaseNeedsHuman:
			handedOver[status.Finding.Pool] = true
		case status.Phase == v1alpha1.PhasePending && (status.Reason == v1alpha1.ReasonPoolBudget || status.Reason == v1alpha1.ReasonControlPlane):
			waiting[status.Finding.Pool] = true
		default:
			return ""
		}
	}
	for _, pool := range pools.Items {
		updated, _ := sim.Condition(&pool, mcfgv1.MachineConfigPoolUpdated)
		degraded, _ := sim.Condition(&pool, mcfgv1.MachineConfigPoolDegraded)
		if sound := updated && !degraded && pool.Status.ObservedGeneration == pool.Generation && !waiting[pool.Name]; !sound && !handedOver[pool.Name] {
			return ""
		}
	}
	switch {
	case len(handedOver) > 0:
		return "handed over"
	case slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool { return sim.Failed(&node) }):
		return ""
	}
	return "recovered"
}
