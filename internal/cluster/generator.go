package cluster

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// Generator is an object that the MCO turns into MachineConfigs. It renders no pool that one has yet to succeed for.
type Generator struct {
	Kind, Name string
	// Pools selects the pools that wait for it.
	Pools labels.Selector
	// Behind is true if its status is not about its present spec, or says that work is under way.
	Behind bool
	// Failure is text from outside. It is empty unless the last attempt failed.
	Failure string
	// Spec stands for what a KubeletConfig or ContainerRuntimeConfig sets, without its selector.
	Spec Hash
	// Paths are the files that it has the MCO write.
	Paths []string
	// Changed is no earlier than the last change of its spec, or zero.
	Changed time.Time
}
