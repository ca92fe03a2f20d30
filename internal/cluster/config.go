package cluster

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Config is a digest of a MachineConfig: paths, units, hashes and flags, and no file contents.
type Config struct {
	Name            string
	UID             types.UID
	ResourceVersion string
	Labels          labels.Set
	Created         time.Time

	// Rendered is true for a config that the MCO merged from others, and Release is the release that did so, if known.
	Rendered bool
	Release  string
	// Owner describes the controller or GitOps tool that manages the config. It is empty if a person does.
	Owner string
	// CreatedForPool is the pool that we created the config for, if we did.
	CreatedForPool string
	// QuarantinedLabels are the labels that we took off the config, if we did.
	QuarantinedLabels labels.Set

	FIPS       bool
	KernelType string
	OSImageURL string
}
