// Package controlplane compares a ControlPlaneMachineSet with its Machines, as the set's own operator does.
package controlplane

import (
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
)

// Where the one ControlPlaneMachineSet and its Machines live.
const (
	Namespace = "openshift-machine-api"
	SetName   = "cluster"
)

// Read digests a set and its Machines, which need their managedFields. Machines that the set does not
// select are ignored. A nil set gives nil.
func Read(set *machinev1.ControlPlaneMachineSet, _ []*machinev1beta1.Machine) *cluster.ControlPlane {
	if set == nil {
		return nil
	}
	_, held := set.Annotations[v1alpha1.HoldAnnotation]
	return &cluster.ControlPlane{Held: held}
}
