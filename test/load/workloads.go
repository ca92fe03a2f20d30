package load

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Workloads says how many Deployments' Ready pods a cluster runs, each under a budget of its own.
type Workloads struct {
	Count, Replicas int
	// PerNamespace is how many share a namespace, and Nodes how many nodes their pods are dealt out among.
	PerNamespace, Nodes int
	// StrictEvery makes the last of every so many budgets need all of its replicas.
	StrictEvery int
}

func (w Workloads) namespace(workload int) string {
	return fmt.Sprintf("team-%04d", workload/w.PerNamespace)
}

func appName(workload int) string { return fmt.Sprintf("app-%04d", workload) }

// Pod returns the pod with the given index, counted through all workloads. It has the size of a daemon's.
func (w Workloads) Pod(index int) *corev1.Pod {
	pod, workload := DaemonPod(index%w.Nodes), index/w.Replicas
	app, revision := appName(workload), hash(workload)[:10]
	pod.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}
	pod.Namespace, pod.Name = w.namespace(workload), fmt.Sprintf("%s-%s-%05d", app, revision, index)
	pod.Labels = map[string]string{"app": app, "app.kubernetes.io/part-of": pod.Namespace, "pod-template-hash": revision}
	pod.OwnerReferences[0].Kind, pod.OwnerReferences[0].Name = "ReplicaSet", app+"-"+revision
	pod.Spec.HostNetwork, pod.Spec.Tolerations = false, nil
	return pod
}

// Budget returns a workload's budget, with the status that the disruption controller would give it.
func (w Workloads) Budget(workload int) *policyv1.PodDisruptionBudget {
	replicas, spared := int32(w.Replicas), int32(1)
	if (workload+1)%w.StrictEvery == 0 {
		spared = 0
	}
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace(workload), Name: appName(workload)},
		Spec: policyv1.PodDisruptionBudgetSpec{
			MinAvailable: new(intstr.FromInt32(replicas - spared)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": appName(workload)}},
		},
		Status: policyv1.PodDisruptionBudgetStatus{
			ObservedGeneration: 1, ExpectedPods: replicas, CurrentHealthy: replicas, DesiredHealthy: replicas - spared, DisruptionsAllowed: spared,
		},
	}
}

// Fill creates the namespaces, the budgets and the pods.
func (w Workloads) Fill(ctx context.Context, c client.Client) error {
	err := each(ctx, w.Count, func(ctx context.Context, i int) error {
		if err := client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace(i)}})); err != nil {
			return err
		}
		return CreateWithStatus(ctx, c, w.Budget(i))
	})
	if err != nil {
		return fmt.Errorf("creating budgets: %w", err)
	}
	return each(ctx, w.Count*w.Replicas, func(ctx context.Context, i int) error { return CreateWithStatus(ctx, c, w.Pod(i)) })
}
