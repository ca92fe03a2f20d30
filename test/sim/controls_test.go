package sim_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/test/sim"
	"mcremediation.io/operator/test/sim/disk"
	"mcremediation.io/operator/test/sim/render"
)

const only = "worker-0"

// oneNode is a running simulation with a single worker, installed on the config good.
type oneNode struct {
	*WithT
	*sim.Cluster
	t      *testing.T
	client client.Client
	good   string
}

func startOneNode(t *testing.T, profile sim.Profile) *oneNode {
	return startPool(t, profile, sim.Pool{Name: "worker", Nodes: 1})
}

func startPool(t *testing.T, profile sim.Profile, pool sim.Pool) *oneNode {
	env := servers.Borrow(t)
	cluster, err := sim.Start(t.Context(), env, sim.Options{Profile: profile, Dir: t.TempDir(), Retry: 20 * time.Millisecond})
	o := &oneNode{WithT: NewWithT(t), Cluster: cluster, t: t, client: env.Client}
	o.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { o.Expect(cluster.Stop()).To(Succeed()) })
	o.SetDefaultEventuallyTimeout(2 * time.Minute)
	o.SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
	o.Expect(cluster.AddPool(t.Context(), pool)).To(Succeed())
	o.good = o.node().Annotations[sim.CurrentConfig]
	return o
}

func (o *oneNode) node() *corev1.Node {
	node := &corev1.Node{}
	o.Expect(o.client.Get(o.t.Context(), client.ObjectKey{Name: only}, node)).To(Succeed())
	return node
}

func (o *oneNode) await(key string, value OmegaMatcher) {
	o.t.Helper()
	o.Eventually(o.node).Should(HaveField("Annotations", HaveKeyWithValue(key, value)))
}

// failOn applies a config until the node fails on it, and keeps the node controller out of what follows.
func (o *oneNode) failOn(config *mcfgv1.MachineConfig, reason string) {
	o.t.Helper()
	o.Expect(o.client.Create(o.t.Context(), config)).To(Succeed())
	o.await(sim.Reason, ContainSubstring(reason))
	o.StopNodeController(true)
}

func (o *oneNode) retarget(config string) {
	node := o.node()
	before := node.DeepCopy()
	node.Annotations[sim.DesiredConfig] = config
	o.Expect(o.client.Patch(o.t.Context(), node, client.MergeFrom(before))).To(Succeed())
	o.Expect(o.Settle(o.t.Context())).To(Succeed())
}

func (o *oneNode) force() { o.Expect(o.Disk(only).Write(render.Forcefile, nil)).To(Succeed()) }

func TestHeldSyncForcesTheOldTarget(t *testing.T) {
	for profile, dropin := range map[sim.Profile]string{sim.OpenShift410: "# clash", sim.OpenShift420: ""} {
		t.Run(string(profile), func(t *testing.T) {
			o := startOneNode(t, profile)
			o.failOn(sim.Dropin("50-clash", "worker", dropin), "unexpected on-disk state")
			bad := o.node().Annotations[sim.DesiredConfig]
			o.SlowNextSync(only)
			o.Eventually(o.SyncHeld).WithArguments(only).Should(BeTrue())
			o.retarget(o.good)
			o.force()
			o.Eventually(o.Disruptions).Should(HaveLen(2))
			o.Expect(o.Disruptions()[1]).To(And(HaveField("Forced", true), HaveField("To", bad)))
		})
	}
}

func TestMissingDesiredConfigLeavesTheForcefile(t *testing.T) {
	o := startOneNode(t, sim.OpenShift420)
	o.failOn(sim.UnknownOwner("50-owner", "worker"), "file ownership")
	o.retarget("absent")
	o.force()
	o.retarget("absent-too")
	o.await(sim.Reason, Equal("missing MachineConfig absent-too\nmachineconfig.machineconfiguration.openshift.io \"absent-too\" not found"))
	o.Expect(o.Disk(only).Exists(render.Forcefile)).To(BeTrue())
}

func TestBootWithoutKubeletIsRecorded(t *testing.T) {
	o := startOneNode(t, sim.OpenShift420)
	bad := sim.MaskedUnit("50-masked", "worker")
	o.failOn(bad, "is masked")
	o.retarget(o.good)
	o.await(sim.State, Equal(sim.Done))
	o.Expect(o.Disk(only).UnitState(sim.KubeletUnit)).To(Equal(disk.UnitDisabled))
	o.Expect(o.Disk(only).Exists(sim.KubeletDropin)).To(BeTrue())

	o.Expect(o.client.Delete(t.Context(), bad)).To(Succeed())
	o.Expect(o.client.Create(t.Context(), sim.File("60-motd", "worker", "/etc/motd", "hello"))).To(Succeed())
	o.Expect(o.Settle(t.Context())).To(Succeed())
	o.StopNodeController(false)
	o.Eventually(o.Counts).WithArguments(only).Should(Equal(sim.Counts{Reboots: 1, WithoutKubelet: 1}))
	o.Expect(o.Disruptions()).To(HaveExactElements(HaveField("WithoutKubelet", false), HaveField("WithoutKubelet", true)))
}

func TestRollbackDisablesAUnitThatNoConfigEnables(t *testing.T) {
	o := startOneNode(t, sim.OpenShift420)
	o.Expect(o.Disk(only).Enable("chronyd.service")).To(Succeed())
	o.SetFaults(only, sim.Faults{UnpullableImage: sim.Image(1)})
	bad := sim.Config("50-image", "worker", `"systemd":{"units":[{"name":"chronyd.service","enabled":true}]}`)
	bad.Spec.OSImageURL = sim.Image(1)
	o.failOn(bad, "Failed to update OS")
	o.retarget(o.good)
	o.await(sim.State, Equal(sim.Done))
	o.Expect(o.Disk(only).UnitState("chronyd.service")).To(Equal(disk.UnitDisabled))
}

func TestOldDaemonIsDoneBeforeItsUncordon(t *testing.T) {
	for _, profile := range []sim.Profile{sim.OpenShift410, sim.OpenShift411} {
		t.Run(string(profile), func(t *testing.T) {
			o := startOneNode(t, profile)
			o.failOn(sim.MissingUnit("50-unit", "worker"), "does not exist")
			o.SetFaults(only, sim.Faults{SlowToUncordon: true})
			o.retarget(o.good)
			o.await(sim.State, Equal(sim.Done))
			o.Expect(o.Settle(t.Context())).To(Succeed())
			o.Expect(o.node().Spec.Unschedulable).To(BeTrue())
			o.SetFaults(only, sim.Faults{})
			o.Eventually(o.node).Should(HaveField("Spec.Unschedulable", false))
		})
	}
}
