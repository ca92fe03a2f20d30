package sim

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// runDrainController carries out the daemon's request. It does nothing while the two annotations are equal.
func (m *machine) runDrainController(ctx context.Context) error {
	if !m.node.Spec.Unschedulable {
		m.drained = false
	}
	request := m.node.Annotations[DesiredDrain]
	if request == m.node.Annotations[LastAppliedDrain] {
		return nil
	}
	if strings.HasPrefix(request, "drain-") {
		if err := m.drain(ctx, controllerManager); err != nil || !m.drained {
			return err
		}
	} else if m.SlowToUncordon {
		return nil
	} else if err := m.cordon(ctx, controllerManager, false); err != nil {
		return err
	}
	return patch(ctx, m.Cluster, controllerManager, m.node, func() { m.node.Annotations[LastAppliedDrain] = request })
}

func (m *machine) cordon(ctx context.Context, manager string, cordoned bool) error {
	return patch(ctx, m.Cluster, manager, m.node, func() { m.node.Spec.Unschedulable = cordoned })
}

// drain cordons the node and asks the API server to evict its pods. It sets drained once they are gone.
// It never gives up: a budget, a webhook or a finalizer holds it up until that is mended.
func (m *machine) drain(ctx context.Context, manager string) error {
	if err := m.cordon(ctx, manager, true); err != nil {
		return err
	}
	m.drained = true
	var errs []error
	for _, pod := range m.pods() {
		if staysInDrain(pod) {
			continue
		}
		m.drained = false
		if pod.DeletionTimestamp == nil && !m.CannotEvict {
			errs = append(errs, m.evict(ctx, pod))
		}
	}
	return errors.Join(errs...)
}

// staysInDrain is true for a static pod, and for a DaemonSet's until it has finished.
func staysInDrain(pod *corev1.Pod) bool {
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	owner := metav1.GetControllerOf(pod)
	return static || owner != nil && owner.Kind == "DaemonSet" && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

// evict takes a refusal for an answer, and leaves the next try to a later round.
func (c *Cluster) evict(ctx context.Context, pod *corev1.Pod) error {
	if err := c.countBudgets(ctx, pod.Namespace); err != nil {
		return err
	}
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	// The client would otherwise sleep for as long as a refusal asks it to, and the whole simulation with it.
	err := c.core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		MaxRetries(0).Body(eviction).Do(ctx).Error()
	if refusal := new(apierrors.StatusError); errors.As(err, &refusal) {
		return nil
	}
	c.changed.Store(true)
	return err
}

func (m *machine) pods() []*corev1.Pod {
	var pods []*corev1.Pod
	for i := range m.objects.pods {
		if pod := &m.objects.pods[i]; pod.Spec.NodeName == m.name {
			pods = append(pods, pod)
		}
	}
	return pods
}

// keepGuard runs a master's etcd guard. As on a real cluster, a cordoned master gets no new one.
func (m *machine) keepGuard(ctx context.Context) error {
	if _, isMaster := m.node.Labels[NodeRole+master]; !isMaster || m.options.SingleNode {
		return nil
	}
	for _, pod := range m.pods() {
		if pod.Namespace != EtcdNamespace {
			continue
		}
		healthy := corev1.ConditionFalse
		if Ready(m.node) && !m.EtcdDown {
			healthy = corev1.ConditionTrue
		}
		return patchStatus(ctx, m.Cluster, kubeletManager, pod, func() {
			pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: healthy}}
		})
	}
	if m.node.Spec.Unschedulable {
		return nil
	}
	guard := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: EtcdNamespace, Name: "etcd-guard-" + m.name, Labels: map[string]string{"app": "guard"}},
		Spec:       corev1.PodSpec{NodeName: m.name, Containers: []corev1.Container{{Name: "guard", Image: "registry.example/guard"}}},
	}
	if m.options.Profile == OpenShift410 {
		guard.Name, guard.Labels = "etcd-quorum-guard-"+m.name, map[string]string{"k8s-app": "etcd-quorum-guard", "name": "etcd-quorum-guard"}
	}
	return client.IgnoreAlreadyExists(m.env.Client.Create(ctx, guard))
}
