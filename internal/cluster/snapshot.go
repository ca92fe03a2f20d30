// Package cluster holds Snapshot: a slim, plain view of pools, nodes, configs and masters.
// It has no file contents, so no secret can leave through it.
package cluster

import (
	"cmp"
	"maps"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"
)

// Snapshot is a cluster at one moment, whether read live or from a dump.
// What it points to is shared between snapshots and must not be changed.
type Snapshot struct {
	// Now is the time that ages are judged against: the clock's, or the dump's own.
	Now time.Time
	// Undated is true for a dump that does not tell when it was taken. Now is then only its last event, which may be long past.
	Undated bool
	// Live is true if the snapshot was read from an API server, so that an absent object does not exist.
	// In a dump, an absent object may merely not have been collected.
	Live bool

	Nodes   map[string]*Node
	Pools   map[string]*Pool
	Configs map[string]*Config

	// ID is the cluster's, from its ClusterVersion. It is empty if unknown.
	ID string
	// Version is the release that the cluster runs or is moving to. It is empty if unknown.
	Version string
	// Topology is the control plane's, from the Infrastructure object. It is empty if unknown.
	Topology configv1.TopologyMode

	// EtcdGuards are the pods whose readiness says that their node's etcd member is healthy.
	EtcdGuards []*Pod
	// DrainingPods are the pods of nodes that are being drained.
	DrainingPods []*Pod
	// Budgets are the disruption budgets that may cover DrainingPods.
	Budgets []*Budget
	// Peers are pods on other nodes that those budgets cover. Only those that are not Ready, or are being deleted, need be there.
	Peers []*Pod
	// Evictions has what the API server answered to a dry run of a pod's eviction, by namespace/name.
	Evictions map[string]Eviction

	// Operator is the MCO's ClusterOperator. It is nil if there is none, or if it was not read.
	Operator *Operator
	// Settings is nil if the cluster has no MachineConfiguration, or if it was not read.
	Settings *Settings
	// UnwellPods are the MCO's own pods that are not Ready.
	UnwellPods []*UnwellPod
	// Generators are the KubeletConfigs, ContainerRuntimeConfigs and ControllerConfigs.
	Generators []*Generator
	// NodeReports has the MachineConfigNodes that tell of a failure, by node.
	NodeReports map[string]*NodeReport
	// ImageConfigs and ImageBuilds are the MachineOSConfigs and MachineOSBuilds.
	ImageConfigs []*ImageConfig
	ImageBuilds  []*ImageBuild
	// CertificateRequests are the kubelets' requests that nobody has approved or denied.
	CertificateRequests []*CertificateRequest
	// DeletedMachines has the Machines that are being deleted, by node. Only those of cordoned nodes need be there.
	DeletedMachines map[string]*DeletedMachine
	// Logs has what the MCO's logs say about nodes in trouble.
	Logs Logs

	// ControlPlane is nil if the cluster has no ControlPlaneMachineSet, or if it was not read.
	ControlPlane *ControlPlane

	// AwaitingRender says since when the operator has seen each pool wait for the MCO to render changed configs.
	// No object records that. It is nil unless the snapshot is the operator's.
	AwaitingRender map[string]time.Time
	// BlockedRenders says the same of the pools whose render the operator has found blocked, and has a repair open for.
	BlockedRenders map[string]time.Time

	// Remembered has the rendered configs that nodes wanted or were marked with at the operator's last look. Some may have gone since.
	Remembered map[string]*Config

	// Unread holds the parts that a read left out, and why. It is nil if there are none.
	Unread map[Part]Gap
}

// NoteGap records that a part was left out, unless gap is empty.
func (s *Snapshot) NoteGap(part Part, gap Gap) {
	if gap != "" {
		Put(&s.Unread, part, gap)
	}
}

// Put stores a value in a map that stays nil until it has something, as a snapshot's optional ones do.
func Put[K comparable, V any](into *map[K]V, key K, value V) {
	if *into == nil {
		*into = map[K]V{}
	}
	(*into)[key] = value
}

// LastKnown returns a config even if it has been deleted, or nil.
func (s *Snapshot) LastKnown(name string) *Config { return cmp.Or(s.Configs[name], s.Remembered[name]) }

// SortedNodes returns the nodes by name.
func (s *Snapshot) SortedNodes() []*Node { return sortedValues(s.Nodes) }

// SortedPools returns the pools by name.
func (s *Snapshot) SortedPools() []*Pool { return sortedValues(s.Pools) }

// SortedConfigs returns the configs by name.
func (s *Snapshot) SortedConfigs() []*Config { return sortedValues(s.Configs) }

func sortedValues[T any](byName map[string]*T) []*T {
	values := make([]*T, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}
