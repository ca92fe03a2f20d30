package controlplane

import (
	"maps"
	"path"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1alpha1 "github.com/openshift/api/machine/v1alpha1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"k8s.io/utils/ptr"
)

// domains are a set's failure domains, each as the fields that it gives to a Machine.
type domains struct {
	list []Fields
	// fields are those that the domains decide, so that the template's own values do not count.
	fields []string
	// partial is true if a domain may set more than we know of.
	partial bool
}

func newDomains(spec *machinev1.FailureDomains, template *Spec, infra *configv1.Infrastructure) domains {
	d := domains{partial: template.platform.namedDomains}
	listed := listDomains(ptr.Deref(spec, machinev1.FailureDomains{}), template, infra)
	for _, field := range template.platform.domainFields {
		if slices.ContainsFunc(listed, func(domain Fields) bool { return d.partial || len(domain.under(field)) > 0 }) {
			d.fields = append(d.fields, field)
		}
	}
	for _, domain := range listed {
		for _, field := range d.fields {
			if !d.partial && len(domain.under(field)) == 0 {
				maps.Copy(domain, template.Fields.under(field))
			}
		}
		if !slices.ContainsFunc(d.list, func(other Fields) bool { return maps.Equal(domain, other) }) {
			d.list = append(d.list, domain)
		}
	}
	return d
}

// wholeLists are replaced whole by a domain that sets them, so that a Machine can have no more in them.
var wholeLists = []string{"network.devices", "subnets"}

// find returns the position of the domain that a Machine is in, or -1.
func (d domains) find(machine Fields) int {
	place := d.placeOf(machine)
	return slices.IndexFunc(d.list, func(domain Fields) bool {
		return !slices.ContainsFunc(domain.differing(place), func(field string) bool {
			_, set := domain[field]
			return set || !d.partial || slices.ContainsFunc(wholeLists, func(list string) bool {
				return isUnder(field, list) && len(domain.under(list)) > 0
			})
		})
	})
}

// capacity is how many of so many masters the operator leaves in one domain.
func (d domains) capacity(masters int) int { return (masters + len(d.list) - 1) / len(d.list) }

func (d domains) placeOf(machine Fields) Fields {
	place := Fields{}
	for _, field := range d.fields {
		maps.Copy(place, machine.under(field))
	}
	return place
}

// describe says where a Machine is.
func (d domains) describe(machine Fields) string {
	place := d.placeOf(machine)
	var parts []string
	for _, field := range slices.Sorted(maps.Keys(place)) {
		parts = append(parts, field+"="+place.Show(field))
	}
	if len(parts) == 0 {
		return Absent
	}
	return strings.Join(parts, " ")
}

func listDomains(spec machinev1.FailureDomains, template *Spec, infra *configv1.Infrastructure) []Fields {
	defined := ptr.Deref(infra, configv1.Infrastructure{})
	var list []Fields
	for _, domain := range ptr.Deref(spec.AWS, nil) {
		list = append(list, awsDomain(domain))
	}
	for _, domain := range ptr.Deref(spec.Azure, nil) {
		list = append(list, fieldsOf(machinev1beta1.AzureMachineProviderSpec{Zone: domain.Zone, Subnet: domain.Subnet}))
	}
	for _, domain := range ptr.Deref(spec.GCP, nil) {
		list = append(list, fieldsOf(machinev1beta1.GCPMachineProviderSpec{Zone: domain.Zone}))
	}
	for _, domain := range spec.OpenStack {
		list = append(list, openStackDomain(domain, template))
	}
	for _, domain := range spec.VSphere {
		list = append(list, vSphereDomain(domain.Name, &defined, template))
	}
	for _, domain := range spec.Nutanix {
		list = append(list, nutanixDomain(domain, defined.Spec.PlatformSpec.Nutanix))
	}
	return list
}

