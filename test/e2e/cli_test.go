package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/invariants"
	"mcremediation.io/operator/test/manager"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func diagnose(r *rig.Rig, args ...string) []v1alpha1.Finding {
	r.T.Helper()
	stdout, _ := r.CLI(1, "", append([]string{"diagnose", "-o", "json"}, args...)...)
	var report struct{ Findings []v1alpha1.Finding }
	r.Must(json.Unmarshal([]byte(stdout), &report))
	for i := range report.Findings {
		report.Findings[i].Since = nil
	}
	return report.Findings
}

// dump saves what oc get -o yaml would.
func dump(r *rig.Rig) string {
	dir := r.T.TempDir()
	for name, list := range map[string]client.ObjectList{"nodes": &corev1.NodeList{}, "mcp": &mcfgv1.MachineConfigPoolList{}, "mc": &mcfgv1.MachineConfigList{}} {
		r.Must(r.Client.List(r.T.Context(), list))
		kind, err := r.Client.GroupVersionKindFor(list)
		r.Must(err)
		list.GetObjectKind().SetGroupVersionKind(kind)
		data, err := yaml.Marshal(list)
		r.Must(err)
		r.Must(os.WriteFile(filepath.Join(dir, name+".yaml"), data, 0o600))
	}
	return dir
}

func TestOperatorAndCLIAgreeAndKeepSecrets(t *testing.T) {
	secret := sim.File("50-pull-secret", "worker", "/var/lib/kubelet/config.json", invariants.Secret)
	r := start(t, v410, withFIPS(masters), sim.Pool{Name: "worker", Nodes: 2, Configs: []*mcfgv1.MachineConfig{secret}},
		sim.Pool{Name: "edge", Nodes: 1}, sim.Pool{Name: "batch", Nodes: 1}, sim.Pool{Name: "typo", Nodes: 1})
	addRealtime(r, "master")
	r.Must(r.Sim.Disk("worker-1").Write("/var/lib/kubelet/config.json", nil))
	r.AwaitFailed("worker-1", "config.json")
	r.Clash("edge", v410)
	r.StaleTarget("batch")
	// Ignition's own report quotes the unit.
	r.Create(sim.Config("50-typo", "typo", `"systemd":{"units":[{"name":"a.service","contents":"[Service\n`+invariants.Secret+`"}]}`))
	r.Eventually(func() bool {
		holds, _ := sim.Condition(r.Pool("typo"), mcfgv1.MachineConfigPoolRenderDegraded)
		return holds
	}).Should(BeTrue())
	r.StartOperator()
	r.Policy(func(s *spec) { s.Mode = v1alpha1.ModeObserve })

	live := diagnose(r)
	r.Expect(live).To(HaveExactElements(
		HaveField("Cause", v1alpha1.CauseFIPSDropped), HaveField("Cause", v1alpha1.CausePathConflict), HaveField("Cause", v1alpha1.CauseInvalidConfig),
		HaveField("Cause", v1alpha1.CauseStaleTarget), HaveField("Cause", v1alpha1.CauseFileDrift)))
	r.Expect(diagnose(r, "--from", dump(r))).To(Equal(live))
	r.Eventually(func() (findings []v1alpha1.Finding) {
		for _, repair := range r.Repairs() {
			repair.Status.Finding.Since = nil
			findings = append(findings, repair.Status.Finding)
		}
		return findings
	}).Should(ConsistOf(live))

	var events eventsv1.EventList
	r.Eventually(func() map[string]int {
		r.Must(r.Client.List(t.Context(), &events))
		kinds := map[string]int{}
		for i := range events.Items {
			kinds[events.Items[i].Regarding.Kind]++
		}
		return kinds
	}).Should(And(HaveKeyWithValue("MCRepair", len(live)), HaveKeyWithValue("MachineConfigPool", len(live)), HaveKey("Node")))
	everything := r.Metrics() + r.Log() + events.String()
	for _, args := range [][]string{{"diagnose"}, {"diagnose", "-o", "yaml"}, {"status"}, {"status", "-o", "yaml"}, {"repair", "--dry-run"}} {
		stdout, stderr := r.CLI(1, "", args...)
		everything += stdout + stderr
	}
	r.Expect(everything).To(And(ContainSubstring("50-typo"), Not(ContainSubstring(invariants.Secret))))
}

