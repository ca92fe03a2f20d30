package mco

import (
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
)

// Annotations on a MachineOSConfig.
const (
	currentBuildAnnotation = prefix + "current-machine-os-build"
	// RebuildAnnotation makes the MCO delete the current build and start another.
	RebuildAnnotation = prefix + "rebuild"
)

// ReadImageConfig projects a MachineOSConfig.
func ReadImageConfig(config *mcfgv1.MachineOSConfig) *cluster.ImageConfig {
	return &cluster.ImageConfig{
		Name: config.Name, Pool: Sanitize(config.Spec.MachineConfigPool.Name, maxName),
		CurrentBuild: Sanitize(config.Annotations[currentBuildAnnotation], maxName),
	}
}

// ReadImageBuild projects a MachineOSBuild.
func ReadImageBuild(build *mcfgv1.MachineOSBuild) *cluster.ImageBuild {
	conditions := build.Status.Conditions
	b := &cluster.ImageBuild{
		Name: build.Name, Changed: build.CreationTimestamp.UTC(),
		ImageConfig: Sanitize(build.Spec.MachineOSConfig.Name, maxName), Config: Sanitize(build.Spec.MachineConfig.Name, maxName),
		Succeeded:   conditionIfTrue(conditions, string(mcfgv1.MachineOSBuildSucceeded)),
		Failed:      conditionIfTrue(conditions, string(mcfgv1.MachineOSBuildFailed)),
		Interrupted: conditionIfTrue(conditions, string(mcfgv1.MachineOSBuildInterrupted)),
	}
	for _, c := range conditions {
		if c.LastTransitionTime.After(b.Changed) {
			b.Changed = c.LastTransitionTime.UTC()
		}
	}
	if builder := build.Status.Builder; builder != nil && builder.Job != nil {
		b.Job = Sanitize(builder.Job.Name, maxName)
	}
	return b
}

func conditionIfTrue(conditions []metav1.Condition, conditionType string) cluster.Condition {
	c := meta.FindStatusCondition(conditions, conditionType)
	if c == nil || c.Status != metav1.ConditionTrue {
		return cluster.Condition{}
	}
	return readCondition(true, c.LastTransitionTime, c.Reason, c.Message)
}
