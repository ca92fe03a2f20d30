package repair_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/drain"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/execute"
)

// drains is a harness whose nodes' drains are held by pods. Its policy deletes them automatically, as far as one can.
type drains struct {
	*harness
	workloads client.Client
	deleted   []string
	// granted and askingFails decide the answer to an access review.
	granted     bool
	askingFails error
}

func newDrains(t *testing.T) *drains {
	d := &drains{harness: newHarness(t), granted: true}
	d.spec.Actions.DeleteBlockingPod = v1alpha1.PermissionAutomatic
	d.workloads = fake.NewClientBuilder().
		WithIndex(&corev1.Pod{}, "metadata.name", func(pod client.Object) []string { return []string{pod.GetName()} }).
		WithInterceptorFuncs(interceptor.Funcs{
			Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
				if review, is := object.(*authorizationv1.SelfSubjectAccessReview); is {
					review.Status.Allowed = d.granted
					return d.askingFails
				}
				return c.Create(ctx, object, options...)
			},
			Delete: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.DeleteOption) error {
				d.deleted = append(d.deleted, object.GetName())
				d.forget(object.GetName())
				return c.Delete(ctx, object, options...)
			},
		}).Build()
	const name = v1alpha1.ActionDeleteBlockingPod
	d.engine.Actions[name] = execute.NewSet(d.workloads, execute.Agents{})[name]
	return d
}

func (d *drains) forget(name string) {
	d.cluster.DrainingPods = slices.DeleteFunc(d.cluster.DrainingPods, func(pod *cluster.Pod) bool { return pod.Name == name })
}

// hold has a new pod hold a node's drain. It has long been unready, and its controller is of this kind.
func (d *drains) hold(node, namespace, name, kind string) *corev1.Pod {
	n, longAgo := d.cluster.Nodes[node], d.cluster.Now.Add(-time.Hour)
	n.State, n.Cordoned, n.CordonedSince, n.DesiredDrain = cluster.StateWorking, true, longAgo, mco.DrainRequest(target)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, UID: uuid.NewUUID(), CreationTimestamp: metav1.NewTime(d.cluster.Now.Add(-time.Second)),
			OwnerReferences: []metav1.OwnerReference{{Kind: kind, Name: "web", Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{NodeName: node},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(longAgo)}}},
	}
	d.Expect(d.workloads.Create(d.t.Context(), pod)).To(Succeed())
	d.cluster.DrainingPods = append(d.cluster.DrainingPods, mco.ReadPod(pod))
	if !slices.ContainsFunc(d.cluster.Budgets, func(b *cluster.Budget) bool { return b.Namespace == namespace }) {
		d.cluster.Budgets = append(d.cluster.Budgets, &cluster.Budget{Namespace: namespace, Name: "web", Selector: labels.Everything(), ExpectedPods: 4, DesiredHealthy: 1})
	}
	return pod
}

// vanish takes a pod away behind the snapshot's back.
func (d *drains) vanish(pod *corev1.Pod) {
	known := slices.Clone(d.cluster.DrainingPods)
	d.Expect(d.workloads.Delete(d.t.Context(), pod)).To(Succeed())
	d.deleted, d.cluster.DrainingPods = nil, known
}

func TestSeveralPodsGoOneAfterAnotherWithinTheAttempts(t *testing.T) {
	d := newDrains(t)
	for i := range 4 {
		d.hold("n0", "shop", fmt.Sprint("web-", i), "ReplicaSet")
	}
	d.settle()
	for i := 1; i < 4; i++ {
		d.advance(drain.NextTry - time.Second)
		d.Expect(d.deleted).To(HaveLen(i))
		d.advance(time.Second)
		d.expect(fmt.Sprint("node-n0-", i), v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck)
	}
	d.Expect(d.deleted).To(Equal([]string{"web-0", "web-1", "web-2", "web-3"}))
	d.advance(20 * time.Minute)
	d.expect("node-n0-4", v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO)
	d.node().Cordoned, d.node().LastAppliedDrain = false, d.node().DesiredDrain
	d.report("")
	d.expect("node-n0-4", v1alpha1.PhaseSucceeded, v1alpha1.ReasonRecovered)
}

func TestDeletingARepairDoesNotHurryTheNextPod(t *testing.T) {
	d := newDrains(t)
	d.hold("n0", "shop", "web-0", "ReplicaSet")
	d.hold("n0", "mail", "web-1", "ReplicaSet")
	d.settle()
	d.repairs = nil
	d.advance(drain.NextTry - time.Second)
	d.Expect(d.deleted).To(HaveLen(1))
	d.advance(time.Second)
	d.Expect(d.deleted).To(HaveLen(2))
}

func TestReplacementsThatComeBackUseUpTheAttempts(t *testing.T) {
	d := newDrains(t)
	for i := range 3 {
		d.hold("n0", "shop", fmt.Sprint("web-", i), "ReplicaSet")
		d.advance(drain.NextTry)
		d.advance(time.Minute)
	}
	d.Expect(d.deleted).To(HaveLen(2))
	d.expect("node-n0-3", v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonAttemptsExhausted)
}

