package diagnosis_test

import (
	"testing"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/test/sim"
)

const saysTwoNodes = "two-node cluster with fencing"

// masters makes the pool's nodes the control plane of a topology.
func masters(topology configv1.TopologyMode) func(*world) {
	return func(w *world) {
		w.Topology = topology
		for _, n := range w.Nodes {
			n.Labels["node-role.kubernetes.io/master"] = ""
		}
	}
}

func staleNode(t *testing.T) *world {
	return newWorld(t, v420).apply(autofs()).drain().fail(missingUnit).remove("99-autofs")
}

func TestMasterOfTwoIsNotDisrupted(t *testing.T) {
	// The pool still has three nodes, as it has while one is being replaced.
	w := staleNode(t).with(masters(configv1.DualReplicaTopologyMode))
	f := w.expect("worker-0 StaleTarget [] []")
	w.Expect(f.Withheld).To(HaveValue(And(HaveField("Code", v1alpha1.WithheldUnsafe), HaveField("Message", ContainSubstring(saysTwoNodes)))))
	w.Expect(f.FollowUps).To(BeEmpty())
	w.Expect(f.Advice).To(ContainSubstring("pcs status"))

	w.Live, w.Topology, w.Nodes["worker-1"].Topology = false, "", configv1.DualReplicaTopologyMode
	w.expect("worker-0 StaleTarget [] []")

	w = newWorld(t, v420).with(masters(configv1.DualReplicaTopologyMode))
	w.fail(wrongImage).expect("worker-0 OSImageMismatch [] []")
	w.Expect(w.fail("something new").expect("worker-0 Unknown [] []").Advice).To(ContainSubstring(saysTwoNodes))
	w.apply(motd()).pick().fail(drifted).expect("worker-0 FileDrift [] []")
}

func TestOtherNodesAndTopologiesAreRepaired(t *testing.T) {
	const planned = "worker-0 StaleTarget [] [RetargetNode]"
	w := staleNode(t)
	w.Topology = configv1.DualReplicaTopologyMode
	w.Expect(w.expect(planned).Advice).NotTo(ContainSubstring(saysTwoNodes))
	w.with(masters(configv1.HighlyAvailableArbiterMode)).expect(planned)
}

func TestMasterOfTwoGetsHarmlessRepairsOnly(t *testing.T) {
	w := newWorld(t, v420).with(masters(configv1.DualReplicaTopologyMode)).fail(drifted)
	f := w.expect("worker-0 FileDrift [] [RestoreFiles]")
	w.Expect(f.Escalation).To(BeEmpty())
	w.Expect(f.Advice).To(ContainSubstring(saysTwoNodes))

	w = newWorld(t, v420).with(masters(configv1.DualReplicaTopologyMode)).apply(autofs()).drain().fail(missingUnit)
	w.expect("worker ApplyFailed [99-autofs] [QuarantineConfig]")
	w.apply(motd())
	w.Expect(w.expect("worker ApplyFailed [99-autofs] []").Withheld.Message).To(ContainSubstring(saysTwoNodes))
}

func TestAnotherPoolsRepairDoesNotRollTwoMasters(t *testing.T) {
	w := newWorld(t, v420).apply(autofs()).drain().fail(missingUnit)
	w.Topology = configv1.DualReplicaTopologyMode
	pool, own := w.addPool("master", "worker,master"), sim.File("10-master", "master", "/etc/own", "1")
	w.store(own)
	pool.Target, pool.Completed = w.pool.Completed, w.pool.Completed
	w.Nodes["master-0"] = &cluster.Node{
		Name: "master-0", Labels: map[string]string{"master": ""}, Ready: true, State: cluster.StateDone, CurrentConfig: pool.Target.Name, DesiredConfig: pool.Target.Name,
	}
	ofWorkers := func() diagnosis.Finding { return diagnosis.Diagnose(w.Snapshot).Findings[0] }
	w.Expect(ofWorkers()).To(And(HaveField("Pool", worker), HaveField("Withheld.Message", ContainSubstring(saysTwoNodes))))
	w.Topology = configv1.HighlyAvailableTopologyMode
	w.Expect(ofWorkers().Actions).To(ConsistOf(v1alpha1.ActionQuarantineConfig))
}
