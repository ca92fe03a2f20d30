package announce

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/pick"
)

type status = v1alpha1.MCRepairStatus

func workers(count int) *cluster.Snapshot {
	s := &cluster.Snapshot{Nodes: map[string]*cluster.Node{}, Pools: map[string]*cluster.Pool{"worker": {Name: "worker"}}}
	for i := range count {
		s.Nodes[fmt.Sprint("n", i)] = &cluster.Node{}
	}
	return s
}

func drifted(node string) status {
	return status{Phase: v1alpha1.PhaseAwaitingApproval, Message: "Approve it.", Finding: v1alpha1.Finding{
		Subject: v1alpha1.Subject{Kind: v1alpha1.SubjectNode, Name: node}, Pool: "worker", Nodes: []string{node}, Cause: v1alpha1.CauseFileDrift, Summary: "It differs.",
	}}
}

func lines(notices []*notice) []string {
	return pick.Names(notices, func(n *notice) string { return fmt.Sprintln(n.regarding.Name, n.Type, n.Reason, n.Note) })
}

// follow adds each change of a status in turn.
func (q *queue) follow(s *cluster.Snapshot, first status, changes ...func(*status)) {
	q.add(s, &status{}, &first, time.Time{})
	for _, change := range changes {
		next := *first.DeepCopy()
		change(&next)
		q.add(s, &first, &next, time.Time{})
		first = next
	}
}

func phase(to v1alpha1.Phase, message string) func(*status) {
	return func(s *status) { s.Phase, s.Message = to, message }
}

func step(s *status) {
	s.Phase, s.Message, s.Steps = v1alpha1.PhaseRunning, "Restoring.", append(s.Steps, v1alpha1.StepStatus{Step: v1alpha1.Step{Action: v1alpha1.ActionRestoreFiles}})
}

func TestANodeHearsOfItsFaultItsStepsAndTheOutcome(t *testing.T) {
	g, q := NewWithT(t), &queue{}
	q.follow(workers(1), drifted("n0"), phase(v1alpha1.PhasePending, "Wait."), step, phase(v1alpha1.PhaseVerifying, "Wait."), phase(v1alpha1.PhaseFailed, "In vain."))
	g.Expect(lines(q.takeForNodes(1))).To(HaveExactElements(
		"n0 Warning FileDrift FileDrift: It differs. Approve it.\n", "n0 Normal RestoreFiles FileDrift: Restoring.\n", "n0 Warning RepairFailed FileDrift: In vain.\n"))
	g.Expect(lines(q.takeForPools())).To(HaveExactElements(
		HavePrefix("worker Warning FileDrift Node n0: "), HavePrefix("worker Normal RestoreFiles Node n0: "), HavePrefix("worker Warning RepairFailed Node n0: ")))
}

func TestAStormIsOneEventOnThePoolAndBoundedOnTheNodes(t *testing.T) {
	g, q, s := NewWithT(t), &queue{}, workers(500)
	for i := range 500 {
		q.follow(s, drifted(fmt.Sprint("n", i)), step, step, step, step, step, phase(v1alpha1.PhaseSucceeded, "Done."))
	}
	g.Expect(lines(q.takeForPools())).To(HaveExactElements(
		"worker Warning FileDrift 500 nodes (n0, n1, n2, n3, n4 and 495 more). On n0: FileDrift: It differs. Approve it.\n",
		HavePrefix("worker Normal RestoreFiles 500 nodes"), HavePrefix("worker Normal RepairSucceeded 500 nodes")))
	g.Expect(lines(q.takeForNodes(1))).To(HaveExactElements(HavePrefix("n0 Warning FileDrift"), HavePrefix("n0 "), HavePrefix("n0 "), HavePrefix("n0 Normal RepairSucceeded")))
	g.Expect(q.takeForNodes(1 << 20)).To(HaveLen(499 * maxWaiting))
	g.Expect(q.nodes).To(BeEmpty())
}

func TestAPoolsFaultReachesEachNodeThatItHits(t *testing.T) {
	g, q, clash := NewWithT(t), &queue{}, drifted("n0")
	clash.Finding.Subject, clash.Finding.Cause = v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: "worker"}, v1alpha1.CausePathConflict
	q.follow(workers(3), clash, func(s *status) { s.Finding.Nodes = []string{"gone", "n0", "n2"} })
	g.Expect(lines(q.takeForNodes(9))).To(HaveExactElements(HavePrefix("n0 Warning PathConflict"), HavePrefix("n2 Warning PathConflict")))
	g.Expect(lines(q.takeForPools())).To(HaveExactElements("worker Warning PathConflict PathConflict: It differs. Approve it.\n"))
}
