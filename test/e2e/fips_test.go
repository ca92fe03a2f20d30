package e2e_test

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	eventsv1 "k8s.io/api/events/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

// addRealtime is Bugzilla 2096496.
func addRealtime(r *rig.Rig, pool string) {
	r.Create(sim.Realtime("50-realtime-kernel", pool))
	r.AwaitFailed(pool+"-0", "refusing to modify FIPS")
}

func expectFIPSRecovery(r *rig.Rig, pool, dummy, culprit string) {
	r.T.Helper()
	repair := r.AwaitSuccess("pool-" + pool + "-1")
	r.Expect(repair.Status.Finding.Cause).To(Equal(v1alpha1.CauseFIPSDropped))
	r.Expect(repair.Status.Finding.Culprits).To(ConsistOf(culprit))
	r.AwaitUpdated(pool)
	r.Expect(rig.Get[mcfgv1.MachineConfig](r, dummy).Spec).To(Equal(mcfgv1.MachineConfigSpec{FIPS: true}))
	r.Expect(rig.Get[mcfgv1.MachineConfig](r, r.Pool(pool).Status.Configuration.Name).Spec.FIPS).To(BeTrue())
	r.AwaitTidy()
}

func TestFIPSLostToRealtime(t *testing.T) {
	r := start(t, v410, withFIPS(masters))
	addRealtime(r, "master")
	r.StartOperator()

	// With no policy it only diagnoses.
	r.Eventually(r.Metric).WithArguments(`mcremediation_findings{cause="FIPSDropped",pool="master"}`).Should(BeEquivalentTo(1))
	r.Expect(r.Metrics()).To(ContainSubstring(`mcremediation_node_finding_start_time_seconds{cause="FIPSDropped",node="master-0"`))
	r.Expect(r.Repairs()).To(BeEmpty())

	r.Policy(func(s *spec) { s.GracePeriod = nil })
	plan := r.AwaitRepair("pool-master-1", pending, v1alpha1.ReasonGracePeriod).Status.Plan
	r.Expect(plan.Description).To(ContainSubstring("drains and reboots 3 nodes"))
	r.Expect(r.Changes()).To(BeEmpty())

	r.Advance(2 * time.Minute)
	expectFIPSRecovery(r, "master", "01-fips-master", "50-realtime-kernel")
	r.Expect(r.Changes()).To(ConsistOf("create machineconfigs/01-fips-master"), "the MCO retargets an uncordoned node itself")
	r.Expect(r.Metric(`mcremediation_actions_total{action="CreateFIPSConfig",result="Succeeded"}`)).To(BeEquivalentTo(1))
	r.Expect(r.Metric(`mcremediation_repair_duration_seconds_count{result="Succeeded"}`)).To(BeEquivalentTo(1))
	r.Eventually(r.Metrics).ShouldNot(MatchRegexp(`mcremediation_(findings|node_finding)`))
	r.Eventually(func() ([]eventsv1.Event, error) {
		var events eventsv1.EventList
		err := r.Client.List(t.Context(), &events)
		return events.Items, err
	}).Should(ContainElements(HaveField("Reason", "CreateFIPSConfig"), HaveField("Reason", "Succeeded")))

	writes, err := r.Writes()
	r.Must(err)
	for _, w := range writes {
		if w.Name == "01-fips-master" {
			var sent struct{ Spec json.RawMessage }
			r.Must(json.Unmarshal(w.Request, &sent))
			r.Expect(sent.Spec).To(MatchJSON(`{"fips":true}`))
		}
	}
}

func TestFIPSOnKubernetes123(t *testing.T) {
	t.Parallel()
	r := rig.New(t, oldServers.Borrow(t), sim.Options{Profile: v410}, withFIPS(masters))
	r.StartOperator()
	r.Policy()
	r.Create(sim.Realtime("50-realtime-kernel", "master"))
	expectFIPSRecovery(r, "master", "01-fips-master", "50-realtime-kernel")
	r.AwaitCondition("default", v1alpha1.ConditionControlPlaneWatched, v1alpha1.ConditionReasonAPIUnavailable)
}

func TestFIPSNodeIsRetargetedIfTheMCODoesNot(t *testing.T) {
	r := start(t, v410, withFIPS(masters))
	addRealtime(r, "master")
	r.Sim.StopNodeController(true)
	r.StartOperator()
	r.Policy()
	r.Expect(rig.Actions(r.AwaitSuccess("node-master-0-1"))).To(Equal("RetargetNode"))
	r.Sim.StopNodeController(false)
	expectFIPSRecovery(r, "master", "01-fips-master", "50-realtime-kernel")
}

func TestFIPSConfigDeleted(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, withFIPS(workers(2)))
		r.StartOperator()
		r.Policy()
		r.Delete(sim.FIPS("99-worker-fips", "worker"))
		expectFIPSRecovery(r, "worker", "01-fips-worker", "99-worker-fips")
		r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
		r.Expect(r.AwaitSuccess("pool-worker-1").Status.Plan.Disruptive).To(BeFalse())

		// Something that prunes the FIPS config is not fought.
		r.Delete(sim.FIPS("01-fips-worker", "worker"))
		r.AwaitRepair("pool-worker-2", human, v1alpha1.ReasonReverted)
	})
}

