package e2e_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func TestObserveModePlansAndChangesNothing(t *testing.T) {
	r := start(t, v410, withFIPS(masters), workers(2))
	addRealtime(r, "master")
	r.StaleTarget("worker")
	r.StartOperator()
	r.Policy(rig.Automatic, func(s *spec) { s.Mode, s.PreventFIPSLoss = v1alpha1.ModeObserve, true })
	for _, name := range []string{"pool-master-1", "node-worker-0-1"} {
		repair := r.AwaitRepair(name, pending, v1alpha1.ReasonObserveMode)
		r.Expect(repair.Status.Plan).NotTo(BeNil())
		r.Approve(repair)
	}
	r.Advance(time.Hour)
	r.Expect(r.Changes()).To(BeEmpty())
	r.Eventually(func() []v1alpha1.PoolStatus { return rig.Get[v1alpha1.MCRemediation](r, "default").Status.Pools }).Should(ConsistOf(
		v1alpha1.PoolStatus{Name: "master", Findings: 1}, v1alpha1.PoolStatus{Name: "worker", Findings: 1}))
}

func TestHealthyRolloutGetsNoWrite(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, masters, workers(2))
		r.StartOperator()
		r.Policy(rig.Automatic)
		r.AwaitCondition("default", v1alpha1.ConditionAgentReady, v1alpha1.ConditionReasonAsExpected)
		r.Poke()
		count := func() (n int) {
			writes, err := r.Writes()
			r.Must(err)
			for _, w := range writes {
				if w.User == rig.User {
					n++
				}
			}
			return n
		}
		before := count()
		r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
		r.Must(r.Sim.Upgrade(t.Context(), "4.21.0", sim.Image(1)))
		r.Eventually(func() int { return r.Sim.Counts("master-2").Reboots * r.Sim.Counts("worker-1").Reboots }).ShouldNot(BeZero())
		r.AwaitUpdated("master")
		r.AwaitUpdated("worker")
		r.Advance(48 * time.Hour)
		r.Expect(count()).To(Equal(before), "not even a status or a dry run")
	})
}

func TestHeartbeatsCauseNoDiagnosis(t *testing.T) {
	r := start(t, v420, workers(1))
	r.StartOperator()
	r.Eventually(r.Metrics).Should(ContainSubstring("mcremediation_last_diagnosis"))
	node := r.Node("worker-0")
	label := func(value string) float64 {
		before := r.Metric("mcremediation_diagnoses_total")
		r.Edit(node, func() { node.Labels["marker"] = value })
		r.Eventually(r.Metric).WithArguments("mcremediation_diagnoses_total").Should(BeNumerically(">", before))
		return r.Metric("mcremediation_diagnoses_total")
	}
	before := label("a")
	const heartbeats = 30
	for i := range heartbeats {
		old := node.DeepCopy()
		node.Status.Conditions[0].LastHeartbeatTime.Time = time.Now().Add(time.Duration(i+1) * time.Second)
		node.Status.Images = []corev1.ContainerImage{{SizeBytes: int64(i)}}
		r.Must(r.Client.Status().Patch(t.Context(), node, client.MergeFrom(old), client.FieldOwner("kubelet")))
	}
	// Events arrive in order, so the label's diagnosis comes after any for the heartbeats. One more may be the minute's tick.
	r.Expect(label("b") - before).To(BeNumerically("<=", 2))
}

func TestApprovalOfAnOutdatedPlan(t *testing.T) {
	r := start(t, v420, workers(1))
	r.StaleTarget("worker")
	r.StartOperator()
	r.Policy(func(s *spec) { s.Actions.RetargetNode = v1alpha1.PermissionApprove })
	outdated := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired)

	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	r.Eventually(func() string { return rig.Get[v1alpha1.MCRepair](r, outdated.Name).Status.PlanID }).ShouldNot(Equal(outdated.Status.PlanID))
	r.Approve(outdated)
	r.Poke()
	current := r.AwaitRepair(outdated.Name, awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(current.Status.Message).To(ContainSubstring("earlier plan"))
	r.Expect(r.Changes()).To(BeEmpty())

	r.Approve(current)
	r.AwaitSuccess(current.Name)
}

