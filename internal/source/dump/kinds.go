package dump

import (
	"bytes"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/source/manifest"
)

// kind is a kind of object that a snapshot is made from.
type kind struct {
	group, name string
	// resource names its directory or its list in a must-gather, and insights does so in an Insights archive.
	resource, insights string
	// part is what a snapshot lacks without such objects. A pod's depends on its namespace.
	part cluster.Part
	read func(manifest.Object) (record, error)
}

const (
	kindNode     = "Node"
	kindPool     = "MachineConfigPool"
	kindConfig   = "MachineConfig"
	kindPod      = "Pod"
	kindBudget   = "PodDisruptionBudget"
	kindInstance = "VirtualMachineInstance"
)

var kinds = []kind{
	{corev1.GroupName, kindNode, "nodes", "node", "", reader(readNode)},
	{corev1.GroupName, kindPod, "pods", "pod", "", reader(readPod)},
	{policyv1.GroupName, kindBudget, "poddisruptionbudgets", "pdbs", cluster.PartBudgets, reader(readBudget)},
	{mco.InstanceResource.Group, kindInstance, mco.InstanceResource.Resource, "", "", reader(readInstance)},
	{certificatesv1.GroupName, "CertificateSigningRequest", "certificatesigningrequests", "", cluster.PartCertificateRequests, reader(readCertificateRequest)},
	{configv1.GroupName, "ClusterVersion", "clusterversions", "version", cluster.PartVersion, reader(readVersion)},
	{configv1.GroupName, "ClusterOperator", "clusteroperators", "clusteroperator", cluster.PartOperator, reader(readOperator)},
	{configv1.GroupName, "Infrastructure", "infrastructures", "infrastructure", cluster.PartTopology, reader(readInfrastructure)},
	{machinev1.GroupName, "Machine", "machines", "", cluster.PartMachineAPI, reader(readMachine)},
	{machinev1.GroupName, "ControlPlaneMachineSet", "controlplanemachinesets", "", cluster.PartMachineAPI, reader(readMachineSet)},
	{mcfgv1.GroupName, kindPool, "machineconfigpools", "", "", reader(readPool)},
	{mcfgv1.GroupName, kindConfig, "machineconfigs", "", cluster.PartConfigs, reader(readConfig)},
	{mcfgv1.GroupName, mco.KindKubeletConfig, "kubeletconfigs", "", cluster.PartGenerators, reader(readKubeletConfig)},
	{mcfgv1.GroupName, mco.KindRuntimeConfig, "containerruntimeconfigs", "", cluster.PartGenerators, reader(readRuntimeConfig)},
	{mcfgv1.GroupName, mco.KindControllerConfig, "controllerconfigs", "", cluster.PartGenerators, reader(readControllerConfig)},
	{mcfgv1.GroupName, "MachineConfigNode", "machineconfignodes", "", cluster.PartNodeReports, reader(readNodeReport)},
	{mcfgv1.GroupName, "MachineOSConfig", "machineosconfigs", "", cluster.PartImageBuilds, reader(readImageConfig)},
	{mcfgv1.GroupName, "MachineOSBuild", "machineosbuilds", "", cluster.PartImageBuilds, reader(readImageBuild)},
	{operatorv1.GroupName, "MachineConfiguration", "machineconfigurations", "", cluster.PartSettings, reader(readSettings)},
}

// findKind returns the zero kind if none matches.
func findKind(matches func(kind) bool) kind {
	if i := slices.IndexFunc(kinds, matches); i >= 0 {
		return kinds[i]
	}
	return kind{}
}

// guessKind is for an object that was taken out of an Insights archive.
func guessKind(object []byte) string {
	switch has := func(key string) bool { return bytes.Contains(object, []byte(`"`+key+`"`)) }; {
	case has("nodeInfo"), has(mco.CurrentConfigAnnotation):
		return kindNode
	case has("machineConfigSelector"):
		return kindPool
	case has("kernelType"), has("osImageURL"), has("fips"), has("ignition"):
		return kindConfig
	}
	return ""
}

// scope is the objects of one kind in one namespace, which a dump tends to have all of or none of.
// An empty kind stands for any, and so does an empty namespace.
type scope struct{ kind, namespace string }

// parts returns the parts of a snapshot that the scope's objects belong to.
func (s scope) parts() []cluster.Part {
	pods := []cluster.Part{cluster.PartDrainingPods, cluster.PartOperatorPods, cluster.PartEtcdGuards}
	switch {
	case s.kind == "":
		for _, k := range kinds {
			pods = append(pods, k.part)
		}
		return slices.DeleteFunc(pods, func(part cluster.Part) bool { return part == "" })
	case s.kind == kindPod && s.namespace == "":
		return pods
	case s.kind == kindPod && s.namespace == mco.Namespace:
		return []cluster.Part{cluster.PartOperatorPods}
	case s.kind == kindPod && s.namespace == mco.EtcdNamespace:
		return []cluster.Part{cluster.PartDrainingPods, cluster.PartEtcdGuards}
	case s.kind == kindPod:
		return []cluster.Part{cluster.PartDrainingPods}
	case s.kind == kindLog:
		return []cluster.Part{cluster.PartLogs}
	}
	if part := findKind(func(k kind) bool { return k.name == s.kind }).part; part != "" {
		return []cluster.Part{part}
	}
	return nil
}

// kindLog stands for the log of a daemon or of the controller.
const kindLog = "log"
