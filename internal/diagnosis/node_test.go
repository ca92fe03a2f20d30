package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/sim"
)

const (
	drifted     = `content mismatch for file "/etc/chrony.conf"`
	againstNew  = "unexpected on-disk state validating against DESIRED: "
	wrongImage  = againstNew + `expected target osImageURL "registry.example/os:new", have "registry.example/os:old"`
	notFound    = `machineconfig.machineconfiguration.openshift.io "CURRENT" not found`
	drainFailed = "failed to drain node: worker-0 after 1 hour"
)

func TestDrift(t *testing.T) {
	const restore = "worker-0 FileDrift [] [RestoreFiles]"
	for _, version := range []string{v410, v420} {
		w := newWorld(t, version).fail(drifted)
		w.Expect(w.expect(restore).Escalation).To(HaveExactElements(HaveField("Action", v1alpha1.ActionForceReapply)))
		// The pool moves on, and the drifted node holds it up. A force must not apply the old config.
		w.Expect(w.apply(motd()).expect(restore).Escalation).To(HaveExactElements(
			HaveField("Action", v1alpha1.ActionRetargetNode), HaveField("Action", v1alpha1.ActionForceReapply)))
		w.pick().expect(restore)

		w = newWorld(t, version).apply(motd()).drain().fail(againstNew + drifted)
		w.Expect(w.expect(restore).Steps[0].Config).To(Equal(w.pool.Target.Name))
		newWorld(t, version).fail(`content mismatch for file "/etc/kubernetes/kubelet-ca.crt"`).expect("worker-0 FileDrift [] []")
		newWorld(t, version).apply(sim.HalfWritten("50-half", worker)).drain().fail(drifted).expect("worker ApplyFailed [50-half] [QuarantineConfig]")
	}
}

func TestDriftDoesNotSendANodeToAFaultyTarget(t *testing.T) {
	w := newWorld(t, v410).apply(sim.Dropin("10-clash", worker, "#")).fail(drifted)
	w.expect("worker PathConflict [10-clash] [QuarantineConfig]", "worker-0 FileDrift [] [RestoreFiles]")
	w.pick().expect("worker PathConflict [10-clash] [QuarantineConfig]", "worker-0 FileDrift [] []")
}

func TestNodesThatMustBeLeftAlone(t *testing.T) {
	for name, change := range map[string]func(*world){
		"excluded":          func(w *world) { w.node.Labels[v1alpha1.ExcludeLabel] = "true" },
		"image mode":        func(w *world) { w.node.ImageMode = true },
		"being deleted":     func(w *world) { w.node.Deleting = true },
		"drain outstanding": func(w *world) { w.node.DesiredDrain = "drain-other" },
		"target missing":    func(w *world) { delete(w.Configs, w.pool.Target.Name) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, v420).apply(autofs()).drain().fail(missingUnit).apply(motd()).remove("99-autofs")
			w.expect("worker-0 StaleTarget [] " + parkFirst)
			w.with(change).expect("worker-0 StaleTarget [] []")
		})
	}
}

func TestOSFaults(t *testing.T) {
	newWorld(t, v420).fail(wrongImage).expect("worker-0 OSImageMismatch [] [ForceReapply]")
	newWorld(t, "4.13.9").fail(wrongImage).expect("worker-0 OSImageMismatch [] []")
	newWorld(t, "").fail(wrongImage).expect("worker-0 OSImageMismatch [] []")

	arguments := sim.Config("50-kargs", worker, "")
	arguments.Spec.KernelArguments = []string{"nosmt key=hunter2"}
	w := newWorld(t, v420).apply(arguments).drain().fail(againstNew + "missing expected kernel arguments: [key=hunter2]")
	w.Expect(w.expect("worker-0 KernelArgumentsMissing [50-kargs] [RedoOSUpdate]").Summary).NotTo(ContainSubstring("hunter2"))
	w.apply(motd()).expect("worker-0 KernelArgumentsMissing [50-kargs] [RetargetNode RedoOSUpdate]")
	w.remove("50-kargs").expect("worker-0 StaleTarget [] [RetargetNode RedoOSUpdate]")

	layered := sim.Config("50-layered", worker, "")
	layered.Spec.OSImageURL = "registry.example/typo:1"
	w = newWorld(t, v420).apply(layered).drain().fail("failed to update OS to registry.example/typo:1 : manifest unknown")
	w.Expect(w.expect("worker OSUpdateFailed [50-layered] [QuarantineConfig]").Advice).To(ContainSubstring("registry.example/typo:1"))
	w.apply(motd()).expect("worker OSUpdateFailed [50-layered] [QuarantineConfig]")
	w.remove("50-layered").expect("worker-0 StaleTarget [] [RetargetNode]")
	w.drain().expect("worker-0 Recovering [] []")
}