func TestDrainBlockedNamesThePodAndItsBudget(t *testing.T) {
	r := start(t, v420, workers(1))
	app := map[string]string{"app": "db"}
	budget := &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "db-quorum"},
		Spec:       policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: app}},
	}
	r.Create(budget, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "db-0", Labels: app},
		Spec:       corev1.PodSpec{NodeName: "worker-0", Containers: []corev1.Container{{Name: "db", Image: "registry.example/db"}}},
	})
	r.Sim.SetFaults("worker-0", sim.Faults{CannotEvict: true})
	r.StartOperator()
	r.Policy(rig.Automatic)
	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	r.Eventually(func() bool { return r.Node("worker-0").Spec.Unschedulable }).Should(BeTrue())
	r.Poke()
	r.Expect(r.Repairs()).To(BeEmpty(), "a drain may take a while")

	r.Advance(31 * time.Minute)
	finding := r.AwaitRepair("node-worker-0-1", human, v1alpha1.ReasonNoSafeAction).Status.Finding
	r.Expect(finding.Cause).To(Equal(v1alpha1.CauseDrainBlocked))
	r.Expect(finding.Summary).To(And(ContainSubstring("default/db-0"), ContainSubstring("default/db-quorum")))

	r.Sim.SetFaults("worker-0", sim.Faults{})
	r.AwaitRepair("node-worker-0-1", resolved, v1alpha1.ReasonFindingGone)
	r.Expect(r.Changes()).To(BeEmpty())
}

func TestApproveRejectAndStatus(t *testing.T) {
	r := start(t, v420, workers(1))
	r.WrongImage("worker-0")
	r.StartOperator()
	r.Policy(windowIn(r, 3*time.Hour))
	const name = "node-worker-0-1"
	r.AwaitRepair(name, awaiting, v1alpha1.ReasonApprovalRequired)
	stdout, _ := r.CLI(1, "", "status")
	r.Expect(stdout).To(ContainSubstring("oc mcr approve " + name))
	stdout, _ = r.CLI(0, "", "__complete", "approve", "node-")
	r.Expect(stdout).To(ContainSubstring(name))

	for _, refused := range [][]string{{"approve"}, {"approve", "no-such"}, {"approve", "--pool", "master"}, {"retry", name}, {"undo", name}} {
		r.CLI(2, "y\n", refused...)
	}
	stdout, stderr := r.CLI(2, "", "approve", name)
	r.Expect(stdout).To(ContainSubstring("drains and reboots worker-0"))
	r.Expect(stderr).To(ContainSubstring("--yes"))
	r.Expect(rig.Get[v1alpha1.MCRepair](r, name).Spec).To(BeZero())

	r.CLI(0, "y\n", "reject", "--cause", "osimagemismatch")
	r.AwaitRepair(name, human, v1alpha1.ReasonRejected)
	r.CLI(0, "y\n", "approve", "mcrepair/"+name)
	r.AwaitRepair(name, pending, v1alpha1.ReasonMaintenanceWindow)
	r.Expect(r.Changes()).To(BeEmpty())
	r.CLI(0, "", "approve", "--now", "--yes", name)
	r.AwaitSuccess(name)
	r.CLI(0, "", "status")
}

func startBare(t *testing.T, profile sim.Profile, pools ...sim.Pool) *rig.Rig {
	t.Helper()
	t.Parallel()
	return rig.New(t, bareServers.Borrow(t), sim.Options{Profile: profile}, pools...)
}

