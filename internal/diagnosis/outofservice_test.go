package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/test/sim"
)

const (
	isDown     = "worker-0 NodeDown [] []"
	isCordoned = "worker-0 LeftCordoned [] []"
)

func goDown(w *world) { w.node.Ready, w.node.Unreachable, w.node.ReadySince = false, true, w.Now }
func cordon(w *world) { w.node.Cordoned, w.node.CordonedSince = true, w.Now }

func TestDeadNodeIsQuietUntilItHoldsUpAnUpdate(t *testing.T) {
	w := newWorld(t, v420).with(goDown)
	w.after(44 * time.Minute).expect()
	w.Expect(w.after(2 * time.Minute).expect(isDown).Quiet).To(BeTrue())
	f := w.apply(motd()).expect(isDown)
	w.Expect(f.Quiet).To(BeFalse())
	w.Expect(f.Summary).NotTo(ContainSubstring("went down in"))
	w.pool.Paused = true
	w.Expect(w.expect(isDown).Quiet).To(BeTrue())
}

func TestMaintenanceIsNoFinding(t *testing.T) {
	w := newWorld(t, v420).with(cordon)
	w.after(100 * time.Hour).expect()
	w.with(goDown).after(100 * time.Hour).expect()

	// With room for two, the update goes on around the cordoned node.
	w = newWorld(t, v420).with(cordon).apply(motd())
	w.pool.MaxUnavailable = new(intstr.FromInt32(2))
	w.after(time.Hour).expect()
}

func TestNodeThatWentDownInAnUpdate(t *testing.T) {
	arguments := sim.Config("50-kargs", worker, "")
	arguments.Spec.KernelArguments = []string{"key=hunter2"}
	w := newWorld(t, v420).apply(motd(), arguments).drain().with(goDown).after(time.Hour)
	f := w.expect(isDown)
	w.Expect(f.Summary).To(ContainSubstring("went down in its update to " + w.pool.Target.Name))
	w.Expect(f.Advice).To(And(ContainSubstring("the kernel arguments and /etc/motd"), ContainSubstring("50-kargs and 50-motd"), Not(ContainSubstring("hunter2"))))
}

func TestPendingCertificatesOfADeadNode(t *testing.T) {
	w := newWorld(t, v420).with(goDown).after(time.Hour)
	w.CertificateRequests = []*cluster.CertificateRequest{{Name: "csr-a", Node: "worker-9"}}
	w.Expect(w.expect(isDown).Advice).To(ContainSubstring("No certificate request"))
	w.CertificateRequests[0].Node = "worker-0"
	w.Expect(w.expect(isDown).Advice).To(ContainSubstring("oc adm certificate approve"))
	w.CertificateRequests, w.Unread = nil, map[cluster.Part]cluster.Gap{cluster.PartCertificateRequests: cluster.GapNotCollected}
	w.Expect(w.expect(isDown).Advice).To(ContainSubstring("were not read"))
}

func TestDeadNodeIsNotRecovering(t *testing.T) {
	w := newWorld(t, v420).apply(autofs()).drain().fail(missingUnit).remove("99-autofs").pick().with(goDown)
	w.expect("worker-0 Recovering [] []")
	w.after(time.Hour).expect(isDown)
	w = newWorld(t, v420).fail(drifted).with(goDown).after(time.Hour)
	w.Expect(w.expect("worker-0 FileDrift [] [RestoreFiles]").Advice).To(ContainSubstring("also stays NotReady"))
}

func TestCordonThatHoldsUpAnUpdate(t *testing.T) {
	w := newWorld(t, v420).with(cordon).after(100 * time.Hour).apply(motd())
	w.after(44 * time.Minute).expect()
	w.Expect(w.after(2 * time.Minute).expect(isCordoned).Advice).To(ContainSubstring("oc adm uncordon worker-0"))
	w.node.CordonedBy = "node-maintenance-operator"
	w.Expect(w.expect(isCordoned).Advice).To(ContainSubstring("cordoned by node-maintenance-operator"))
	w.DeletedMachines = map[string]*cluster.DeletedMachine{"worker-0": {Name: "machine-0", Hooks: []string{"Backup"}}}
	w.Expect(w.expect(isCordoned).Advice).To(And(ContainSubstring("machine-0"), ContainSubstring("Backup"), Not(ContainSubstring("oc adm uncordon"))))
	w.pool.Paused = true
	w.expect()
}

