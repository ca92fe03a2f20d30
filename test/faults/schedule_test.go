package faults_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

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

	plot     plot
	injector *injector
	operator rig.Operator
	// relents is true if the administrator approves, in the end, a plan that was rejected.
	relents bool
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
		Actions: v1alpha1.ActionPermissions{RestoreFiles: permission(), ForceReapply: permission(), QuarantineConfig: permission(), RetargetNode: permission(),
			QuarantineOSChange: permission(), RedoOSUpdate: permission(), ClearOSTransaction: permission(), DeleteBlockingPod: permission(),
			RebuildImage: permission(), InImageMode: permission(),
		},
	}}
	s.plot, s.relents = drawPlot(random, s.options), random.IntN(3) > 0
	s.pools[0].ImageMode = s.plot.name == imageMode
	return s
}

func (s *schedule) newInjector(seed uint64) *injector {
	in := &injector{
		random: rand.New(rand.NewPCG(seed, 1)), budget: 2 + s.random.IntN(6), lag: pick(s.random, 0, 300*time.Millisecond), interfere: s.interfere,
		outage: func() bool { return s.options.SingleNode && s.Sim.Rebooting("master-0") }, watches: map[string]int{},
	}
	s.operator = rig.Operator{Wrap: in.wrap, Timeouts: &timeouts, Installed: true, LeaderElect: !s.options.SingleNode && s.random.IntN(3) == 0}
	return in
}

func nodeName(pool sim.Pool, i int) string { return fmt.Sprintf("%s-%d", pool.Name, i%pool.Nodes) }

func (s *schedule) nodes() (names []string) {
	for _, pool := range s.pools {
		for i := range pool.Nodes {
			names = append(names, nodeName(pool, i))
		}
	}
	return names
}

// lead is the node that a plot is about. It is always among those that fail.
func (s *schedule) lead() string { return nodeName(s.pools[0], 0) }

// neighbour is the next node of its pool, or the same if there is none.
func (s *schedule) neighbour() string { return nodeName(s.pools[0], 1) }