func TestRealtimeKeepsFIPSOn420(t *testing.T) {
	r := start(t, v420, withFIPS(masters))
	r.StartOperator()
	r.Policy()
	r.AwaitCondition("default", v1alpha1.ConditionReady, v1alpha1.ConditionReasonAsExpected)
	r.Create(sim.Realtime("50-realtime-kernel", "master"))
	r.AwaitRendered("master", "50-realtime-kernel", true)
	r.AwaitUpdated("master")
	r.Poke()
	r.Expect(r.Repairs()).To(BeEmpty())
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestRealtimeConfigThatSortsEarlyInAPausedPool(t *testing.T) {
	r := start(t, v410, withFIPS(sim.Pool{Name: "ran", Nodes: 1}))
	pause(r, "ran", true)
	r.Create(sim.Realtime("00-ran-realtime", "ran"), sim.FIPS("01-fips-ran", "ran"))
	r.AwaitRendered("ran", "01-fips-ran", true)
	r.StartOperator()
	r.Policy()
	repair := r.AwaitRepair("pool-ran-1", awaiting, v1alpha1.ReasonPoolPaused)
	r.Expect(r.Changes()).To(BeEmpty())
	r.Approve(repair)
	r.AwaitSuccess("pool-ran-1")
	r.Expect(r.Pool("ran").Spec.Paused).To(BeTrue())
	pause(r, "ran", false)
	expectFIPSRecovery(r, "ran", "00-fips-ran", "00-ran-realtime")
}

func TestFIPSInACustomPool(t *testing.T) {
	r := start(t, v410, withFIPS(workers(1)), sim.Pool{Name: "rt", Nodes: 2, InheritsWorker: true})
	addRealtime(r, "rt")
	r.StartOperator()
	r.Policy()
	expectFIPSRecovery(r, "rt", "01-fips-rt", "50-realtime-kernel")
	r.Expect(r.Pool("worker").Spec.Configuration.Source).NotTo(ContainElement(HaveField("Name", "01-fips-rt")))
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())
}

func TestFIPSOnASingleNodeWaitsForItsWindow(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: v410, SingleNode: true}, withFIPS(sim.Pool{Name: "master", Nodes: 1}))
	addRealtime(r, "master")
	r.Sim.StopNodeController(true)
	r.StartOperator()
	r.Policy(windowIn(r, 20*time.Minute))
	r.AwaitRepair("pool-master-1", pending, v1alpha1.ReasonMaintenanceWindow)
	r.Expect(r.Changes()).To(BeEmpty())

	r.Advance(21 * time.Minute)
	r.AwaitSuccess("node-master-0-1")
	expectFIPSRecovery(r, "master", "01-fips-master", "50-realtime-kernel")
	r.Expect(r.Sim.Counts("master-0").Reboots).To(Equal(1))
}

// windowIn gives the policy one window of an hour, which opens after some time.
func windowIn(r *rig.Rig, wait time.Duration) func(*spec) {
	opens := r.Now().UTC().Add(wait)
	return func(s *spec) {
		s.MaintenanceWindows = []v1alpha1.MaintenanceWindow{{Start: opens.Format("15:04"), End: opens.Add(time.Hour).Format("15:04")}}
	}
}

func TestFIPSAddedGetsNoDummy(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := start(t, profile, workers(2))
		r.StartOperator()
		r.Policy(func(s *spec) { s.PreventFIPSLoss = true })
		r.Create(sim.FIPS("99-enable-fips", "worker"))
		repair := r.AwaitRepair("pool-worker-1", awaiting, v1alpha1.ReasonApprovalRequired)
		r.Expect(repair.Status.Finding.Cause).To(Equal(v1alpha1.CauseFIPSAdded))
		r.Expect(r.Changes()).To(BeEmpty())

		r.Approve(repair)
		r.Expect(rig.Actions(r.AwaitSuccess("pool-worker-1"))).To(Equal("QuarantineConfig"))
		r.AwaitUpdated("worker")
		r.Expect(r.Changes()).NotTo(ContainElement(HavePrefix("create machineconfigs")))
	})
}

func TestPreventFIPSLoss(t *testing.T) {
	r := start(t, v410, withFIPS(workers(1)), sim.Pool{Name: "rt", Nodes: 1, InheritsWorker: true}, sim.Pool{Name: "plain", Nodes: 1})
	before := r.Pool("worker").Spec.Configuration.Name
	r.StartOperator()
	r.Policy(func(s *spec) { s.PreventFIPSLoss = true })
	r.AwaitCondition("default", v1alpha1.ConditionFIPSProtected, v1alpha1.ConditionReasonAsExpected)
	r.AwaitRendered("worker", "01-fips-worker", true)
	r.Expect(r.Pool("worker").Spec.Configuration.Name).To(Equal(before))

	r.Create(sim.Realtime("50-realtime-kernel", "rt"))
	r.AwaitRendered("rt", "50-realtime-kernel", true)
	r.AwaitUpdated("rt")
	r.Expect(r.Repairs()).To(BeEmpty())

	r.Withdraw("rt", sim.Realtime("50-realtime-kernel", "rt"))
	r.Withdraw("worker", sim.FIPS("01-fips-worker", "worker"))
	r.AwaitCondition("default", v1alpha1.ConditionFIPSProtected, v1alpha1.ConditionReasonReverted)
	r.Poke()
	r.Expect(r.Changes()).To(ConsistOf("create machineconfigs/01-fips-worker"))
}
