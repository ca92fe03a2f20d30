package mco

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
)

// ReadPod projects a Pod.
func ReadPod(pod *corev1.Pod) *cluster.Pod {
	p := &cluster.Pod{
		Namespace:   pod.Namespace,
		Name:        pod.Name,
		Node:        pod.Spec.NodeName,
		Labels:      maps.Clone(pod.Labels),
		Terminating: pod.DeletionTimestamp != nil,
		Evictable:   evictable(pod),
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			p.Ready = c.Status == corev1.ConditionTrue
		}
	}
	return p
}

func evictable(pod *corev1.Pod) bool {
	if _, static := pod.Annotations[corev1.MirrorPodAnnotationKey]; static {
		return false
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "DaemonSet" {
		return false
	}
	return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

// ReadBudget projects a PodDisruptionBudget. An invalid selector matches nothing.
func ReadBudget(budget *policyv1.PodDisruptionBudget) *cluster.Budget {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector.DeepCopy())
	if err != nil {
		selector = labels.Nothing()
	}
	return &cluster.Budget{
		Namespace:          budget.Namespace,
		Name:               budget.Name,
		Selector:           selector,
		DisruptionsAllowed: budget.Status.DisruptionsAllowed,
	}
}

// IsEtcdGuard reports whether the pod's readiness stands for the health of its node's etcd member.
// From 4.6 to 4.10 the guards belong to the etcd-quorum-guard Deployment.
func IsEtcdGuard(pod *cluster.Pod) bool {
	const quorumGuard = "etcd-quorum-guard"
	return pod.Namespace == EtcdNamespace &&
		(pod.Labels["app"] == "guard" || pod.Labels["k8s-app"] == quorumGuard || pod.Labels["name"] == quorumGuard)
}