func TestRepairFromTheCommandLine(t *testing.T) {
	r := startBare(t, v420, workers(2))
	r.Clash("worker", v420)
	before, err := r.Writes()
	r.Must(err)
	stdout, _ := r.CLI(1, "", "repair", "--dry-run")
	r.Expect(stdout).To(ContainSubstring("Take 10-crio-default-env out of its pools"))
	r.CLI(2, "no\n", "repair")
	for _, mistyped := range []string{"node/worker-9", "pool/worker-0"} {
		_, stderr := r.CLI(2, "y\n", "repair", mistyped)
		r.Expect(stderr).To(ContainSubstring("the cluster has no"))
	}
	r.Expect(r.Writes()).To(HaveEach(Or(BeElementOf(before), HaveField("Resource", "machineconfigpools"))))

	// The quarantine uncovers a stale target, whose repair needs the agent.
	_, stderr := r.CLI(2, "y\ny\n", "repair")
	r.Expect(stderr).To(ContainSubstring("--agent-image"))
	r.CLI(0, "y\n", "repair", "--agent-image", manager.Image, "node/worker-0")
	r.AwaitUpdated("worker")
	r.AwaitTidy()
	r.Expect(r.Sim.Counts("worker-0")).To(Equal(sim.Counts{Reboots: 2, Forced: 1}))

	r.Expect(oc(r, "oc describe node worker-0")).To(MatchRegexp(`ForceReapply .* kubectl-mcr `))

	stdout, _ = r.CLI(0, "", "status")
	r.Expect(stdout).To(And(ContainSubstring("not installed"), ContainSubstring("machineconfig/10-crio-default-env")))
	_, stderr = r.CLI(2, "", "approve", "--pool", "worker")
	r.Expect(stderr).To(ContainSubstring("not installed"))
}

func TestRepairFromTheCommandLineKeepsQuorum(t *testing.T) {
	r := startBare(t, v420, masters)
	r.StaleTarget("master")
	r.Sim.SetFaults("master-2", sim.Faults{PoweredOff: true})
	r.Eventually(func() bool { return sim.Ready(r.Node("master-2")) }).Should(BeFalse())
	stdout, _ := r.CLI(1, "", "repair", "--yes")
	r.Expect(stdout).To(ContainSubstring("master-2 is not Ready"))
	r.Expect(sim.Failed(r.Node("master-0"))).To(BeTrue())
}

// deleteCurrentRender leaves the workers on a config that no longer exists, and returns it.
func deleteCurrentRender(r *rig.Rig) *mcfgv1.MachineConfig {
	deleted := rig.Get[mcfgv1.MachineConfig](r, r.Pool("worker").Spec.Configuration.Name)
	pause(r, "worker", true)
	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	r.AwaitRendered("worker", "50-motd", true)
	r.Delete(deleted)
	pause(r, "worker", false)
	r.AwaitFailed("worker-0", "not found")
	return deleted
}

func TestRepairRestoresADeletedRender(t *testing.T) {
	onBothReleases(t, func(t *testing.T, profile sim.Profile) {
		r := startBare(t, profile, workers(2))
		deleted := deleteCurrentRender(r)
		stdout, _ := r.CLI(0, "y\n", "repair", "--agent-image", manager.Image)
		r.Expect(stdout).To(ContainSubstring("a new node may boot from it"))
		r.AwaitUpdated("worker")
		r.AwaitTidy()
		restored := rig.Get[mcfgv1.MachineConfig](r, deleted.Name)
		r.Expect(restored.Spec).To(Equal(deleted.Spec))
		r.Expect(restored.OwnerReferences).To(Equal(deleted.OwnerReferences))
		var secrets corev1.SecretList
		r.Must(r.Client.List(t.Context(), &secrets))
		r.Expect(secrets.Items).To(BeEmpty())
	})
}

func TestRepairRefusesBesideALeader(t *testing.T) {
	r := start(t, v420, workers(1))
	deleteCurrentRender(r)
	r.StartOperator(rig.Operator{LeaderElect: true})
	r.Policy(rig.Automatic)
	r.Expect(r.AwaitRepair("node-worker-0-1", human, v1alpha1.ReasonActionNotAllowed).Status.Message).To(ContainSubstring("oc mcr repair --beside-operator"))
	_, stderr := r.CLI(2, "", "repair", "--yes", "--agent-image", manager.Image)
	r.Expect(stderr).To(ContainSubstring("leader Lease"))

	r.CLI(0, "", "repair", "--yes", "--agent-image", manager.Image, "--beside-operator")
	r.AwaitUpdated("worker")
	r.StopOperator()
	r.CLI(0, "", "repair", "--yes")
}
