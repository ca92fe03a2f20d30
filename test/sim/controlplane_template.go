package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"k8s.io/utils/ptr"

	"mcremediation.io/operator/test/machines"
)

// setTemplate is what the control-plane operator wants its Machines to be.
type setTemplate interface {
	// wanted is the provider spec for an index, whose newest Machine is nil if it has none.
	wanted(index int, newest *machinev1beta1.Machine) machinev1beta1.ProviderSpec
	matches(wanted, actual machinev1beta1.ProviderSpec) bool
}

func templateOf(set *machinev1.ControlPlaneMachineSet, infra *configv1.Infrastructure) setTemplate {
	template := set.Spec.Template.OpenShiftMachineV1Beta1Machine
	domains := ptr.Deref(template.FailureDomains, machinev1.FailureDomains{})
	if domains.Platform != configv1.VSpherePlatformType {
		return awsTemplate{template.Spec.ProviderSpec, ptr.Deref(domains.AWS, nil)}
	}
	t := vSphereTemplate{spec: template.Spec.ProviderSpec}
	for _, defined := range infra.Spec.PlatformSpec.VSphere.FailureDomains {
		if slices.Contains(domains.VSphere, machinev1.VSphereFailureDomain{Name: defined.Name}) {
			t.domains = append(t.domains, defined)
		}
	}
	return t
}

func providerSpec[T any](spec machinev1beta1.ProviderSpec) (typed T) {
	_ = json.Unmarshal(spec.Value.Raw, &typed) // one that cannot be read differs from all others
	return typed
}

// domainOf leaves an index in the domain of its newest Machine, if the set has that one. It does not rebalance.
func domainOf[D, S any](domains []D, index int, newest *machinev1beta1.Machine, holds func(D, S) bool) D {
	for _, domain := range domains {
		if newest != nil && holds(domain, providerSpec[S](newest.Spec.ProviderSpec)) {
			return domain
		}
	}
	return domains[index%len(domains)]
}

type awsTemplate struct {
	spec    machinev1beta1.ProviderSpec
	domains []machinev1.AWSFailureDomain
}

func (t awsTemplate) wanted(index int, newest *machinev1beta1.Machine) machinev1beta1.ProviderSpec {
	spec := providerSpec[machines.AWS](t.spec)
	if len(t.domains) > 0 {
		domain := domainOf(t.domains, index, newest, func(d machinev1.AWSFailureDomain, m machines.AWS) bool {
			return d.Placement.AvailabilityZone == m.Placement.AvailabilityZone && ptr.Equal(d.Subnet.ID, m.Subnet.ID)
		})
		spec.Placement.AvailabilityZone, spec.Subnet = domain.Placement.AvailabilityZone, machinev1beta1.AWSResourceReference{ID: domain.Subnet.ID}
	}
	return machines.Raw(spec)
}

func (awsTemplate) matches(wanted, actual machinev1beta1.ProviderSpec) bool {
	return reflect.DeepEqual(providerSpec[machines.AWS](wanted), providerSpec[machines.AWS](actual))
}

type vSphereTemplate struct {
	spec    machinev1beta1.ProviderSpec
	domains []configv1.VSpherePlatformFailureDomainSpec
}

func (t vSphereTemplate) wanted(index int, newest *machinev1beta1.Machine) machinev1beta1.ProviderSpec {
	domain := domainOf(t.domains, index, newest, func(d configv1.VSpherePlatformFailureDomainSpec, m machines.VSphere) bool {
		return m.Workspace.Datastore == d.Topology.Datastore && m.Workspace.ResourcePool == d.Topology.ResourcePool
	})
	spec, topology := providerSpec[machines.VSphere](t.spec), domain.Topology
	spec.Template = cmp.Or(topology.Template, fmt.Sprintf("%s-rhcos-%s-%s", machines.Cluster, domain.Region, domain.Zone))
	spec.Workspace = &machinev1beta1.Workspace{
		Server: domain.Server, Datacenter: topology.Datacenter, Datastore: topology.Datastore, ResourcePool: topology.ResourcePool,
		Folder: cmp.Or(topology.Folder, path.Join("/", topology.Datacenter, "vm", machines.Cluster)),
	}
	spec.Network.Devices = nil
	for _, network := range topology.Networks {
		spec.Network.Devices = append(spec.Network.Devices, machinev1beta1.NetworkDeviceSpec{NetworkName: network})
	}
	return machines.Raw(spec)
}

func (vSphereTemplate) matches(wanted, actual machinev1beta1.ProviderSpec) bool {
	a, b := providerSpec[machines.VSphere](wanted), providerSpec[machines.VSphere](actual)
	a.Template, b.Template = path.Base(a.Template), path.Base(b.Template)
	return reflect.DeepEqual(a, b)
}
