package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/sim"
)

func asDump(w *world)         { w.Live = false }
func withoutConfigs(w *world) { asDump(w); clear(w.Configs) }
func nodesOnly(w *world)      { withoutConfigs(w); clear(w.Pools) }

// poolOnly leaves of the first node what the pool's condition says of it.
func poolOnly(w *world) {
	withoutConfigs(w)
	w.Nodes = map[string]*cluster.Node{w.node.Name: {Name: w.node.Name, ReportedBy: w.pool.Name, State: cluster.StateDegraded, Reason: w.node.Reason}}
}

func TestNodeWhosePoolIsLeftOutIsNotSentToTheWorkerTarget(t *testing.T) {
	for _, pool := range []string{"infra", "master"} {
		w := newWorld(t, v420).with(asDump)
		w.node.CurrentConfig, w.node.DesiredConfig = "rendered-"+pool+"-0a", "rendered-"+pool+"-1b"
		w.expect()
		w.Configs[w.node.CurrentConfig] = &cluster.Config{Name: w.node.CurrentConfig, Rendered: true}
		w.fail(missingUnit).expect("worker-0 ApplyFailed [] []")
	}
}

func TestNodeOfADeletedPoolIsAWorker(t *testing.T) {
	w := newWorld(t, v420).with(asDump)
	w.node.CurrentConfig, w.node.DesiredConfig = "rendered-infra-0a", "rendered-infra-0a"
	w.fail(notFound).expect("worker-0 RenderedConfigMissing [] [RestoreRenderedConfig]")
}

func TestExcerptWithoutLabelsOrSelectors(t *testing.T) {
	for _, trim := range []func(*world){func(w *world) { w.node.Labels = nil }, func(w *world) { w.pool.NodeSelector = labels.Nothing() }} {
		w := newWorld(t, v420).fail(drifted).with(withoutConfigs).with(trim)
		w.pool.Conditions[mco.ConditionDegraded] = cluster.Condition{True: true, Since: w.Now}
		w.Expect(w.after(time.Hour).expect("worker-0 FileDrift [] [RestoreFiles]").Pool).To(Equal(worker))
	}
}

func TestExcerptWithoutATarget(t *testing.T) {
	for reason, cause := range map[string]string{missingUnit: "ApplyFailed", "invalid extensions found: [zsh]": "InvalidConfig"} {
		w := newWorld(t, v420).apply(motd()).drain().fail(reason).with(withoutConfigs)
		w.pool.Target, w.pool.Completed = cluster.Render{}, cluster.Render{}
		w.expect("worker-0 " + cause + " [] []")
	}
	w := newWorld(t, v420).with(withoutConfigs)
	clear(w.Nodes)
	w.pool.Conditions[mco.ConditionNodeDegraded] = cluster.Condition{True: true, Message: "in no known form"}
	w.expect("worker Unknown [] []")
}

func TestBootstrapMismatchIsToldFromADeletedConfig(t *testing.T) {
	const gone = "rendered-master-0a"
	master := func() *world {
		w := newWorld(t, v410).with(withoutConfigs)
		w.pool.Name, w.Pools = "master", map[string]*cluster.Pool{"master": w.pool}
		w.pool.Target.Name = "rendered-master-1b"
		w.complete().node.CurrentConfig, w.node.DesiredConfig = gone, gone
		return w.fail(notFound)
	}
	master().expect("worker-0 RenderedConfigMissing [] [RestoreRenderedConfig]") // the others are on the target
	master().with(poolOnly).expect("worker-0 RenderedConfigMissing [] []")
	master().with(poolOnly).with(func(w *world) { w.pool.Completed = cluster.Render{} }).expect("worker-0 BootstrapMismatch [] []")

	w := newWorld(t, v420)
	w.Nodes = map[string]*cluster.Node{w.node.Name: w.node}
	w.pool.Completed, w.node.CurrentConfig = cluster.Render{}, "rendered-former-0a" // it has moved into a new pool
	w.fail(notFound).expect("worker-0 RenderedConfigMissing [] [RestoreRenderedConfig]")
}

func TestReasonAloneStillGivesAdvice(t *testing.T) {
	for reason, advice := range map[string]string{
		"failed to update OS to registry.example/os:2 : exit status 1": "pull registry.example/os:2",
		drainFailed: "names the pod", wrongImage: "rpm-ostree rebase", drifted: "Restore the file", notFound: mco.CurrentConfigFile,
		againstNew + "missing expected kernel arguments: [nosmt]":                                   "rpm-ostree kargs",
		"can't reconcile config CURRENT with DESIRED: refusing to modify FIPS on a running cluster": "before any realtime config",
	} {
		for _, thin := range []func(*world){nodesOnly, poolOnly} {
			w := newWorld(t, v410).apply(motd()).drain().fail(reason).with(thin)
			w.Expect(diagnosis.Diagnose(w.Snapshot).Findings).To(ConsistOf(And(HaveField("Advice", ContainSubstring(advice)), HaveField("Actions", BeEmpty()))))
		}
	}
	w := newWorld(t, v410).apply(sim.Directory("50-dir", worker)).pick().
		fail("can't reconcile config CURRENT with DESIRED: ignition directories section contains changes").with(withoutConfigs)
	w.Expect(w.expect("worker UnsupportedChange [] []").Advice).To(ContainSubstring("has gained 50-dir"))
}

func TestConfigsThatADumpLacksAreNotAllBlamed(t *testing.T) {
	w := newWorld(t, v420).apply(autofs(), sim.File("97-worker-generated-kubelet", worker, "/etc/a", "")).drain().fail(missingUnit).with(withoutConfigs)
	w.expect("worker ApplyFailed [99-autofs] []")
	w.pool.Completed = cluster.Render{}
	w.expect("worker ApplyFailed [] []")
}

func TestMismatchThatNamesNoFileIsFromAnUnsupportedRelease(t *testing.T) {
	newWorld(t, "").fail("unexpected on-disk state validating against CURRENT").expect("worker-0 FileDrift [] []")
}

func TestNodesAloneCanBeDown(t *testing.T) {
	w := newWorld(t, v420).apply(motd()).drain().with(nodesOnly)
	w.node.State, w.node.Ready, w.node.ReadySince = cluster.StateWorking, false, w.Now
	w.after(10 * time.Minute).expect()
	w.after(time.Hour).expect("worker-0 NodeDown [] []")
}

func TestLongRolloutThatChangesItsTargetIsNotStalled(t *testing.T) {
	w := newWorld(t, v410).apply(motd())
	for _, name := range []string{"worker-1", "worker-2"} {
		w.Nodes[name].CurrentConfig, w.Nodes[name].DesiredConfig = w.pool.Target.Name, w.pool.Target.Name
	}
	w.apply(sim.File("60-more", worker, "/etc/more", "")).pick().with(withoutConfigs)
	w.after(2 * time.Hour).expect()
	w.after(3 * time.Hour).expect("worker-0 Stalled [] []")
}

func TestPoolAloneCannotDateAPassingRenderError(t *testing.T) {
	w := newWorld(t, v420).renderError("Ignoring MC 99-copy generated by older version a (my version: b)").with(withoutConfigs)
	clear(w.Nodes)
	w.expect()
	w.Expect(diagnosis.Diagnose(w.Snapshot).Unjudged).To(ContainElement(ContainSubstring("how long")))
}
