package live

import (
	"cmp"
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/internal/mco"
)

// Page sizes that keep a page to a megabyte or two.
const (
	pageSize       = 100
	configPageSize = 10
)

// masterMachines leaves out the workers' Machines, of which there may be thousands.
const masterMachines = "machine.openshift.io/cluster-api-machine-role=master"

// sources are what both a Reader and a Watcher follow.
type sources struct {
	nodes      source[cluster.Node]
	pools      source[cluster.Pool]
	configs    source[cluster.Config]
	version    source[string]
	topology   source[configv1.TopologyMode]
	etcdGuards source[cluster.Pod]
	machines   source[machinev1beta1.Machine]
	machineSet source[machinev1.ControlPlaneMachineSet]
}

func newSources(c *clients) sources {
	all := metav1.ListOptions{Limit: pageSize}
	return sources{
		nodes:      newSource("nodes", c.core.Nodes(), all, afresh(mco.ReadNode)),
		pools:      newSource("machineconfigpools", c.mcfg.MachineConfigPools(), all, afresh(mco.ReadPool)),
		configs:    newSource("machineconfigs", c.mcfg.MachineConfigs(), metav1.ListOptions{Limit: configPageSize}, readConfig),
		version:    newSource("clusterversions", c.config.ClusterVersions(), named("version"), afresh(readVersion)),
		topology:   newSource("infrastructures", c.config.Infrastructures(), named("cluster"), afresh(readTopology)),
		etcdGuards: newSource("pods", c.core.Pods(mco.EtcdNamespace), all, afresh(readEtcdGuard)),
		machines: newSource("machines", c.machine.Machines(controlplane.Namespace),
			metav1.ListOptions{LabelSelector: masterMachines}, afresh(whole[machinev1beta1.Machine])),
		machineSet: newSource("controlplanemachinesets", c.machineSet.ControlPlaneMachineSets(controlplane.Namespace),
			named("cluster"), afresh(whole[machinev1.ControlPlaneMachineSet])),
	}
}

// named selects a singleton. Unlike a get, a list tells a missing object from a missing API.
func named(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()}
}

func readConfig(config *mcfgv1.MachineConfig, previous *cluster.Config) *cluster.Config {
	if previous != nil && previous.UID == config.UID && previous.ResourceVersion == config.ResourceVersion {
		return previous
	}
	return mco.ReadConfig(config)
}

func readVersion(version *configv1.ClusterVersion) *string { return new(mco.ReadVersion(version)) }

func readTopology(infrastructure *configv1.Infrastructure) *configv1.TopologyMode {
	return new(infrastructure.Status.ControlPlaneTopology)
}

func readEtcdGuard(pod *corev1.Pod) *cluster.Pod {
	if guard := mco.ReadPod(pod); mco.IsEtcdGuard(guard) {
		return guard
	}
	return nil
}

// whole keeps an object as it is: the few Machine API objects can only be projected together.
func whole[T any](obj *T) *T { return obj }

// part is what an optional source holds, or why it holds nothing.
type part[T any] struct {
	items map[string]*T
	gap   cluster.Gap
}

// only returns the value of a singleton, or the zero value if there is none.
func (p part[T]) only() (value T) {
	for _, item := range p.items {
		value = *item
	}
	return value
}

// sorted returns the values in the order of their keys.
func sorted[T any](items map[string]*T) []*T {
	var values []*T
	for _, key := range slices.Sorted(maps.Keys(items)) {
		values = append(values, items[key])
	}
	return values
}

// surroundings are the optional sources that say what kind of cluster this is and how its control plane is doing.
type surroundings struct {
	version      part[string]
	topology     part[configv1.TopologyMode]
	etcdGuards   part[cluster.Pod]
	controlPlane controlPlane
}

func (p surroundings) addTo(s *cluster.Snapshot) {
	s.Version = p.version.only()
	s.Topology = p.topology.only()
	s.EtcdGuards = sorted(p.etcdGuards.items)
	s.ControlPlane = p.controlPlane.value
	noteGap(s, cluster.PartVersion, p.version.gap)
	noteGap(s, cluster.PartTopology, p.topology.gap)
	noteGap(s, cluster.PartEtcdGuards, p.etcdGuards.gap)
	noteGap(s, cluster.PartMachineAPI, p.controlPlane.gap)
}

// controlPlane is the projection of the Machine API's two sources. It needs both.
type controlPlane struct {
	value *cluster.ControlPlane
	gap   cluster.Gap
}

func readControlPlane(set part[machinev1.ControlPlaneMachineSet], machines part[machinev1beta1.Machine]) controlPlane {
	if gap := cmp.Or(set.gap, machines.gap); gap != "" || len(set.items) == 0 {
		return controlPlane{gap: gap}
	}
	return controlPlane{value: controlplane.Read(new(set.only()), sorted(machines.items))}
}
