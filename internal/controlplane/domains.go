package controlplane

import (
	"maps"
	"slices"
	"strings"

	machinev1 "github.com/openshift/api/machine/v1"
	machinev1alpha1 "github.com/openshift/api/machine/v1alpha1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"k8s.io/utils/ptr"
)

// domains are the failure domains that a set spells out, each as the fields that it gives to a Machine.
type domains struct {
	list []Fields
	// fields are those that the domains decide, so that the template's own values do not count.
	fields []string
}

func newDomains(spec machinev1.FailureDomains, template *Spec) domains {
	var d domains
	listed := listDomains(spec, template)
	for _, field := range template.platform.domainFields {
		if slices.ContainsFunc(listed, func(domain Fields) bool { return len(domain.under(field)) > 0 }) {
			d.fields = append(d.fields, field)
		}
	}
	for _, domain := range listed {
		for _, field := range d.fields {
			if len(domain.under(field)) == 0 {
				maps.Copy(domain, template.Fields.under(field))
			}
		}
		if !slices.ContainsFunc(d.list, func(other Fields) bool { return maps.Equal(domain, other) }) {
			d.list = append(d.list, domain)
		}
	}
	return d
}

// find returns the position of the domain that a Machine is in, or -1.
func (d domains) find(machine Fields) int {
	place := d.placeOf(machine)
	return slices.IndexFunc(d.list, func(domain Fields) bool { return maps.Equal(domain, place) })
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

func listDomains(spec machinev1.FailureDomains, template *Spec) []Fields {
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