func awsDomain(domain machinev1.AWSFailureDomain) Fields {
	var spec machinev1beta1.AWSMachineProviderConfig
	spec.Placement.AvailabilityZone = domain.Placement.AvailabilityZone
	switch subnet := ptr.Deref(domain.Subnet, machinev1.AWSResourceReference{}); subnet.Type {
	case machinev1.AWSIDReferenceType:
		spec.Subnet.ID = subnet.ID
	case machinev1.AWSARNReferenceType:
		spec.Subnet.ARN = subnet.ARN
	case machinev1.AWSFiltersReferenceType:
		for _, filter := range ptr.Deref(subnet.Filters, nil) {
			spec.Subnet.Filters = append(spec.Subnet.Filters, machinev1beta1.Filter(filter))
		}
	}
	return fieldsOf(spec)
}

func openStackDomain(domain machinev1.OpenStackFailureDomain, template *Spec) Fields {
	spec := machinev1alpha1.OpenstackProviderSpec{AvailabilityZone: domain.AvailabilityZone}
	if volume := domain.RootVolume; volume != nil && template.tree["rootVolume"] != nil {
		spec.RootVolume = &machinev1alpha1.RootVolume{Zone: volume.AvailabilityZone, VolumeType: volume.VolumeType}
	}
	fields := fieldsOf(spec)
	delete(fields, "rootVolume") // an empty one sets nothing
	return fields
}

func vSphereDomain(name string, infra *configv1.Infrastructure, template *Spec) Fields {
	for _, domain := range ptr.Deref(infra.Spec.PlatformSpec.VSphere, configv1.VSpherePlatformSpec{}).FailureDomains {
		if domain.Name != name {
			continue
		}
		spec := machinev1beta1.VSphereMachineProviderSpec{
			Template: domain.Topology.Template, Workspace: vSphereWorkspace(domain, infra.Status.InfrastructureName),
		}
		for _, network := range domain.Topology.Networks {
			spec.Network.Devices = append(spec.Network.Devices, machinev1beta1.NetworkDeviceSpec{NetworkName: network})
		}
		reduceVSphere(&spec)
		fields := Fields{}
		// With static addresses the template's devices stay, and the domain only names their networks.
		if len(template.Fields.under("network.devices[0].addressesFromPools")) > 0 {
			fields = template.Fields.under("network.devices")
		}
		maps.Copy(fields, fieldsOf(spec))
		return fields
	}
	return Fields{}
}

func vSphereWorkspace(domain configv1.VSpherePlatformFailureDomainSpec, clusterName string) *machinev1beta1.Workspace {
	topology := domain.Topology
	workspace := &machinev1beta1.Workspace{
		Server: domain.Server, Datacenter: topology.Datacenter, Datastore: topology.Datastore, Folder: topology.Folder, ResourcePool: topology.ResourcePool,
	}
	if workspace.Folder == "" && clusterName != "" {
		workspace.Folder = path.Join("/", topology.Datacenter, "vm", clusterName)
	}
	if workspace.ResourcePool == "" && topology.ComputeCluster != "" {
		workspace.ResourcePool = path.Join("/", topology.ComputeCluster, "Resources")
	}
	if affinity := domain.ZoneAffinity; affinity != nil && affinity.HostGroup != nil {
		workspace.VMGroup = affinity.HostGroup.VMGroup
	}
	return workspace
}

func nutanixDomain(reference machinev1.NutanixFailureDomainReference, defined *configv1.NutanixPlatformSpec) Fields {
	spec := machinev1.NutanixMachineProviderConfig{FailureDomain: &reference}
	for _, domain := range ptr.Deref(defined, configv1.NutanixPlatformSpec{}).FailureDomains {
		if domain.Name != reference.Name {
			continue
		}
		spec.Cluster = nutanixIdentifier(domain.Cluster)
		for _, subnet := range domain.Subnets {
			spec.Subnets = append(spec.Subnets, nutanixIdentifier(subnet))
		}
	}
	return fieldsOf(spec)
}

// nutanixIdentifier keeps the part of an identifier that its type says is in use.
func nutanixIdentifier(id configv1.NutanixResourceIdentifier) machinev1.NutanixResourceIdentifier {
	if id.Type == configv1.NutanixIdentifierName {
		return machinev1.NutanixResourceIdentifier{Type: machinev1.NutanixIdentifierName, Name: id.Name}
	}
	return machinev1.NutanixResourceIdentifier{Type: machinev1.NutanixIdentifierUUID, UUID: id.UUID}
}
