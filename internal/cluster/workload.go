package cluster

import "k8s.io/apimachinery/pkg/labels"

// Pod is what matters of a pod that guards etcd or may hold up a drain.
type Pod struct {
	Namespace string
	Name      string
	Node      string
	Labels    labels.Set
	Ready     bool
	// Terminating is true once the pod has been deleted or evicted and has yet to go.
	Terminating bool
	// Evictable is false for the pods that a drain leaves alone: those of DaemonSets, static pods and finished ones.
	Evictable bool
}

// Budget is what matters of a PodDisruptionBudget.
type Budget struct {
	Namespace          string
	Name               string
	Selector           labels.Selector
	DisruptionsAllowed int32
}

// Eviction is the answer to a dry run of a pod's eviction.
type Eviction struct {
	Allowed bool
	// Refusal is text from outside.
	Refusal string
}
