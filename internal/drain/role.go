package drain

import (
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// Role is what a pod is for, where that makes it dangerous to get it out of the way.
type Role uint8

// The roles.
const (
	// Ordinary is any other pod.
	Ordinary Role = iota
	// EtcdGuard stands for a member of this cluster's etcd, and EtcdMember is one of another, such as a hosted cluster's.
	EtcdGuard
	EtcdMember
	// Guard stands for a master's API server, scheduler or controller manager.
	Guard
	// Storage holds or serves a replica of stored data.
	Storage
	// VirtualMachine runs a KubeVirt machine.
	VirtualMachine
)

// A pod that only an error names has no labels, so each role is also known by namespace/name.
var (
	etcdGuardName  = regexp.MustCompile(`^(openshift-[\w-]+)?/etcd-(quorum-)?guard-`)
	etcdMemberName = regexp.MustCompile(`/etcd-\d+$`)
	guardName      = regexp.MustCompile(`^(openshift-kube-[\w-]+)?/(openshift-)?kube-[\w-]+-guard-`)
)

// RoleOf returns a pod's role.
func RoleOf(pod *cluster.Pod) Role {
	key, label := pod.Key(), pod.Labels
	switch {
	case mco.IsEtcdGuard(pod) || etcdGuardName.MatchString(key):
		return EtcdGuard
	case label["app"] == "etcd" || label["app.kubernetes.io/name"] == "etcd" || etcdMemberName.MatchString(key):
		return EtcdMember
	case label["app"] == "guard" && strings.HasPrefix(pod.Namespace, "openshift-") || guardName.MatchString(key):
		return Guard
	case storageOf(pod) != nil:
		return Storage
	case isLauncher(pod):
		return VirtualMachine
	}
	return Ordinary
}

const launcherLabel = "kubevirt.io"

// isLauncher reports whether the pod runs a virtual machine.
func isLauncher(pod *cluster.Pod) bool {
	return pod.Labels[launcherLabel] == "virt-launcher" || pod.Owner.Kind == "VirtualMachineInstance" || strings.HasPrefix(pod.Name, "virt-launcher-")
}

// isMachineDisk reports whether the pod attaches a disk to a running virtual machine.
func isMachineDisk(pod *cluster.Pod) bool {
	return pod.Labels["kubevirt.io"] == "hotplug-disk" || strings.HasPrefix(pod.Name, "hp-volume-")
}

// storageSystem is a product that keeps replicas of data in pods.
type storageSystem struct {
	name string
	// pods matches namespace/name, and the label is a second way to know one.
	pods       *regexp.Regexp
	label      string
	labelValue *regexp.Regexp
	// resource shows its health, and waitsFor is when it lets the next pod go.
	resource, waitsFor string
}

var storageSystems = []storageSystem{
	{
		"Ceph", regexp.MustCompile(`/rook-ceph-(osd-\d|(mon|mgr|mds|rgw|nfs)-)`), "app", regexp.MustCompile(`^rook-ceph-(osd|mon|mgr|mds|rgw|nfs)$`),
		"cephclusters.ceph.rook.io", "its other daemons are up and all placement groups are active+clean",
	},
	{
		"NooBaa", regexp.MustCompile(`/noobaa-db-`), "noobaa-db", regexp.MustCompile(`.`),
		"noobaas.noobaa.io", "its database has a healthy second instance to take over",
	},
	{
		"Longhorn", regexp.MustCompile(`longhorn[\w-]*/instance-manager-`), "longhorn.io/component", regexp.MustCompile(`^instance-manager$`),
		"volumes.longhorn.io", "no volume is attached to the node, and each has a healthy replica elsewhere",
	},
	{
		"Portworx", regexp.MustCompile(`/(portworx-kvdb|px-cluster)-`), "name", regexp.MustCompile(`^portworx$`),
		"storagenodes.core.libopenstorage.org", "its other storage nodes are online and in sync",
	},
	{
		"IBM Storage Scale", regexp.MustCompile(`^ibm-spectrum-scale/`), "app.kubernetes.io/instance", regexp.MustCompile(`^ibm-spectrum-scale$`),
		"daemons.scale.spectrum.ibm.com", "it keeps its quorum, and no application on the node uses it",
	},
	{
		"OpenEBS", regexp.MustCompile(`^openebs/cstor-`), "app", regexp.MustCompile(`^cstor-pool$`),
		"cstorvolumereplicas.cstor.openebs.io", "the other replicas of its volumes are healthy",
	},
}

var ceph = &storageSystems[0]

func storageOf(pod *cluster.Pod) *storageSystem {
	key := pod.Key()
	i := slices.IndexFunc(storageSystems, func(s storageSystem) bool {
		return s.labelValue.MatchString(pod.Labels[s.label]) || s.pods.MatchString(key)
	})
	if i < 0 {
		return nil
	}
	return &storageSystems[i]
}

// workload is the object that a person would scale: the pod's controller, or the Deployment behind it.
func workload(pod *cluster.Pod) cluster.Owner {
	name, hashed := strings.CutSuffix(pod.Owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if pod.Owner.Kind == "ReplicaSet" && hashed {
		return cluster.Owner{Kind: "Deployment", Name: name}
	}
	return pod.Owner
}

// isPlatform reports whether a namespace is one of OpenShift's own, whose objects its operators keep as they want them.
func isPlatform(namespace string) bool {
	return namespace == "openshift" || strings.HasPrefix(namespace, "openshift-") || strings.HasPrefix(namespace, "kube-")
}