func TestApprovalLapsesAfterAWeek(t *testing.T) {
	r := start(t, v420, workers(1))
	r.Drift("worker-0")
	r.StartOperator()
	policy := r.Policy(func(s *spec) { s.PauseRequests = []string{"change freeze"} })
	repair := r.AwaitRepair("node-worker-0-1", pending, v1alpha1.ReasonPaused)
	r.Expect(r.AwaitCondition("default", v1alpha1.ConditionPaused, v1alpha1.ConditionReasonPauseRequested)).To(ContainSubstring("change freeze"))
	r.Approve(repair)
	r.Eventually(func() *metav1.Time { return rig.Get[v1alpha1.MCRepair](r, repair.Name).Status.ApprovedAt }).ShouldNot(BeNil())
	r.Advance(8 * 24 * time.Hour)
	r.Edit(policy, func() { policy.Spec.PauseRequests = nil })
	r.AwaitRepair(repair.Name, awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(r.Changes()).To(BeEmpty())
}

func poolPolicy(name, pool string, mode v1alpha1.Mode) *v1alpha1.MCRemediation {
	return &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec{
		Mode: mode, GracePeriod: &metav1.Duration{},
		PoolSelector: metav1.LabelSelector{MatchLabels: map[string]string{"pools.operator.machineconfiguration.openshift.io/" + pool: ""}},
	}}
}

func TestSelectorsAndConflicts(t *testing.T) {
	r := start(t, v420, masters, workers(1))
	r.StaleTarget("master")
	r.StaleTarget("worker")
	second := poolPolicy("second", "worker", v1alpha1.ModeRemediate)
	r.Create(poolPolicy("masters", "master", v1alpha1.ModeObserve), poolPolicy("first", "worker", v1alpha1.ModeRemediate), second)
	r.Policy()
	r.StartOperator()
	r.AwaitRepair("node-master-0-1", pending, v1alpha1.ReasonObserveMode)
	r.AwaitRepair("node-worker-0-1", pending, v1alpha1.ReasonPolicyConflict)
	r.AwaitCondition("first", v1alpha1.ConditionConflict, v1alpha1.ConditionReasonConflict)
	r.AwaitCondition("second", v1alpha1.ConditionConflict, v1alpha1.ConditionReasonConflict)
	r.AwaitCondition("default", v1alpha1.ConditionConflict, v1alpha1.ConditionReasonAsExpected)
	r.Expect(r.Changes()).To(BeEmpty())

	r.Delete(second)
	r.Expect(r.AwaitSuccess("node-worker-0-1").Status.Policy).To(Equal("first"))
	r.Expect(r.Changes()).NotTo(ContainElement(ContainSubstring("master")))
}

// badPolicies need CEL to be refused.
var badPolicies = map[string]func(*spec){
	"syncControlPlaneTemplate": func(s *spec) { s.Actions.SyncControlPlaneTemplate = v1alpha1.PermissionAutomatic },
	"maxConcurrent":            func(s *spec) { s.MaxConcurrent = new(intstr.FromInt32(0)) },
	"stormThreshold":           func(s *spec) { s.StormThreshold = new(intstr.FromInt32(-1)) },
	"timeZone": func(s *spec) {
		s.MaintenanceWindows = []v1alpha1.MaintenanceWindow{{Start: "01:00", End: "02:00", TimeZone: "Mars/Olympus"}}
	},
	"maintenanceWindows": func(s *spec) { s.MaintenanceWindows = []v1alpha1.MaintenanceWindow{{Start: "01:00", End: "01:00"}} },
	"poolSelector": func(s *spec) {
		s.PoolSelector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "a", Operator: "Near"}}
	},
}

func TestBadPolicyIsRefused(t *testing.T) {
	r := start(t, v420)
	refused := map[string]func(*spec){
		"mode":        func(s *spec) { s.Mode = "Yolo" },
		"gracePeriod": func(s *spec) { s.GracePeriod = &metav1.Duration{Duration: -time.Second} },
		"maxAttempts": func(s *spec) { s.MaxAttempts = new(int32(0)) },
		"start":       func(s *spec) { s.MaintenanceWindows = []v1alpha1.MaintenanceWindow{{Start: "25:00", End: "02:00"}} },
	}
	for _, policies := range []map[string]func(*spec){refused, badPolicies} {
		for field, spoil := range policies {
			policy := &v1alpha1.MCRemediation{ObjectMeta: metav1.ObjectMeta{Name: "bad"}}
			spoil(&policy.Spec)
			r.Expect(r.Client.Create(t.Context(), policy)).To(MatchError(ContainSubstring(field)))
		}
	}
}

func TestEmptySpecGetsTheDefaultsAndSamplesAreValid(t *testing.T) {
	r := start(t, v420)
	policy := r.Policy(func(s *spec) { s.GracePeriod = nil })
	const automatic, approve = v1alpha1.PermissionAutomatic, v1alpha1.PermissionApprove
	r.Expect(policy.Spec).To(Equal(spec{
		Mode: v1alpha1.ModeRemediate, GracePeriod: &metav1.Duration{Duration: 2 * time.Minute}, MaxConcurrent: new(intstr.FromInt32(1)),
		MaxAttempts: new(int32(2)), StormThreshold: new(intstr.FromString("50%")), HistoryLimit: new(int32(100)), ChangeGuard: v1alpha1.ChangeGuardWarn,
		Actions: v1alpha1.ActionPermissions{
			CreateFIPSConfig: automatic, RetargetNode: automatic, RestoreFiles: approve, ForceReapply: approve,
			QuarantineConfig: approve, HoldControlPlane: approve, SyncControlPlaneTemplate: approve,
			RedoOSUpdate: approve, ClearOSTransaction: approve, DeleteBlockingPod: approve, RebuildImage: approve,
			InImageMode: approve, QuarantineOSChange: approve,
		},
	}))
	r.Must(r.Apply(t.Context(), "config/samples"))
}

