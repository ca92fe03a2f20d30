package load

import (
	"fmt"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	master = "master"
	worker = "worker"

	mcoPrefix      = "machineconfiguration.openshift.io/"
	nodeRolePrefix = "node-role.kubernetes.io/"
)

// installed is when every condition last changed.
func installed() metav1.Time { return metav1.Date(2025, time.March, 1, 9, 0, 0, 0, time.UTC) }

func poolName(index int) string {
	switch index {
	case 0:
		return master
	case 1:
		return worker
	default:
		return fmt.Sprintf("custom-%d", index-1)
	}
}

// roles returns the roles of a pool's nodes and configs. A custom pool builds on worker.
func roles(pool string) []string {
	if pool == master || pool == worker {
		return []string{pool}
	}
	return []string{worker, pool}
}

func (s Size) pool(name string) *mcfgv1.MachineConfigPool {
	var members int32
	for i := range s.Nodes {
		if s.PoolOf(i) == name {
			members++
		}
	}
	render := mcfgv1.MachineConfigPoolStatusConfiguration{ObjectReference: corev1.ObjectReference{Name: s.Target(name)}}
	for _, source := range allSources(name) {
		render.Source = append(render.Source,
			corev1.ObjectReference{APIVersion: mcfgv1.GroupVersion.String(), Kind: "MachineConfig", Name: source.name})
	}
	condition := func(kind mcfgv1.MachineConfigPoolConditionType, status corev1.ConditionStatus) mcfgv1.MachineConfigPoolCondition {
		return mcfgv1.MachineConfigPoolCondition{Type: kind, Status: status, LastTransitionTime: installed()}
	}
	return &mcfgv1.MachineConfigPool{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pools.operator." + mcoPrefix + name: ""}},
		Spec: mcfgv1.MachineConfigPoolSpec{
			NodeSelector: &metav1.LabelSelector{MatchLabels: map[string]string{nodeRolePrefix + name: ""}},
			MachineConfigSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: mcoPrefix + "role", Operator: metav1.LabelSelectorOpIn, Values: roles(name)},
			}},
			Configuration: render,
		},
		Status: mcfgv1.MachineConfigPoolStatus{
			ObservedGeneration:  1,
			Configuration:       render,
			MachineCount:        members,
			UpdatedMachineCount: members,
			ReadyMachineCount:   members,
			Conditions: []mcfgv1.MachineConfigPoolCondition{
				condition(mcfgv1.MachineConfigPoolUpdated, corev1.ConditionTrue),
				condition(mcfgv1.MachineConfigPoolUpdating, corev1.ConditionFalse),
				condition(mcfgv1.MachineConfigPoolNodeDegraded, corev1.ConditionFalse),
				condition(mcfgv1.MachineConfigPoolRenderDegraded, corev1.ConditionFalse),
				condition(mcfgv1.MachineConfigPoolDegraded, corev1.ConditionFalse),
			},
		},
	}
}
