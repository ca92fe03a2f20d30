package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func deletesPods(s *spec) { s.Actions.DeleteBlockingPod = v1alpha1.PermissionAutomatic }

func inDefault(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

func podTemplate(app string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "registry.example/main"}}},
	}
}

func selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: podTemplate(app).Labels}
}

func statefulSet(app string) client.Object {
	return &appsv1.StatefulSet{ObjectMeta: inDefault(app), Spec: appsv1.StatefulSetSpec{Selector: selecting(app), Template: podTemplate(app)}}
}

func replicaSet(app string) client.Object {
	return &appsv1.ReplicaSet{ObjectMeta: inDefault(app), Spec: appsv1.ReplicaSetSpec{Selector: selecting(app), Template: podTemplate(app)}}
}

func barePod(app string, owners ...metav1.OwnerReference) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: inDefault(app), Spec: podTemplate(app).Spec}
	pod.Labels, pod.OwnerReferences = podTemplate(app).Labels, owners
	return pod
}

// place is the scheduler and the kubelet for the next pod of a workload. It returns once the workload's budget has counted that.
func place(r *rig.Rig, app, node string, ready corev1.ConditionStatus) *corev1.Pod {
	var pods corev1.PodList
	r.Eventually(func() ([]corev1.Pod, error) {
		err := r.Client.List(r.T.Context(), &pods, client.MatchingLabels{"app": app}, client.MatchingFields{"spec.nodeName": ""})
		return pods.Items, err
	}).Should(HaveLen(1), app)
	pod := &pods.Items[0]
	r.Must(r.Client.SubResource("binding").Create(r.T.Context(), pod, &corev1.Binding{Target: corev1.ObjectReference{Name: node}}))
	r.Must(r.Client.Status().Patch(r.T.Context(), pod, client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
		`{"status":{"phase":"Running","conditions":[{"type":"Ready","status":%q,"lastTransitionTime":%q}]}}`, ready, time.Now().Add(-time.Hour).Format(time.RFC3339)))))
	r.Eventually(func() (bool, error) {
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: inDefault(app)}
		err := r.Client.Get(r.T.Context(), client.ObjectKeyFromObject(budget), budget)
		return budget.Status.ExpectedPods == 1 && (budget.Status.CurrentHealthy == 1) == (ready == corev1.ConditionTrue), err
	}).Should(BeTrue(), "the budget of %s has counted its pod", app)
	return pod
}

func stands(r *rig.Rig, pod *corev1.Pod) bool {
	now := &corev1.Pod{}
	r.Must(client.IgnoreNotFound(r.Client.Get(r.T.Context(), client.ObjectKeyFromObject(pod), now)))
	return now.UID == pod.UID && now.DeletionTimestamp == nil
}

