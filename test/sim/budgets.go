package sim

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const appLabel = "app"

// Budget returns a disruption budget for the pods of RunWorkload. It has the workload's name.
func Budget(namespace, workload string, minAvailable int) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: workload},
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: new(intstr.FromInt(minAvailable)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{appLabel: workload}},
		},
	}
}

// RunWorkload puts a Ready pod of a StatefulSet on each of the nodes. Nothing replaces one that is evicted.
func (c *Cluster) RunWorkload(ctx context.Context, namespace, name string, nodes ...string) error {
	for i, node := range nodes {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: namespace, Name: fmt.Sprint(name, "-", i), Labels: map[string]string{appLabel: name},
				OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: name, UID: "simulated", Controller: new(true)}},
			},
			Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: name, Image: "registry.example/" + name}}},
		}
		if err := c.env.Client.Create(ctx, pod); err != nil {
			return err
		}
		err := patchStatus(ctx, c, kubeletManager, pod, func() {
			pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		})
		if err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.countBudgets(ctx, namespace)
}

// countBudgets is the disruption controller. It runs only after RunWorkload and ahead of an eviction,
// and leaves alone a status that a test has written.
func (c *Cluster) countBudgets(ctx context.Context, namespace string) error {
	var (
		budgets policyv1.PodDisruptionBudgetList
		pods    corev1.PodList
	)
	if err := c.env.Client.List(ctx, &budgets, client.InNamespace(namespace)); err != nil || len(budgets.Items) == 0 {
		return err
	}
	// The round's own pods do not show the evictions that it has already made.
	if err := c.env.Client.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
		return err
	}
	var errs []error
	for i := range budgets.Items {
		budget := &budgets.Items[i]
		observed := budget.Status.ObservedGeneration
		if reflect.ValueOf(budget.Status).IsZero() || observed > 0 && observed < budget.Generation {
			c.counted.Insert(budget.UID)
		}
		if c.counted.Has(budget.UID) {
			errs = append(errs, patchStatus(ctx, c, "kube-controller-manager", budget, func() { budget.Status = count(budget, pods.Items) }))
		}
	}
	return errors.Join(errs...)
}

// count works out a budget's status. No workload controller runs, so the replicas that are wanted are the most that it has seen.
func count(budget *policyv1.PodDisruptionBudget, pods []corev1.Pod) policyv1.PodDisruptionBudgetStatus {
	selector, _ := metav1.LabelSelectorAsSelector(budget.Spec.Selector) // the API server has validated it
	status := policyv1.PodDisruptionBudgetStatus{ObservedGeneration: budget.Generation}
	for i := range pods {
		if pod := &pods[i]; selector.Matches(labels.Set(pod.Labels)) {
			status.ExpectedPods++
			if pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, isReady) {
				status.CurrentHealthy++
			}
		}
	}
	if needed := budget.Spec.MinAvailable; needed == nil || needed.Type == intstr.String {
		status.ExpectedPods = max(status.ExpectedPods, budget.Status.ExpectedPods)
	}
	status.DesiredHealthy = scaled(budget.Spec.MinAvailable, status.ExpectedPods)
	if spared := budget.Spec.MaxUnavailable; spared != nil {
		status.DesiredHealthy = max(status.ExpectedPods-scaled(spared, status.ExpectedPods), 0)
	}
	status.DisruptionsAllowed = max(status.CurrentHealthy-status.DesiredHealthy, 0)
	return status
}

func isReady(c corev1.PodCondition) bool {
	return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
}

func scaled(share *intstr.IntOrString, total int32) int32 {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(share, int(total), true) // an absent one is zero
	return int32(pods)
}
