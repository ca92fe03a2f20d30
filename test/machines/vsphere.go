package machines

import (
	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// VSphere is a vSphere provider spec.
type VSphere = machinev1beta1.VSphereMachineProviderSpec

// VSphereDomain is the definition of a vSphere failure domain.
type VSphereDomain = configv1.VSpherePlatformFailureDomainSpec

// StorageNetwork is the network of a SecondNIC.
const StorageNetwork = "storage"

// SecondNIC gives a master a network that its failure domain lacks.
func SecondNIC(spec *VSphere) {
	spec.Network.Devices = append(spec.Network.Devices, machinev1beta1.NetworkDeviceSpec{NetworkName: StorageNetwork})
}

// WithStorageNetwork is the failure domain that a SecondNIC matches.
func WithStorageNetwork(domain *VSphereDomain) {
	domain.Topology.Networks = append(domain.Topology.Networks, StorageNetwork)
}

// MoreMemory is an edit that the template can follow.
func MoreMemory(spec *VSphere) { spec.MemoryMiB *= 2 }

func vSphereSpec() *VSphere {
	return &VSphere{
		TypeMeta: metav1.TypeMeta{APIVersion: machinev1beta1.GroupVersion.String(), Kind: "VSphereMachineProviderSpec"},
		NumCPUs:  4, NumCoresPerSocket: 4, MemoryMiB: 16384, DiskGiB: 120, Workspace: &machinev1beta1.Workspace{},
		UserDataSecret:    &corev1.LocalObjectReference{Name: "master-user-data"},
		CredentialsSecret: &corev1.LocalObjectReference{Name: "vsphere-cloud-credentials"},
	}
}

func vSphereDomain(index int) VSphereDomain {
	zone := string(rune('a' + index))
	return VSphereDomain{
		Name: "domain-" + zone, Region: "east", Zone: zone, Server: "vcenter.example",
		Topology: configv1.VSpherePlatformTopology{
			Datacenter: "dc", ComputeCluster: "/dc/host/" + zone, ResourcePool: "/dc/host/" + zone + "/Resources",
			Datastore: "/dc/datastore/" + zone, Networks: []string{"vm"},
		},
	}
}

// VSphereInfrastructure returns the object that defines three failure domains, each with the edits.
func VSphereInfrastructure(edits ...func(*VSphereDomain)) *configv1.Infrastructure {
	platform := &configv1.VSpherePlatformSpec{VCenters: []configv1.VSpherePlatformVCenterSpec{{Server: "vcenter.example", Datacenters: []string{"dc"}}}}
	for i := range Replicas {
		domain := vSphereDomain(i)
		for _, edit := range edits {
			edit(&domain)
		}
		platform.FailureDomains = append(platform.FailureDomains, domain)
	}
	return &configv1.Infrastructure{
		TypeMeta:   metav1.TypeMeta{APIVersion: configv1.GroupVersion.String(), Kind: "Infrastructure"},
		ObjectMeta: metav1.ObjectMeta{Name: "cluster"},
		Spec:       configv1.InfrastructureSpec{PlatformSpec: configv1.PlatformSpec{Type: configv1.VSpherePlatformType, VSphere: platform}},
		Status:     configv1.InfrastructureStatus{InfrastructureName: Cluster},
	}
}

// VSphereMasters returns a master in each domain of VSphereInfrastructure, each with the edits.
func VSphereMasters(edits ...func(*VSphere)) []*machinev1beta1.Machine {
	masters := make([]*machinev1beta1.Machine, Replicas)
	for i := range masters {
		spec, domain := vSphereSpec(), vSphereDomain(i)
		spec.Template = Cluster + "-rhcos-east-" + domain.Zone
		spec.Network.Devices = []machinev1beta1.NetworkDeviceSpec{{NetworkName: "vm"}}
		spec.Workspace = &machinev1beta1.Workspace{
			Server: domain.Server, Datacenter: "dc", Datastore: domain.Topology.Datastore, ResourcePool: domain.Topology.ResourcePool, Folder: "/dc/vm/" + Cluster,
		}
		for _, edit := range edits {
			edit(spec)
		}
		masters[i] = Master(i, Raw(spec))
	}
	return masters
}

// VSphereSet returns the set for VSphereMasters, with the edits in its template.
func VSphereSet(edits ...func(*VSphere)) *machinev1.ControlPlaneMachineSet {
	spec, domains := vSphereSpec(), &machinev1.FailureDomains{Platform: configv1.VSpherePlatformType}
	for _, edit := range edits {
		edit(spec)
	}
	for i := range Replicas {
		domains.VSphere = append(domains.VSphere, machinev1.VSphereFailureDomain{Name: vSphereDomain(i).Name})
	}
	return Set(Raw(spec), domains)
}
