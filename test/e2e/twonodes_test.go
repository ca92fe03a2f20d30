package e2e_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
)

func TestMastersOfTwoGetOnlyHarmlessRepairs(t *testing.T) {
	const says = "two-node cluster with fencing"
	// With a third master, as while one is being replaced, the quorum rule alone would let the repair through.
	r := start(t, v420, masters)
	infrastructure := rig.Get[configv1.Infrastructure](r, "cluster")
	infrastructure.Status.ControlPlaneTopology = configv1.DualReplicaTopologyMode
	r.Must(r.Client.Status().Update(t.Context(), infrastructure))
	r.WrongImage("master-0")
	stdout, stderr := r.CLI(1, "", "repair", "--yes")
	r.Expect(strings.Join(strings.Fields(stdout+stderr), " ")).To(ContainSubstring(says))

	r.Drift("master-1")
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Expect(r.AwaitRepair("node-master-0-1", human, v1alpha1.ReasonNoSafeAction).Status.Message).To(ContainSubstring(says))
	r.Expect(rig.Actions(r.AwaitSuccess("node-master-1-1"))).To(Equal("RestoreFiles"))
	r.Expect(r.Sim.Counts("master-0").Forced).To(BeZero())
}
