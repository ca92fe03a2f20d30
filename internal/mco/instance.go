package mco

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"mcremediation.io/operator/internal/cluster"
)

// InstanceResource is that of KubeVirt's running virtual machines.
var InstanceResource = schema.GroupVersionResource{Group: "kubevirt.io", Version: "v1", Resource: "virtualmachineinstances"}

// VirtualMachineInstance has the fields of KubeVirt's type that decide an eviction.
type VirtualMachineInstance struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		// EvictionStrategy is given the cluster's default when the instance is created.
		EvictionStrategy string `json:"evictionStrategy"`
	} `json:"spec"`
	Status struct {
		Conditions []struct {
			Type   string                 `json:"type"`
			Status corev1.ConditionStatus `json:"status"`
		} `json:"conditions"`
	} `json:"status"`
}

// ReadInstance projects a VirtualMachineInstance.
func ReadInstance(vmi *VirtualMachineInstance) *cluster.Instance {
	migratable := true
	for _, c := range vmi.Status.Conditions {
		if c.Type == "LiveMigratable" {
			migratable = c.Status == corev1.ConditionTrue
		}
	}
	instance := &cluster.Instance{Namespace: vmi.Namespace, Name: vmi.Name}
	switch vmi.Spec.EvictionStrategy {
	case "LiveMigrate":
		instance.Moves, instance.Pinned = migratable, !migratable
	case "LiveMigrateIfPossible":
		instance.Moves = migratable
	case "External":
		instance.Moves = true
	}
	return instance
}