func TestEachPodThatMayBeRecoveringNeedsItsOwnApproval(t *testing.T) {
	d := newDrains(t)
	d.hold("n0", "shop", "db-0", "StatefulSet")
	d.hold("n0", "shop", "db-1", "StatefulSet")
	d.settle()
	d.expect(first, v1alpha1.PhaseAwaitingApproval, v1alpha1.ReasonApprovalRequired)
	d.Expect(d.repair(first).Status.Plan.Description).To(ContainSubstring("also held by shop/db-1, which this plan does not cover"))
	d.approve(first)
	d.settle()
	d.advance(drain.NextTry)
	d.expect(second, v1alpha1.PhaseAwaitingApproval, v1alpha1.ReasonApprovalRequired)
	d.Expect(d.deleted).To(Equal([]string{"db-0"}))
}

func TestARepairWaitsOutItsPodsGracePeriod(t *testing.T) {
	d := newDrains(t)
	d.hold("n0", "shop", "web-0", "ReplicaSet")
	d.hold("n0", "shop", "web-1", "StatefulSet")
	leaving := *d.cluster.DrainingPods[0]
	leaving.Terminating, leaving.GraceEnds = true, d.cluster.Now.Add(20*time.Minute)
	d.settle()
	d.cluster.DrainingPods = append(d.cluster.DrainingPods, &leaving)
	d.advance(20 * time.Minute)
	d.expect(first, v1alpha1.PhaseVerifying, v1alpha1.ReasonWaitingForMCO)
	d.advance(3 * time.Minute)
	d.expect(first, v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck)
	d.expect(second, v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonNoSafeAction)
}

func TestANamespaceLosesOnePodAtATimeOnAnyNode(t *testing.T) {
	d := newDrains(t)
	d.spec.MaxConcurrent = new(intstr.FromInt32(3))
	d.hold("n0", "shop", "web-0", "ReplicaSet")
	d.hold("n1", "shop", "web-1", "ReplicaSet")
	d.hold("n2", "mail", "web-2", "ReplicaSet")
	d.settle()
	d.Expect(d.deleted).To(ConsistOf("web-0", "web-2"))
	d.expect("node-n1-1", v1alpha1.PhasePending, v1alpha1.ReasonConcurrencyLimit)
	d.advance(drain.NextTry)
	d.Expect(d.deleted).To(ContainElement("web-1"))
}

func TestAPodIsDeletedOnlyAsTheServerHasItNow(t *testing.T) {
	d := newDrains(t)
	pod := d.hold("n0", "shop", "web-0", "ReplicaSet")
	for range 3 {
		d.Expect(d.pass(false)).To(HaveField("NeedsFresh", true))
	}
	pod.Labels = map[string]string{"app": "etcd"}
	d.Expect(d.workloads.Update(t.Context(), pod)).To(Succeed())
	d.settle()
	d.expect(first, v1alpha1.PhaseRunning, v1alpha1.ReasonStepRunning)
	d.cluster.DrainingPods[0] = mco.ReadPod(pod)
	d.settle()
	d.expect(first, v1alpha1.PhaseFailed, v1alpha1.ReasonInterrupted)
	d.Expect(d.deleted).To(BeEmpty())

	d = newDrains(t)
	pod = d.hold("n0", "shop", "web-0", "ReplicaSet")
	d.vanish(pod)
	pod.UID, pod.ResourceVersion = "replacement", ""
	d.Expect(d.workloads.Create(t.Context(), pod)).To(Succeed())
	d.settle()
	d.Expect(d.repair(first).Status.Message).To(ContainSubstring("replaced since the plan was made"))
	d.Expect(d.deleted).To(BeEmpty())
}

func TestAMissingRightSpendsNoAttempt(t *testing.T) {
	d := newDrains(t)
	d.hold("n0", "shop", "db-0", "StatefulSet")
	d.granted = false
	d.settle()
	d.expect(first, v1alpha1.PhaseNeedsHuman, v1alpha1.ReasonRightMissing)
	d.approve(first)
	d.askingFails = errors.New("connection refused")
	d.settle()
	d.expect(first, v1alpha1.PhasePending, v1alpha1.ReasonStarting)
	d.Expect(d.repair(first).Status.StartedAt).To(BeNil())
	d.granted, d.askingFails = true, nil
	d.settle()
	d.Expect(d.deleted).To(ConsistOf("db-0"))
}

func TestAMasterIsNotFreedWhileAnotherIsUnwell(t *testing.T) {
	d := newDrains(t)
	for _, name := range []string{"n0", "n1", "n2"} {
		d.cluster.Nodes[name].Labels = labels.Set{"node-role.kubernetes.io/master": ""}
		d.cluster.EtcdGuards = append(d.cluster.EtcdGuards, &cluster.Pod{Node: name, Ready: name != "n2"})
	}
	d.hold("n0", "shop", "web-0", "ReplicaSet")
	d.settle()
	d.expect(first, v1alpha1.PhasePending, v1alpha1.ReasonControlPlane)
	d.cluster.EtcdGuards[2].Ready = true
	d.settle()
	d.Expect(d.deleted).To(ConsistOf("web-0"))
}
