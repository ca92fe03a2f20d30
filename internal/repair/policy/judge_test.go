package policy_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/lease"
	"mcremediation.io/operator/internal/repair/policy"
)

// facts are the things that bear on a forced reboot of one node. The zero value has nothing against it.
type facts struct {
	observe, paused, never, needsApproval, poolPaused, closedWindow, inGrace, spent, storm bool
	approved, rejected, retry, skipWindow                                                  bool
	master, cordoned, leased                                                               bool
	// These are about one other node of the pool.
	otherDown, otherPicked, otherUnguarded, otherInRepair bool
	maxUnavailable, maxConcurrent                         int32
}

// allowed is the rule of docs/policy.md, written out apart from the gates.
func (f facts) allowed() bool {
	consent := !f.observe && !f.paused && !f.never && !f.rejected && (f.approved || !f.needsApproval && !f.poolPaused && !f.storm)
	timely := !f.inGrace && (!f.spent || f.retry) && (!f.closedWindow || f.skipWindow && f.approved)
	otherOut := f.otherDown || f.otherPicked || f.otherInRepair
	room := !f.leased && (!f.otherInRepair || f.maxConcurrent > 1) && (f.cordoned || !otherOut || f.maxUnavailable > 1)
	return consent && timely && room && (!f.master || !otherOut && !f.otherUnguarded)
}

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func when[T any](condition bool, value, otherwise T) T {
	if condition {
		return value
	}
	return otherwise
}

func (f facts) policy() *policy.Policy {
	return policy.Read(&v1alpha1.MCRemediation{Spec: v1alpha1.MCRemediationSpec{
		Mode: when(f.observe, v1alpha1.ModeObserve, ""), PauseRequests: when(f.paused, []string{"a"}, nil), MaxConcurrent: new(intstr.FromInt32(max(f.maxConcurrent, 1))),
		Actions: v1alpha1.ActionPermissions{
			ForceReapply: when(f.never, v1alpha1.PermissionNever, when(f.needsApproval, v1alpha1.PermissionApprove, v1alpha1.PermissionAutomatic)),
		},
		MaintenanceWindows: []v1alpha1.MaintenanceWindow{{Start: when(f.closedWindow, "13:00", "11:00"), End: "14:00"}},
	}})
}

func finding(node, pool string) diagnosis.Finding {
	return diagnosis.Finding{
		Finding: v1alpha1.Finding{Subject: policy.NodeSubject(node), Pool: pool, Nodes: []string{node}, Cause: v1alpha1.CauseOSImageMismatch},
		Steps:   []v1alpha1.Step{{Action: v1alpha1.ActionForceReapply, Node: node}},
	}
}

func (f facts) situation() policy.Situation {
	pool := when(f.master, "master", "worker")
	s := policy.Situation{Holder: "us", Snapshot: &cluster.Snapshot{Now: now, Nodes: map[string]*cluster.Node{}, Pools: map[string]*cluster.Pool{
		pool: {Name: pool, NodeSelector: labels.Everything(), Paused: f.poolPaused, MaxUnavailable: new(intstr.FromInt32(f.maxUnavailable))},
	}}}
	for i := range 6 {
		node := &cluster.Node{Name: fmt.Sprint("n", i), Ready: true, State: cluster.StateDone}
		if s.Nodes[node.Name] = node; i == 0 || i > 1 && f.storm {
			node.State, s.Findings = cluster.StateDegraded, append(s.Findings, finding(node.Name, pool))
		}
		s.EtcdGuards = append(s.EtcdGuards, &cluster.Pod{Node: node.Name, Ready: i != 1 || !f.otherUnguarded})
	}
	s.Nodes["n0"].Cordoned, s.Nodes["n1"].Ready, s.Nodes["n1"].DesiredConfig = f.cordoned, !f.otherDown, when(f.otherPicked, "next", "")
	s.Leases.Nodes = map[string]lease.Lease{"n0": {Holder: "other", Renewed: now.Add(-time.Hour), Expires: now.Add(when(f.leased, time.Second, 0))}}
	past := func(name, node string, phase v1alpha1.Phase, age time.Duration) *v1alpha1.MCRepair {
		return &v1alpha1.MCRepair{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: v1alpha1.MCRepairStatus{
			Phase: phase, Finding: finding(node, pool).Finding, Plan: &v1alpha1.Plan{Disruptive: true}, StartedAt: &metav1.Time{Time: now.Add(-age)},
		}}
	}
	s.Repairs = []*v1alpha1.MCRepair{
		past("a", "n0", v1alpha1.PhaseSucceeded, time.Hour), past("b", "n0", v1alpha1.PhaseFailed, when(f.spent, 23*time.Hour, 24*time.Hour)),
		past("c", "n1", when(f.otherInRepair, v1alpha1.PhaseVerifying, v1alpha1.PhaseSucceeded), time.Minute),
	}
	s.Coverage, s.Members = policy.Cover([]*policy.Policy{f.policy()}, s.Pools), mco.Assign(s.Snapshot)
	return s
}

func drawFacts(random *rand.Rand) facts {
	rare, even := func() bool { return random.IntN(7) == 0 }, func() bool { return random.IntN(2) == 0 }
	return facts{
		rare(), rare(), rare(), rare(), rare(), rare(), rare(), rare(), rare(), even(), rare(), even(), even(), even(), even(), rare(),
		rare(), rare(), rare(), rare(), 1 + random.Int32N(2), 1 + random.Int32N(2),
	}
}

func (f facts) caseFor(judge *policy.Judge) policy.Case {
	subject := judge.Finding(policy.NodeSubject("n0"))
	c := policy.Case{Finding: subject, Plan: judge.Plan(subject)}
	c.Repair = &v1alpha1.MCRepair{
		Spec: v1alpha1.MCRepairSpec{ApprovedPlan: when(f.approved, "id", "old"), RejectedPlan: when(f.rejected, "id", "old"), Retry: f.retry, SkipMaintenanceWindow: f.skipWindow},
		Status: v1alpha1.MCRepairStatus{
			PlanID: "id", PlannedAt: &metav1.Time{Time: now.Add(when(f.inGrace, -119*time.Second, -2*time.Minute))}, Circumstances: judge.Circumstances(c),
		},
	}
	return c
}

func TestGatesAllowJustWhatTheRulesDo(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	reasons := map[v1alpha1.Reason]bool{}
	for range 10000 {
		f := drawFacts(random)
		judge := policy.NewJudge(f.situation())
		d := judge.Start(f.caseFor(judge))
		if reasons[d.Reason] = true; d.Go() != f.allowed() {
			t.Fatalf("%+v gives %+v", f, d)
		}
	}
	g.Expect(reasons).To(HaveLen(15), "every gate, and none, has been reached")
}