// TestDeletionUnderTheRealControllers has Kubernetes' own controllers count the budgets and replace the pods.
func TestDeletionUnderTheRealControllers(t *testing.T) {
	r := start(t, v420, sim.Pool{Name: "worker", Nodes: 6, MaxUnavailable: 6})
	r.RunControllers(t, "disruption", "replicaset", "statefulset")
	machine := metav1.OwnerReference{APIVersion: "kubevirt.io/v1", Kind: "VirtualMachineInstance", Name: "guest", UID: "guest", Controller: new(true)}
	var pods []*corev1.Pod
	var nodes []string
	for i, workload := range []client.Object{statefulSet("db"), replicaSet("web"), replicaSet("etcd"), replicaSet("rook-ceph-osd"), barePod("guest", machine), barePod("bare")} {
		ready, app := corev1.ConditionFalse, workload.GetName()
		if app == "db" {
			ready = corev1.ConditionTrue
		}
		r.Create(sim.Budget(metav1.NamespaceDefault, app, 1), workload)
		nodes = append(nodes, fmt.Sprint("worker-", i))
		pods = append(pods, place(r, app, nodes[i], ready))
	}
	db, web, protected := pods[0], pods[1], pods[2:]
	r.TimeOutDrains("worker", nodes...)
	r.StartOperator()
	policy := r.Policy(deletesPods, func(s *spec) { s.StormThreshold = new(intstr.FromString("100%")) })

	waiting := r.AwaitRepair("node-worker-0-1", human, v1alpha1.ReasonRightMissing)
	r.Expect(waiting.Status.Message).To(And(ContainSubstring("oc apply -f config/delete-pods/role.yaml"), ContainSubstring("oc mcr repair --beside-operator node/worker-0")))
	r.GrantPodDeletion()
	r.Poke()
	r.Expect(r.AwaitSuccess("node-worker-1-1").Approved()).To(BeFalse(), "a long-unready pod of a ReplicaSet needs no approval")
	r.Expect(stands(r, web)).To(BeFalse())

	// The pod is replaced while the approved plan waits. Another pod keeps the drain from ending meanwhile.
	shown := r.AwaitRepair("node-worker-0-1", awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(shown.Status.Plan.Description).To(MatchRegexp(`default/db-0 of StatefulSet/db.* full outage .* reboots worker-0`))
	r.Edit(policy, func() { policy.Spec.PauseRequests = []string{"wait"} })
	r.Approve(r.AwaitRepair(shown.Name, pending, v1alpha1.ReasonPaused))
	r.Sim.ChangeFaults("worker-0", func(f *sim.Faults) { f.CannotEvict = true })
	bystander := barePod("bystander")
	bystander.Spec.NodeName = "worker-0"
	r.Create(bystander)
	r.Must(r.Sim.Settle(t.Context()))
	r.Delete(db)
	db = place(r, "db", "worker-0", corev1.ConditionTrue)
	r.Sim.ChangeFaults("worker-0", func(f *sim.Faults) { f.CannotEvict = false })
	r.Eventually(r.Client.Get).WithArguments(t.Context(), client.ObjectKeyFromObject(bystander), bystander).ShouldNot(Succeed())
	r.Edit(policy, func() { policy.Spec.PauseRequests = nil })
	shown = r.AwaitRepair(shown.Name, awaiting, v1alpha1.ReasonApprovalRequired)
	r.Expect(shown.Status.Plan.Steps[0].Pod.UID).To(Equal(db.UID))
	r.Expect(stands(r, db)).To(BeTrue())

	r.Approve(shown)
	r.AwaitSuccess(shown.Name)
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(Equal(1))
	r.Expect(r.Metric(`mcremediation_actions_total{action="DeleteBlockingPod",result="Succeeded"}`)).To(BeEquivalentTo(2))

	r.CLI(1, "", append([]string{"repair", "--yes", "--beside-operator"}, nodes[2:]...)...)
	for _, pod := range protected {
		r.Expect(r.AwaitRepair("node-"+pod.Spec.NodeName+"-1", human, v1alpha1.ReasonNoSafeAction).Status.Finding.Blockers).To(ConsistOf(HaveField("Pod", "default/"+pod.Name)))
		r.Expect(stands(r, pod)).To(BeTrue(), pod.Name)
	}
}

func TestCommandDeletesAPodBesideAnOperatorThatMayNot(t *testing.T) {
	r := start(t, v410, workers(1))
	r.BlockDrain("worker")
	r.StartOperator(rig.Operator{LeaderElect: true})
	r.Policy(deletesPods)
	r.AwaitRepair("node-worker-0-1", human, v1alpha1.ReasonRightMissing)
	stdout, _ := r.CLI(1, "", "repair", "--yes", "--beside-operator")
	r.Expect(stdout).To(ContainSubstring("unless you name"))
	stdout, _ = r.CLI(0, "", "repair", "--yes", "--beside-operator", "node/worker-0")
	r.Expect(stdout).To(And(ContainSubstring("full outage"), ContainSubstring("The pod default/db-0 has been deleted.")))
	r.AwaitRepair("node-worker-0-1", resolved, v1alpha1.ReasonFindingGone)
	r.AwaitUpdated("worker")
	r.AwaitTidy()
}

func TestPodIsDeletedByHand(t *testing.T) {
	r := start(t, v420, workers(1))
	r.BlockDrain("worker")
	tools := t.TempDir()
	r.Must(os.Symlink(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), filepath.Join(tools, "oc")))
	paste := func(commands []string) (string, error) {
		r.Expect(commands).To(HaveLen(1))
		shell := exec.CommandContext(t.Context(), "sh", "-c", commands[0])
		shell.Env = []string{"PATH=" + tools, "HOME=" + tools, "KUBECONFIG=" + r.Kubeconfig()}
		output, err := shell.CombinedOutput()
		return string(output), err
	}
	var answer report.Diagnosis
	stdout, _ := r.CLI(1, "", "diagnose", "-o", "json")
	r.Must(json.Unmarshal([]byte(stdout), &answer))
	step := answer.Findings[0].Steps[0]
	db := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: step.Pod.Namespace, Name: step.Pod.Name, UID: step.Pod.UID}}
	aimedAt := func(node, name string, uid types.UID) []string {
		pod := &v1alpha1.StepPod{Namespace: db.Namespace, Name: name, UID: uid}
		return action.Commands(&cluster.Snapshot{}, []v1alpha1.Step{{Action: step.Action, Node: node, Pod: pod}})
	}

	output, err := paste(aimedAt("worker-0", db.Name, "an earlier pod's"))
	r.Expect(err).To(HaveOccurred())
	r.Expect(output).To(ContainSubstring("Conflict"))
	r.Expect(paste(aimedAt("worker-1", db.Name, ""))).To(ContainSubstring("No resources found"))
	r.Expect(stands(r, db)).To(BeTrue())

	r.Must(r.Sim.RunWorkload(t.Context(), db.Namespace, "other", "elsewhere"))
	r.Expect(paste(aimedAt("elsewhere", "other-0", ""))).To(ContainSubstring(`"other-0" deleted`))
	r.Expect(paste(answer.Findings[0].Commands)).To(BeEmpty(), "the pod's environment is not printed")
	r.AwaitUpdated("worker")
}