func TestCordonThatKeepsAnUpdateFromEnding(t *testing.T) {
	w := newWorld(t, v420).apply(motd()).with(cordon)
	w.pool.MaxUnavailable = new(intstr.FromInt32(3))
	for _, n := range w.Nodes {
		n.CurrentConfig, n.DesiredConfig = w.pool.Target.Name, w.pool.Target.Name
	}
	w.after(time.Hour).expect(isCordoned)
}

func TestPoolWithRoomThatUpdatesNoNode(t *testing.T) {
	w := newWorld(t, v420).apply(motd())
	w.after(89 * time.Minute).expect()
	w.Expect(w.after(2 * time.Minute).expect("worker Stalled [] []").Advice).To(ContainSubstring("machine-config-controller"))
	for _, n := range w.Nodes {
		n.CurrentConfig, n.DesiredConfig = w.pool.Target.Name, w.pool.Target.Name
	}
	w.node.CurrentConfig, w.node.DesiredConfig, w.node.State = "", "", ""
	w.Expect(w.expect("worker Stalled [] []").Summary).To(ContainSubstring("No daemon has ever reported for worker-0"))
}

func TestRebootsAreNoProgressForEver(t *testing.T) {
	reboot := func(w *world) { w.node.State, w.node.ReadySince, w.node.Reported = cluster.StateWorking, w.Now, w.Now }
	w := newWorld(t, v420).apply(motd()).drain().with(cordon)
	w.after(2 * time.Hour).with(reboot).expect()
	w.Expect(w.after(2 * time.Hour).with(reboot).expect("worker-0 Stalled [] []").Advice).To(ContainSubstring("keeps rebooting"))
}

func TestDumpThatDoesNotTellTheTimeCallsNoDeadNodeSound(t *testing.T) {
	w := newWorld(t, v420).with(goDown)
	w.Live, w.Undated = false, true
	w.expect()
	w.Expect(w.unjudged()).To(ConsistOf(ContainSubstring("How long worker-0 has been NotReady")))
	for _, n := range w.Nodes {
		n.Ready, n.Unreachable, n.ReadySince = false, true, w.Now
	}
	w.expect(isDown, "worker-1 NodeDown [] []", "worker-2 NodeDown [] []")
}

func TestDeadNodeIsQuietWhileItsPoolGoesOn(t *testing.T) {
	w := newWorld(t, v420).with(goDown).after(time.Hour).apply(motd())
	w.pool.MaxUnavailable = new(intstr.FromInt32(2))
	w.Expect(w.expect(isDown).Quiet).To(BeTrue())
	w.with(cordon).expect()
	for _, name := range []string{"worker-1", "worker-2"} {
		w.Nodes[name].CurrentConfig, w.Nodes[name].DesiredConfig = w.pool.Target.Name, w.pool.Target.Name
	}
	w.Expect(w.expect(isDown)).To(And(HaveField("Quiet", BeFalse()), HaveField("Advice", ContainSubstring("also cordoned"))))
}

func TestBuildsAndUndatedTurnsAreProgress(t *testing.T) {
	w := newWorld(t, v420).apply(motd()).after(3 * time.Hour)
	w.ImageConfigs = []*cluster.ImageConfig{{Name: worker, Pool: worker}}
	w.ImageBuilds = []*cluster.ImageBuild{{Name: "again", ImageConfig: worker, Config: w.pool.Target.Name, Changed: w.Now}}
	w.expect()
	w.Expect(w.after(2 * time.Hour).expect("worker Stalled [] []").Advice).To(ContainSubstring("waits for an image"))

	w = newWorld(t, v420).apply(motd())
	w.node.CurrentConfig, w.node.DesiredConfig = w.pool.Target.Name, w.pool.Target.Name
	w.after(2 * time.Hour).expect()
	w.after(2 * time.Hour).expect("worker Stalled [] []")
}
