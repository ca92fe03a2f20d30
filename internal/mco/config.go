package mco

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/ignition"
)

// ReadConfig digests a MachineConfig. It never fails: what cannot be parsed is recorded as the digest's Problem.
// It needs the object's managed fields to tell who owns it.
func ReadConfig(config *mcfgv1.MachineConfig) *cluster.Config {
	c := readAllButIgnition(config)
	if raw := config.Spec.Config.Raw; ignition.Present(raw) {
		digestStoredIgnition(c, raw)
	}
	return c
}

func readAllButIgnition(config *mcfgv1.MachineConfig) *cluster.Config {
	var edited time.Time
	if config.Generation > 1 {
		edited = lastWrite(config, "spec")
	}
	return &cluster.Config{
		Name:              config.Name,
		UID:               config.UID,
		ResourceVersion:   config.ResourceVersion,
		Labels:            maps.Clone(config.Labels),
		Created:           config.CreationTimestamp.UTC(),
		Edited:            edited,
		Labelled:          lastWrite(config, "labels"),
		Rendered:          IsRendered(config),
		Release:           Sanitize(config.Annotations[ReleaseAnnotation], maxName),
		Owner:             Sanitize(OwnerOf(config), maxName),
		CreatedForPool:    config.Annotations[v1alpha1.CreatedForPoolAnnotation],
		QuarantinedLabels: quarantinedLabels(config),
		Generated:         config.Annotations[GeneratedByAnnotation] != "",
		FIPS:              config.Spec.FIPS,
		KernelType:        config.Spec.KernelType,
		KernelArguments:   slices.Clone(config.Spec.KernelArguments),
		Extensions:        slices.Clone(config.Spec.Extensions),
		OSImageURL:        config.Spec.OSImageURL,
		ExtensionsImage:   config.Spec.BaseOSExtensionsContainerImage,
	}
}

// IsRendered reports whether the MCO has merged the config from others.
func IsRendered(config *mcfgv1.MachineConfig) bool {
	if owner := metav1.GetControllerOfNoCopy(config); owner != nil && owner.Kind == "MachineConfigPool" {
		return strings.HasPrefix(config.Name, renderedPrefix) || len(config.Labels) == 0
	}
	// One that was restored from a node's disk may have lost its owner.
	return strings.HasPrefix(config.Name, renderedPrefix) && config.Labels[RoleLabel] == ""
}

// quarantinedLabels is not nil for any config that bears the annotation, even a damaged one.
func quarantinedLabels(config *mcfgv1.MachineConfig) labels.Set {
	value, marked := config.Annotations[v1alpha1.QuarantinedLabelsAnnotation]
	if !marked {
		return nil
	}
	var taken labels.Set
	if err := json.Unmarshal([]byte(value), &taken); err != nil || taken == nil {
		return labels.Set{}
	}
	return taken
}
