package mco

import (
	"cmp"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
)

// The kinds of [cluster.Generator].
const (
	KindKubeletConfig    = "KubeletConfig"
	KindRuntimeConfig    = "ContainerRuntimeConfig"
	KindControllerConfig = "ControllerConfig"
)

// ReadKubeletConfig projects a KubeletConfig.
func ReadKubeletConfig(config *mcfgv1.KubeletConfig) *cluster.Generator {
	g := readGenerator(KindKubeletConfig, config, config.Status.ObservedGeneration)
	g.Pools = readGeneratorSelector(config.Spec.MachineConfigPoolSelector)
	for _, c := range config.Status.Conditions {
		g.Failure = failureIn(string(c.Type), c.Status, c.Message)
	}
	return g
}

// ReadRuntimeConfig projects a ContainerRuntimeConfig.
func ReadRuntimeConfig(config *mcfgv1.ContainerRuntimeConfig) *cluster.Generator {
	g := readGenerator(KindRuntimeConfig, config, config.Status.ObservedGeneration)
	g.Pools = readGeneratorSelector(config.Spec.MachineConfigPoolSelector)
	for _, c := range config.Status.Conditions {
		g.Failure = failureIn(string(c.Type), c.Status, c.Message)
	}
	return g
}

// ReadControllerConfig projects the ControllerConfig, which every pool waits for.
func ReadControllerConfig(config *mcfgv1.ControllerConfig) *cluster.Generator {
	g := readGenerator(KindControllerConfig, config, config.Status.ObservedGeneration)
	g.Pools = labels.Everything()
	completed := false
	for _, c := range config.Status.Conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case c.Type == mcfgv1.TemplateControllerCompleted:
			completed = true
		case c.Type == mcfgv1.TemplateControllerRunning:
			g.Behind = true
		case c.Type == mcfgv1.TemplateControllerFailing:
			g.Failure = cmp.Or(readMessage(c.Message), string(c.Type))
		}
	}
	g.Behind = g.Behind || !completed
	return g
}

func readGenerator(kind string, object metav1.Object, observed int64) *cluster.Generator {
	g := &cluster.Generator{Kind: kind, Name: object.GetName(), Behind: object.GetGeneration() > observed}
	if g.Changed = lastWrite(object, "spec"); object.GetGeneration() <= 1 {
		g.Changed = object.GetCreationTimestamp().UTC()
	}
	return g
}

// readGeneratorSelector follows the render controller, in which an empty or invalid selector holds up every pool.
func readGeneratorSelector(s *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(s.DeepCopy())
	if err != nil {
		return labels.Everything()
	}
	return selector
}

// failureIn reads one of a history of conditions. The status of a Failure is False in some releases and True in others.
func failureIn(conditionType string, status corev1.ConditionStatus, message string) string {
	if conditionType == "Failure" || conditionType == "Accepted" && status == corev1.ConditionFalse {
		return cmp.Or(readMessage(message), conditionType)
	}
	return ""
}