func TestMissingConfigs(t *testing.T) {
	w := newWorld(t, v420).apply(motd())
	delete(w.Nodes, "worker-1")
	delete(w.Nodes, "worker-2")
	deleted := w.Configs[w.node.CurrentConfig]
	delete(w.Configs, deleted.Name)
	w.pick().fail(notFound).expect("worker-0 RenderedConfigMissing [] [RestoreRenderedConfig]")
	w.Configs[deleted.Name] = deleted
	w.expect("worker-0 Recovering [] []")

	delete(w.Configs, deleted.Name)
	w.node.DesiredConfig, w.pool.Completed = w.node.CurrentConfig, cluster.Render{}
	w.expect("worker-0 BootstrapMismatch [] []")

	w = newWorld(t, v420).apply(motd()).pick().fail(`machineconfig.machineconfiguration.openshift.io "DESIRED" not found`).remove("50-motd")
	delete(w.Configs, w.node.DesiredConfig)
	w.expect("worker-0 StaleTarget [] [RetargetNode]")
}

func TestDrainBlocked(t *testing.T) {
	w := newWorld(t, v420).apply(motd()).drain().fail(drainFailed)
	w.expect("worker-0 Recovering [] []")
	w.node.LastAppliedDrain = ""
	app := labels.Set{"app": "db"}
	w.DrainingPods = []*cluster.Pod{
		{Namespace: "shop", Name: "db-0", Node: "worker-0", Labels: app, Evictable: true},
		{Namespace: "other", Name: "db-1", Node: "worker-0", Labels: app, Evictable: true},
	}
	w.Budgets = []*cluster.Budget{{Namespace: "shop", Name: "quorum", Selector: labels.SelectorFromSet(app)}}
	w.Expect(w.expect("worker-0 DrainBlocked [] []").Summary).To(And(ContainSubstring("shop/db-0"), ContainSubstring("shop/quorum"), Not(ContainSubstring("db-1"))))
	w.remove("50-motd").expect("worker-0 DrainBlocked [] []")
}

func TestStalled(t *testing.T) {
	working := func(w *world) { w.node.State, w.node.Reported = cluster.StateWorking, w.Now }
	w := newWorld(t, v420).apply(motd()).drain().with(working)
	w.after(89 * time.Minute).expect()
	w.after(2 * time.Minute).expect("worker-0 Stalled [] []")

	w = newWorld(t, v420).apply(motd()).with(func(w *world) { w.pool.Paused = true })
	w.after(23 * time.Hour).expect()
	w.after(2 * time.Hour).expect("worker Stalled [] []")

	w = newWorld(t, v420).apply(motd()).with(func(w *world) { w.node.Impaired = true })
	w.Expect(w.after(2 * time.Hour).expect("worker Stalled [] []").Nodes).To(ConsistOf("worker-0"))

	w = newWorld(t, v420).apply(autofs()).drain().fail(missingUnit).remove("99-autofs").pick().with(func(w *world) { w.node.Assigned = w.Now })
	w.expect("worker-0 Recovering [] []")
	w.after(2 * time.Hour).expect("worker-0 Stalled [] []")
}

func TestWhatIsNotUnderstoodIsNeitherDroppedNorGuessed(t *testing.T) {
	newWorld(t, v420).fail("exit status 1").expect("worker-0 Unknown [] []")
	cordoned := func() *world { return newWorld(t, v410).with(func(w *world) { w.node.Cordoned = true }) }
	cordoned().fail(missingUnit).expect("worker-0 ApplyFailed [] []")
	cordoned().fail("failed to run pivot: exit status 1").expect("worker-0 OSUpdateFailed [] []")
	newWorld(t, v420).fail("").expect("worker-0 Unknown [] []")
	newWorld(t, v420).apply(motd()).drain().fail("daemon could not write systemd unit: no space left on device").expect("worker-0 Unknown [] []")
	newWorld(t, v420).with(func(w *world) { w.pool.Conditions["SomethingNewDegraded"] = cluster.Condition{True: true} }).expect("worker Unknown [] []")
	newWorld(t, v420).fail(drifted).with(func(w *world) { clear(w.Pools) }).expect("worker-0 FileDrift [] []")
	newWorld(t, v420).with(func(w *world) {
		for _, name := range []string{"infra", "gpu"} {
			w.addPool(name, name)
			w.node.Labels[name] = ""
		}
	}).expect("worker-0 PoolOverlap [] []")
	newWorld(t, v420).with(func(w *world) {
		w.pool.Conditions[mco.ConditionDegraded] = cluster.Condition{True: true, Since: w.Now}
		w.expect() // the condition lags behind a node that has just recovered
	}).after(time.Hour).expect("worker Unknown [] []")
}

func TestRotatedFileIsNoHalfWrittenUpdate(t *testing.T) {
	const ca = "/etc/kubernetes/kubelet-ca.crt"
	newWorld(t, v410, sim.File("10-ca", worker, ca, "old")).apply(sim.File("10-ca", worker, ca, "new")).pick().
		fail(`content mismatch for file "` + ca + `"`).expect("worker-0 FileDrift [] []")
}
