package diagnosis_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const blocked = "worker-0 DrainBlocked [] []"

// draining is a world whose first node has just been cordoned for a drain.
func draining(t *testing.T, pods ...*cluster.Pod) *world {
	w := newWorld(t, v420).apply(motd()).drain()
	w.node.State, w.node.LastAppliedDrain, w.node.CordonedSince, w.DrainingPods = cluster.StateWorking, "", w.Now, pods
	return w
}

func podOnNode(namespace, name string) *cluster.Pod {
	return &cluster.Pod{Namespace: namespace, Name: name, Node: "worker-0", Ready: true, Evictable: true}
}

func spentBudget(w *world) {
	w.Budgets = []*cluster.Budget{{Namespace: "shop", Name: "all", Selector: labels.Everything(), ExpectedPods: 3, CurrentHealthy: 2, DesiredHealthy: 2}}
}

func dumped(w *world) { w.Live = false }

func TestLongDrainIsReportedForAnyBlocker(t *testing.T) {
	held := podOnNode("shop", "job")
	held.Terminating, held.Stopped, held.Finalizers = true, true, []string{"example.com/hold"}
	for kind, w := range map[v1alpha1.BlockerKind]*world{
		v1alpha1.BlockerBudget:         draining(t, podOnNode("shop", "db-0")).with(spentBudget),
		v1alpha1.BlockerFinalizer:      draining(t, held),
		v1alpha1.BlockerVirtualMachine: draining(t, podOnNode("vms", "virt-launcher-a-12345")),
	} {
		w.after(29 * time.Minute).expect()
		f := w.after(2 * time.Minute).expect(blocked)
		w.Expect(f.Blockers).To(ConsistOf(HaveField("Kind", kind)))
		w.Expect(w.after(5 * time.Hour).expect(blocked)).To(Equal(f))
	}
}

func TestPodsOnTheirWayOutGetTheDaemonsHour(t *testing.T) {
	w := draining(t, podOnNode("vms", "virt-launcher-a-12345"))
	w.Evictions = map[string]cluster.Eviction{"vms/virt-launcher-a-12345": {Refusal: "Eviction triggered evacuation of VMI"}}
	w.after(50 * time.Minute).expect()
	w.Expect(w.after(11 * time.Minute).expect(blocked).Summary).To(ContainSubstring("live migration"))

	router := podOnNode("openshift-ingress", "router")
	w = draining(t, router)
	router.Terminating, router.GraceEnds = true, w.Now.Add(2*time.Hour)
	w.after(50 * time.Minute).expect()
	w.Expect(w.unjudged()).To(BeEmpty())
	f := w.fail(drainFailed).expect(blocked)
	w.Expect(f.Summary).To(ContainSubstring("grace period of openshift-ingress/router"))
	w.Expect(f.Blockers).To(BeEmpty())
}

func TestLongDrainThatCannotBeSeenIsNotCalledHealthy(t *testing.T) {
	unread := func(part cluster.Part) func(*world) {
		return func(w *world) { w.NoteGap(part, cluster.GapForbidden) }
	}
	for why, w := range map[string]*world{
		"its pods were not read. Add":     draining(t).with(dumped),
		"its pods were not read. That":    draining(t).with(unread(cluster.PartDrainingPods)),
		"OpenShift's own namespaces":      draining(t, &cluster.Pod{Namespace: mco.Namespace, Name: "daemon", Node: "worker-0"}).with(dumped),
		"budgets were not read":           draining(t, podOnNode("shop", "db-0")).with(unread(cluster.PartBudgets)),
		"has no disruption budget":        draining(t, podOnNode("shop", "db-0")).with(dumped),
		"db-0, for no reason that was re": draining(t, podOnNode("shop", "db-0")),
	} {
		w.Expect(w.after(10*time.Minute).unjudged()).To(BeEmpty(), why)
		w.after(30 * time.Minute).expect()
		w.Expect(w.unjudged()).To(ConsistOf(ContainSubstring(why)))
	}
	w := draining(t, podOnNode("shop", "db-0")).with(spentBudget).with(dumped).after(40 * time.Minute)
	w.Budgets[0].DisruptionsAllowed = 1
	w.expect()
	w.Expect(w.unjudged()).To(BeEmpty())
}

