package e2e_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

const firstRepair = "node-worker-0-1"

func withGrace(s *spec) { s.GracePeriod = &metav1.Duration{Duration: 2 * time.Minute} }

func TestRejectionOutlastsItsPlanAndItsRepair(t *testing.T) {
	r := start(t, v420, workers(2))
	r.StaleTarget("worker")
	r.StartOperator()
	r.Policy(withGrace) // by default a retarget is automatic
	r.AwaitRepair(firstRepair, pending, v1alpha1.ReasonGracePeriod)
	r.CLI(0, "", "reject", "--yes", firstRepair)
	r.AwaitRepair(firstRepair, human, v1alpha1.ReasonRejected)

	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	rejected := r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonRejected)
	r.Delete(rejected)
	r.Eventually(r.Repairs).Should(ConsistOf(And(HaveField("UID", Not(Equal(rejected.UID))), HaveField("Status.Reason", v1alpha1.ReasonRejected))))
	r.StopOperator()
	r.StartOperator()
	r.Advance(3 * time.Minute)
	successor := r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonRejected)
	r.Expect(r.Changes()).To(BeEmpty())

	r.Approve(successor)
	r.Expect(r.AwaitSuccess(firstRepair).Status.RejectedCauses).To(BeEmpty(), "the rejection ends with the finding")
}

func TestRejectionOutlastsARebootWithTheSameFault(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	r.StartOperator()
	r.Policy(rig.Automatic, withGrace)
	r.AwaitRepair(firstRepair, pending, v1alpha1.ReasonGracePeriod)
	r.CLI(0, "", "reject", "--yes", firstRepair)
	r.AwaitRepair(firstRepair, human, v1alpha1.ReasonRejected)
	r.WrongImage("worker-0")
	r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonRejected)
	r.Advance(3 * time.Minute)
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestApprovalDoesNotCoverANewDrift(t *testing.T) {
	r := start(t, v410, workers(1))
	r.StaleTarget("worker")
	r.Sim.RestartDaemon("worker-0")
	r.StartOperator()
	r.Policy(func(s *spec) { s.Actions.RetargetNode = v1alpha1.PermissionApprove })
	r.Approve(r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired))
	awaitLeftCordoned(r)
	r.Advance(30 * 24 * time.Hour)
	r.Drift("worker-0")
	r.Expect(r.AwaitRepair("node-worker-0-2", awaiting, v1alpha1.ReasonApprovalRequired).Status.Finding.Cause).To(Equal(v1alpha1.CauseFileDrift))
	r.Expect(r.Changes()).NotTo(ContainElement(ContainSubstring("pods/")))
}

func TestApprovalDoesNotCoverAPoolPausedSince(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	r.StartOperator()
	r.Policy(windowIn(r, 3*time.Hour))
	r.Approve(r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired))
	r.AwaitRepair(firstRepair, pending, v1alpha1.ReasonMaintenanceWindow)
	pause(r, "worker", true)
	r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired)
	r.Advance(3*time.Hour + time.Minute)
	r.Expect(r.Changes()).To(BeEmpty())

	stdout, _ := r.CLI(0, "y\n", "approve", firstRepair)
	r.Expect(stdout).To(ContainSubstring("Pool worker is paused"))
	r.AwaitSuccess(firstRepair)
}

func TestApprovalDoesNotCoverAStepAddedToTheStatus(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.StartOperator()
	r.Policy(windowIn(r, 3*time.Hour))
	shown := r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired)
	r.StopOperator()
	r.Approve(shown)
	edited := rig.Get[v1alpha1.MCRepair](r, firstRepair)
	now, restore := metav1.Now(), edited.Status.Plan.Steps[0]
	force := v1alpha1.Step{Action: v1alpha1.ActionForceReapply, Node: restore.Node, BootID: restore.BootID, Config: restore.Config}
	edited.Status.StartedAt, edited.Status.Phase = &now, running
	edited.Status.Steps = []v1alpha1.StepStatus{{Step: restore, StartedAt: now, AppliedAt: &now, FinishedAt: &now}, {Step: force, StartedAt: now}}
	r.Must(r.Client.Status().Update(t.Context(), edited))
	r.StartOperator()
	r.AwaitRepair(firstRepair, failed, v1alpha1.ReasonInterrupted)
	r.AwaitRepair("node-worker-0-2", awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestApprovalDoesNotOutlastObserveMode(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	r.StartOperator()
	r.Policy(func(s *spec) { s.Mode = v1alpha1.ModeObserve })
	observed := r.AwaitRepair(firstRepair, pending, v1alpha1.ReasonObserveMode)
	_, stderr := r.CLI(2, "", "approve", "--yes", firstRepair)
	r.Expect(stderr).To(ContainSubstring("only observed"))
	r.Approve(observed)
	editPolicy(r, func(s *spec) { s.Mode = v1alpha1.ModeRemediate })
	r.AwaitRepair(firstRepair, awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(r.Changes()).To(BeEmpty())
}

func awaitRepairCondition(r *rig.Rig, name, kind string, status metav1.ConditionStatus, reason v1alpha1.Reason) {
	r.T.Helper()
	r.Eventually(func(g Gomega) {
		repair := rig.Get[v1alpha1.MCRepair](r, name)
		g.Expect(repair.Status.ObservedGeneration).To(Equal(repair.Generation))
		g.Expect(meta.FindStatusCondition(repair.Status.Conditions, kind)).To(And(
			HaveField("Status", status), HaveField("Reason", string(reason)), HaveField("ObservedGeneration", repair.Generation)))
	}).Should(Succeed())
}

func TestLabelsAndConditionsFollowTheRepair(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.StartOperator()
	r.Policy()
	labelled := func(cause v1alpha1.Cause) ([]v1alpha1.MCRepair, error) {
		var list v1alpha1.MCRepairList
		err := r.Client.List(t.Context(), &list, client.MatchingLabels{
			v1alpha1.SubjectKindLabel: "Node", v1alpha1.SubjectLabel: "worker-0", v1alpha1.PoolLabel: "worker", v1alpha1.CauseLabel: string(cause),
		})
		return list.Items, err
	}
	r.Eventually(labelled).WithArguments(v1alpha1.CauseFileDrift).Should(HaveLen(1))
	awaitRepairCondition(r, firstRepair, v1alpha1.ConditionSucceeded, metav1.ConditionUnknown, v1alpha1.ReasonApprovalRequired)

	r.WrongImage("worker-0")
	r.Eventually(labelled).WithArguments(v1alpha1.CauseOSImageMismatch).Should(HaveLen(1))
	r.Advance(2 * time.Minute)
	r.CLI(0, "", "approve", "--yes", firstRepair)
	awaitRepairCondition(r, firstRepair, v1alpha1.ConditionSucceeded, metav1.ConditionTrue, v1alpha1.ReasonRecovered)
}
