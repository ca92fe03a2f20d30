// Package v1alpha1 holds the mcremediation.io API: MCRemediation, the policy, and MCRepair, one incident.
//
// +kubebuilder:object:generate=true
// +groupName=mcremediation.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	// GroupVersion identifies this API.
	GroupVersion = schema.GroupVersion{Group: "mcremediation.io", Version: "v1alpha1"}

	// SchemeBuilder collects the functions that register this API.
	SchemeBuilder = runtime.NewSchemeBuilder(addKnownTypes)

	// AddToScheme registers this API with a scheme.
	AddToScheme = SchemeBuilder.AddToScheme
)

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &MCRemediation{}, &MCRemediationList{}, &MCRepair{}, &MCRepairList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