func TestDatingADrain(t *testing.T) {
	held := func() *world {
		w := draining(t, podOnNode("shop", "db-0")).with(spentBudget).with(dumped)
		w.node.CordonedSince = time.Time{}
		return w
	}
	finish := func(w *world, rebooted time.Time) {
		other := w.Nodes["worker-1"]
		other.CurrentConfig, other.DesiredConfig, other.ReadySince = w.pool.Target.Name, w.pool.Target.Name, rebooted
	}
	for minutes, w := range map[time.Duration]*world{
		30: held().with(func(w *world) { w.node.CordonedSince = w.Now.Add(-24 * time.Hour) }),
		35: held().with(func(w *world) { w.node.Reported = w.Now.Add(5 * time.Minute) }),
		40: held().with(func(w *world) { finish(w, w.Now.Add(10*time.Minute)) }),
		60: held().with(func(w *world) { finish(w, time.Time{}) }),
	} {
		w.after((minutes - 1) * time.Minute).expect()
		w.after(2 * time.Minute).expect(blocked)
	}
	held().after(31 * time.Minute).expect(blocked)

	w := held().with(func(w *world) { clear(w.pool.Conditions) })
	w.expect()
	w.Expect(w.unjudged()).To(ConsistOf(ContainSubstring("nothing tells since when")))
	w.Budgets[0].NeedsAll = true
	w.expect(blocked)
}

func TestDrainThatIsNotCarriedOut(t *testing.T) {
	w := draining(t).after(31 * time.Minute)
	w.UnwellPods = []*cluster.UnwellPod{{Name: "mcc-1", Component: mco.ComponentController, State: "Pending", Since: w.Now}}
	w.expect()
	w.Expect(w.after(11 * time.Minute).expect(blocked).Summary).To(And(ContainSubstring("not being carried out"), ContainSubstring("mcc-1")))

	w = draining(t).fail(drainFailed)
	w.node.Cordoned = false
	w.Expect(w.expect(blocked).Summary).To(ContainSubstring("not even cordoned"))

	stuck := podOnNode("shop", "db-0")
	stuck.Terminating = true
	w = draining(t, stuck).fail(drainFailed)
	w.node.Ready, w.node.Unreachable = false, true
	f := w.expect(blocked)
	w.Expect(f.Summary).To(And(HavePrefix("The node is down"), ContainSubstring("shop/db-0")))
	w.Expect(f.Advice).NotTo(ContainSubstring("unmount"))
}

func TestTimeoutIsPastOnceTheDaemonAsksForTheUncordon(t *testing.T) {
	w := draining(t).fail(drainFailed)
	w.node.LastAppliedDrain, w.node.DesiredDrain = w.node.DesiredDrain, "uncordon-"+w.node.DesiredConfig
	w.expect("worker-0 Recovering [] []")
	w.node.LastAppliedDrain, w.node.Cordoned = w.node.DesiredDrain, false
	w.expect("worker-0 Recovering [] []")
}

func TestOldDaemonKeepsItsTimeoutWhileItReboots(t *testing.T) {
	w := newWorld(t, v410).apply(motd()).drain().fail(drainFailed)
	w.node.Ready, w.node.ReadySince = false, w.Now
	w.expect("worker-0 Recovering [] []")
	w.Expect(w.after(time.Hour).expect(blocked).Summary).To(HavePrefix("The node is down"))
}

func TestPodThatOnlyALogNamesGetsNoInventedKind(t *testing.T) {
	const line = `error when evicting pods/"postgres-0" -n "shop": global timeout reached: 1m30s`
	w := draining(t).with(dumped).fail(drainFailed)
	w.Logs.Controller = []cluster.LogLine{{Kind: cluster.LogDrainFailed, From: "mcc", Node: "worker-0", Pod: "shop/postgres-0", Text: line}}
	f := w.expect(blocked)
	w.Expect(f.Summary).To(ContainSubstring("shop/postgres-0"))
	w.Expect(f.Blockers).To(BeEmpty())
	w.Expect(f.Evidence).To(ContainElement(v1alpha1.Evidence{Source: "log of Pod/mcc", Text: line}))
}

func TestBlockersAreBoundedAndKeepTheGravest(t *testing.T) {
	w := draining(t, podOnNode("shop", "etcd-0")).with(spentBudget).fail(drainFailed)
	for i := range 30 {
		w.DrainingPods = append(w.DrainingPods, podOnNode("shop", fmt.Sprint("db-", i)))
	}
	blockers := w.expect(blocked).Blockers
	w.Expect(blockers).To(HaveLen(v1alpha1.MaxBlockers))
	w.Expect(blockers[0].Kind).To(Equal(v1alpha1.BlockerEtcd))
}