func TestBadPolicyOnAnOldServerGetsACondition(t *testing.T) {
	t.Parallel()
	r := rig.New(t, oldServers.Borrow(t), sim.Options{Profile: v410}, workers(1))
	r.StaleTarget("worker")
	r.StartOperator()
	for field, spoil := range badPolicies {
		policy := r.Policy(spoil)
		r.Expect(r.AwaitCondition("default", v1alpha1.ConditionReady, v1alpha1.ConditionReasonInvalidSpec)).To(ContainSubstring(field))
		r.Delete(policy)
	}
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestHistoryKeepsWhatStillMatters(t *testing.T) {
	r := start(t, v420, workers(1))
	r.StartOperator()
	r.Policy(rig.Automatic, func(s *spec) {
		s.HistoryLimit, s.Actions.QuarantineConfig = new(int32(0)), v1alpha1.PermissionAutomatic
	})
	r.Create(sim.Directory("50-extra-dir", "worker"))
	r.AwaitSuccess("pool-worker-1")
	r.Must(r.Sim.Disk("worker-0").Write(sim.Chrony, nil))
	r.AwaitSuccess("node-worker-0-1")
	r.Poke()
	r.Expect(r.Repairs()).To(HaveLen(2), "both count as attempts")

	r.Advance(25 * time.Hour)
	r.Eventually(r.Repairs).Should(ConsistOf(HaveField("Name", "pool-worker-1")), "its quarantine stands")
	r.Delete(sim.Directory("50-extra-dir", "worker"))
	r.Eventually(r.Repairs).Should(BeEmpty())
}

func TestHandMadeAndEditedRepairsDoNothing(t *testing.T) {
	r := start(t, v420, workers(3))
	r.Drift("worker-0")
	r.StartOperator()
	r.Policy(func(s *spec) { s.Actions.ForceReapply = v1alpha1.PermissionAutomatic })
	genuine := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired)

	forge := func(repair *v1alpha1.MCRepair, node string, begun bool) {
		force := v1alpha1.Step{Action: v1alpha1.ActionForceReapply, Node: node, BootID: r.Node(node).Status.NodeInfo.BootID}
		before := repair.DeepCopy()
		repair.Status = v1alpha1.MCRepairStatus{
			Phase: pending, PlanID: "forged", Plan: &v1alpha1.Plan{Steps: []v1alpha1.Step{force}},
			Finding: v1alpha1.Finding{Subject: v1alpha1.Subject{Kind: v1alpha1.SubjectNode, Name: node}, Pool: "worker", Cause: v1alpha1.CauseFileDrift},
		}
		if begun {
			repair.Status.Phase, repair.Status.StartedAt = running, new(metav1.Now())
			repair.Status.Steps = []v1alpha1.StepStatus{{Step: force, StartedAt: metav1.Now()}}
		}
		r.Must(r.Client.Status().Patch(t.Context(), repair, client.MergeFrom(before)))
	}
	eager := v1alpha1.MCRepairSpec{ApprovedPlan: "forged", Retry: true, SkipMaintenanceWindow: true, Undo: true}
	r.Create(&v1alpha1.MCRepair{ObjectMeta: metav1.ObjectMeta{Name: "please-reboot"}, Spec: eager})
	r.AwaitRepair("please-reboot", resolved, v1alpha1.ReasonNotPlanned)

	r.StopOperator()
	for node, begun := range map[string]bool{"worker-1": false, "worker-2": true} {
		repair := &v1alpha1.MCRepair{ObjectMeta: metav1.ObjectMeta{Name: "node-" + node + "-1"}, Spec: eager}
		r.Create(repair)
		forge(repair, node, begun)
	}
	r.Edit(genuine, func() { genuine.Spec = eager })
	forge(genuine, "worker-0", false)
	r.StartOperator()
	r.AwaitRepair("node-worker-1-1", resolved, v1alpha1.ReasonFindingGone)
	r.Expect(r.AwaitRepair(genuine.Name, awaiting, v1alpha1.ReasonApprovalRequired).Status.Plan.Steps).To(ConsistOf(HaveField("Action", v1alpha1.ActionRestoreFiles)))
	r.Poke()
	r.Expect(r.Changes()).To(BeEmpty())
}
