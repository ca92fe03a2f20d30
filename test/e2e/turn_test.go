package e2e_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cli"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// command is an oc mcr repair that runs beside the test.
type command struct {
	output    rig.Buffer
	exit      chan int
	interrupt func()
}

func startRepair(r *rig.Rig, node string) *command {
	ctx, cancel := context.WithCancel(r.T.Context())
	c := &command{exit: make(chan int, 1), interrupt: cancel}
	args := []string{"--kubeconfig", r.Kubeconfig(), "repair", "--yes", "--agent-image", manager.Image, "node/" + node}
	var running sync.WaitGroup
	running.Go(func() {
		c.exit <- cli.Run(ctx, args, genericiooptions.IOStreams{In: strings.NewReader(""), Out: &c.output, ErrOut: &c.output})
	})
	r.T.Cleanup(running.Wait)
	return c
}

func stickWithoutADaemon(r *rig.Rig, nodes ...string) {
	for _, node := range nodes {
		r.WrongImage(node)
		r.Sim.SetFaults(node, sim.Faults{DaemonDown: true})
	}
}

func TestTwoCommandsAtOnceTakeOneMasterDown(t *testing.T) {
	r := startBare(t, v420, masters)
	stickWithoutADaemon(r, "master-0", "master-1")
	a, b := startRepair(r, "master-0"), startRepair(r, "master-1")
	r.Eventually(func() int { return len(a.exit) + len(b.exit) }).Should(Equal(1), "one gives way")
	if len(a.exit) == 0 {
		a, b = b, a
	}
	r.Expect(<-a.exit).NotTo(BeZero())
	r.Expect(a.output.String()).To(Or(ContainSubstring("another oc mcr repair is running"), ContainSubstring("is being updated or repaired")))

	r.Sim.SetFaults("master-0", sim.Faults{})
	r.Sim.SetFaults("master-1", sim.Faults{})
	r.Eventually(b.exit).Should(Receive(BeZero()))
	r.Expect(r.Sim.Counts("master-0").Reboots + r.Sim.Counts("master-1").Reboots).To(Equal(1))
	r.Expect(r.Leftovers()).To(BeEmpty())
}

func TestOperatorAndCommandTakeTurns(t *testing.T) {
	r := start(t, v420, workers(1), sim.Pool{Name: "edge", Nodes: 1}, sim.Pool{Name: "batch", Nodes: 1})
	stickWithoutADaemon(r, "worker-0", "edge-0", "batch-0")
	r.StartOperator()
	r.Policy()
	r.Approve(r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired))
	awaitForcefileOn(r, "worker-0")

	edge := startRepair(r, "edge-0")
	r.Eventually(edge.output.String).Should(ContainSubstring("Waiting for the operator to finish a step of " + firstRepair))
	r.Approve(r.AwaitRepair("node-batch-0-1", awaiting, v1alpha1.ReasonApprovalRequired))
	r.AwaitRepair("node-batch-0-1", pending, v1alpha1.ReasonOtherRepairer)
	r.Expect(r.Changes()).NotTo(ContainElement(ContainSubstring("batch")))
	r.Expect(r.Sim.Disk("edge-0").Exists(rig.ForceFile)).To(BeFalse())

	r.Sim.SetFaults("worker-0", sim.Faults{})
	awaitForcefileOn(r, "edge-0")
	_, stderr := r.CLI(2, "", "repair", "--yes", "--agent-image", manager.Image, "node/batch-0")
	r.Expect(stderr).To(ContainSubstring("another oc mcr repair is running"))

	// Even with its agent killed, a command that is interrupted leaves no forcefile.
	r.Expect(r.Sim.KillAgents("edge-0")).To(Equal(1))
	edge.interrupt()
	r.Eventually(edge.exit).Should(Receive(Not(BeZero())))
	r.Expect(r.Sim.Disk("edge-0").Exists(rig.ForceFile)).To(BeFalse())
	r.Sim.SetFaults("batch-0", sim.Faults{})
	r.AwaitSuccess("node-batch-0-1")
}
