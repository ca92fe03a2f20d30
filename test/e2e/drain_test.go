package e2e_test

import (
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func TestBudgetBlocksADrainUntilTheAdviceIsFollowed(t *testing.T) {
	r := start(t, v420, workers(1))
	budget := sim.Budget("default", "db", 1)
	r.Create(budget)
	r.Must(r.Sim.RunWorkload(t.Context(), "default", "db", "worker-0"))
	r.Create(sim.File("50-motd", "worker", "/etc/motd", "hello"))
	r.Eventually(func() bool { return r.Node("worker-0").Spec.Unschedulable }).Should(BeTrue())
	r.Sim.TimeOutDrain("worker-0")
	r.AwaitFailed("worker-0", "failed to drain node")
	r.StartOperator()
	r.Policy(rig.Automatic)

	var finding v1alpha1.Finding
	r.Eventually(func() []v1alpha1.Blocker {
		finding = r.AwaitRepair("node-worker-0-1", human, v1alpha1.ReasonRightMissing).Status.Finding
		return finding.Blockers
	}).Should(ConsistOf(v1alpha1.Blocker{Kind: v1alpha1.BlockerBudgetNeverAllows, Pod: "default/db-0", Budget: "default/db", Owner: "StatefulSet/db"}))
	stdout, _ := r.CLI(1, "", "diagnose")
	r.Expect(stdout).To(ContainSubstring("BudgetNeverAllows"))
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(BeZero())

	advised := regexp.MustCompile(`oc -n default patch pdb db --type=merge -p '(.*?)'`).FindStringSubmatch(finding.Advice)
	r.Expect(advised).To(HaveLen(2), finding.Advice)
	r.Must(r.Client.Patch(t.Context(), budget, client.RawPatch(types.MergePatchType, []byte(advised[1]))))
	r.AwaitRepair("node-worker-0-1", resolved, v1alpha1.ReasonFindingGone)
	r.AwaitUpdated("worker")
	r.Expect(r.Sim.Counts("worker-0").Reboots).To(Equal(1))
	r.Expect(r.Changes()).To(BeEmpty())
}

// TestVerdictsAgreeWithTheEvictionAPI crosses every state of a pod with every state of its budgets.
func TestVerdictsAgreeWithTheEvictionAPI(t *testing.T) {
	t.Parallel()
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: v420, ControllersOnly: true})
	evictions := evictionClient(r)
	pods := podsInEveryState(r)
	type status = policyv1.PodDisruptionBudgetStatus
	type budget struct {
		status status
		change func(*policyv1.PodDisruptionBudgetSpec)
	}
	spare := status{ObservedGeneration: 1, ExpectedPods: 3, CurrentHealthy: 3, DesiredHealthy: 2, DisruptionsAllowed: 1}
	spent := status{ObservedGeneration: 1, ExpectedPods: 3, CurrentHealthy: 2, DesiredHealthy: 2}
	short := status{ObservedGeneration: 1, ExpectedPods: 3, CurrentHealthy: 1, DesiredHealthy: 2}
	edited := func(s status) status { s.ObservedGeneration = 2; return s }
	selecting := func(selector *metav1.LabelSelector) func(*policyv1.PodDisruptionBudgetSpec) {
		return func(s *policyv1.PodDisruptionBudgetSpec) { s.Selector = selector }
	}
	for name, budgets := range map[string][]budget{
		"none":              nil,
		"one to spare":      {{status: spare}},
		"none to spare":     {{status: spent}},
		"too few healthy":   {{status: short}},
		"never counted":     {{}},
		"two that allow it": {{status: spare}, {status: spare}},
		"stale":             {{spare, func(s *policyv1.PodDisruptionBudgetSpec) { s.MinAvailable = new(intstr.FromInt32(1)) }}},
		"AlwaysAllow":       {{edited(short), func(s *policyv1.PodDisruptionBudgetSpec) { s.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow) }}},
		"needs no pod":      {{status{ObservedGeneration: 2, ExpectedPods: 1}, func(s *policyv1.PodDisruptionBudgetSpec) { s.MinAvailable = new(intstr.FromInt32(0)) }}},
		"empty selector":    {{edited(short), selecting(&metav1.LabelSelector{})}},
		"no selector":       {{edited(short), selecting(nil)}},
		"another's":         {{edited(short), selecting(&metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}})}},
	} {
		var read []*cluster.Budget
		for i, b := range budgets {
			object := sim.Budget("default", "db", 2)
			object.Name += string(rune('a' + i))
			if r.Create(object); b.change != nil {
				r.Edit(object, func() { b.change(&object.Spec) })
			}
			object.Status = b.status
			r.Must(r.Client.Status().Update(t.Context(), object))
			read = append(read, mco.ReadBudget(object))
		}
		for _, pod := range pods {
			err := evictions(pod)
			hold := drain.Judge(mco.ReadPod(pod), read, pod.CreationTimestamp.Time).Hold
			r.Expect(hold == drain.Free || hold == drain.Leaving).To(Equal(err == nil), "pod %s, budget %s: hold %d, answer %v", pod.Name, name, hold, err)
			if err != nil {
				r.Expect(err).To(MatchError(ContainSubstring(map[bool]string{true: "more than one", false: "would violate"}[hold == drain.Overlap])))
			}
		}
		r.Must(r.Client.DeleteAllOf(t.Context(), &policyv1.PodDisruptionBudget{}, client.InNamespace("default")))
	}
}

// evictionClient returns a dry run of an eviction, which does not wait and try again when it is told to.
func evictionClient(r *rig.Rig) func(*corev1.Pod) error {
	core, err := corev1client.NewForConfig(r.Config)
	r.Must(err)
	return func(pod *corev1.Pod) error {
		return core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
			Param("dryRun", metav1.DryRunAll).MaxRetries(0).
			Body(&policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}).Do(r.T.Context()).Error()
	}
}

func podsInEveryState(r *rig.Rig) (pods []*corev1.Pod) {
	state := func(phase corev1.PodPhase, ready corev1.ConditionStatus) corev1.PodStatus {
		return corev1.PodStatus{Phase: phase, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}}
	}
	for name, status := range map[string]corev1.PodStatus{
		"ready": state(corev1.PodRunning, corev1.ConditionTrue), "deleted": state(corev1.PodRunning, corev1.ConditionTrue),
		"unready": state(corev1.PodRunning, corev1.ConditionFalse), "unknown": state(corev1.PodUnknown, corev1.ConditionUnknown),
		"pending": state(corev1.PodPending, corev1.ConditionFalse), "succeeded": state(corev1.PodSucceeded, corev1.ConditionFalse),
		"failed": state(corev1.PodFailed, corev1.ConditionFalse),
	} {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Labels: map[string]string{"app": "db"}},
			Spec:       corev1.PodSpec{NodeName: "worker-0", Containers: []corev1.Container{{Name: "db", Image: "registry.example/db"}}},
		}
		r.Create(pod)
		pod.Status.Phase, pod.Status.Conditions = status.Phase, status.Conditions
		r.Must(r.Client.Status().Update(r.T.Context(), pod))
		if name == "deleted" {
			r.Delete(pod)
			r.Must(r.Client.Get(r.T.Context(), client.ObjectKeyFromObject(pod), pod))
		}
		pods = append(pods, pod)
	}
	return pods
}
