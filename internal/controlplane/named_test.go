package controlplane_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/test/machines"
)

type (
	vSphere = machines.VSphere
	domain  = machines.VSphereDomain
)

func unchanged[T any](*T) {}

func TestVSphereDomainDecidesWorkspaceNetworksAndTemplate(t *testing.T) {
	for field, c := range map[string]struct {
		machine func(*vSphere)
		domain  func(*domain)
	}{
		"network.devices[1].networkName": {machines.SecondNIC, machines.WithStorageNetwork},
		"template":                       {func(s *vSphere) { s.Template = "own" }, func(d *domain) { d.Topology.Template = "/dc/vm/own" }},
		"workspace.folder":               {func(s *vSphere) { s.Workspace.Folder = "/dc/vm/own" }, func(d *domain) { d.Topology.Folder = "/dc/vm/own" }},
		"workspace.resourcePool":         {func(s *vSphere) { s.Workspace.ResourcePool += "/own" }, func(d *domain) { d.Topology.ResourcePool += "/own" }},
		"workspace.vmGroup": {func(s *vSphere) { s.Workspace.VMGroup = "own" }, func(d *domain) {
			d.ZoneAffinity = &configv1.VSphereFailureDomainZoneAffinity{HostGroup: &configv1.VSphereFailureDomainHostGroup{VMGroup: "own"}}
		}},
	} {
		t.Run(field, func(t *testing.T) {
			g := NewWithT(t)
			differ := func(machine func(*vSphere), defined func(*domain)) []string {
				return fieldsThatDiffer(g, machines.VSphereSet(), machines.VSphereMasters(machine), controlplane.Options{Infrastructure: machines.VSphereInfrastructure(defined)})
			}
			g.Expect(differ(unchanged, unchanged)).To(BeEmpty())
			g.Expect(differ(c.machine, c.domain)).To(BeEmpty())
			g.Expect(differ(c.machine, unchanged)).To(HaveEach(field))
			g.Expect(differ(unchanged, c.domain)).To(HaveEach(field))
			drift := controlplane.Read(machines.VSphereSet(), machines.VSphereMasters(c.machine, machines.MoreMemory), machines.VSphereInfrastructure()).Drift
			g.Expect(drift.Obstacles).To(ConsistOf(ContainSubstring("overrides any template")))
		})
	}
}

func TestStaticAddressesComeFromTheTemplate(t *testing.T) {
	g := NewWithT(t)
	static := func(nameserver string) func(*vSphere) {
		return func(s *vSphere) {
			if len(s.Network.Devices) == 0 {
				s.Network.Devices = make([]machinev1beta1.NetworkDeviceSpec, 1)
			}
			s.Network.Devices[0].AddressesFromPools, s.Network.Devices[0].Nameservers = []machinev1beta1.AddressesFromPool{{Name: "default"}}, []string{nameserver}
		}
	}
	set, options := machines.VSphereSet(static("192.0.2.1")), controlplane.Options{Infrastructure: machines.VSphereInfrastructure()}
	g.Expect(fieldsThatDiffer(g, set, machines.VSphereMasters(static("192.0.2.1")), options)).To(BeEmpty())
	g.Expect(fieldsThatDiffer(g, set, machines.VSphereMasters(static("192.0.2.2")), options)).To(ConsistOf("network.devices[0].nameservers[0]"))
}

func TestEachIndexIsHeldAgainstTheDomainThatItIsGiven(t *testing.T) {
	g := NewWithT(t)
	outdated := func(defined func(*domain), domains ...int) (indexes string) {
		var masters []*machinev1beta1.Machine
		for i, in := range domains {
			masters = append(masters, machines.Master(i, machines.VSphereMasters()[in].Spec.ProviderSpec))
		}
		drift := controlplane.Read(machines.VSphereSet(), masters, machines.VSphereInfrastructure(defined)).Drift
		for _, m := range masters {
			if drift.Affects(m.Name) {
				indexes += m.Name[len(m.Name)-1:]
			}
		}
		return indexes
	}
	g.Expect(outdated(unchanged, 2, 0, 1)).To(BeEmpty())
	g.Expect(outdated(unchanged, 0, 0, 1)).To(Equal("1"))
	g.Expect(outdated(unchanged, 1, 1, 1)).To(Equal("12"))

	// The operator recognises no Machine as being in such a domain, and deals them out by name.
	defaultPool := func(d *domain) { d.Topology.ResourcePool = "" }
	g.Expect(outdated(defaultPool, 0, 1, 2)).To(BeEmpty())
	g.Expect(outdated(defaultPool, 1, 0, 2)).To(Equal("01"))
}

func TestNutanixDomainDecidesClusterAndSubnets(t *testing.T) {
	const (
		defined = `{"spec":{"platformSpec":{"nutanix":{"failureDomains":[{"name":"d","cluster":{"type":"UUID","uuid":"c"},"subnets":[{"type":"Name","name":"s"}]}]}}}}`
		machine = `"failureDomain":{"name":"d"},"cluster":{"type":"uuid","uuid":"c"},"subnets":[{"type":"name","name":"s"}]`
	)
	g, options := NewWithT(t), controlplane.Options{}
	g.Expect(json.Unmarshal([]byte(defined), &options.Infrastructure)).To(Succeed())
	set := machines.Set(raw(controlplane.KindNutanix, `"subnets":[]`), &machinev1.FailureDomains{Nutanix: []machinev1.NutanixFailureDomainReference{{Name: "d"}}})
	differ := func(old, edited string) []string {
		return fieldsThatDiffer(g, set, []*machinev1beta1.Machine{machines.Master(0, raw(controlplane.KindNutanix, strings.Replace(machine, old, edited, 1)))}, options)
	}
	g.Expect(differ("", "")).To(BeEmpty())
	g.Expect(differ(`"s"}`, `"s"},{"type":"uuid","uuid":"other"}`)).To(ConsistOf("subnets[1].type", "subnets[1].uuid"))
	g.Expect(differ(`"c"`, `"other"`)).To(ConsistOf("cluster.uuid"))
	g.Expect(differ(`"d"`, `"other"`)).To(ConsistOf("failureDomain.name"))
}

func TestWithoutTheirDefinitionsDomainsAreUnexamined(t *testing.T) {
	g := NewWithT(t)
	for why, infra := range map[string]*configv1.Infrastructure{"could not be read": nil, "does not define domain-a": {}} {
		digest := controlplane.Read(machines.VSphereSet(), machines.VSphereMasters(machines.MoreMemory), infra)
		g.Expect(digest.Unexamined).To(ContainSubstring(why))
		g.Expect(digest.Drift.Changes()).To(ConsistOf(HavePrefix("memoryMiB")))
		g.Expect(digest.Drift.Obstacles).To(ConsistOf(digest.Unexamined))
	}
	g.Expect(controlplane.Read(machines.AWSSet(), machines.AWSMasters(), nil).Unexamined).To(BeEmpty())
}

func TestAnonymisedClusterNameIsNoDifference(t *testing.T) {
	infra := machines.VSphereInfrastructure()
	infra.Status.InfrastructureName = "xxxxxxxxxx"
	NewWithT(t).Expect(controlplane.Read(machines.VSphereSet(), machines.VSphereMasters(), infra).Drift.Differences).To(BeEmpty())
}

func TestWhatTheWebhookRefuses(t *testing.T) {
	g := NewWithT(t)
	refusals := func(set *machinev1.ControlPlaneMachineSet) []string {
		found, err := controlplane.Refusals(set, machines.VSphereInfrastructure())
		g.Expect(err).NotTo(HaveOccurred())
		return found
	}
	etcd := func(size string) *machinev1.ControlPlaneMachineSet {
		return machines.Set(raw(controlplane.KindOpenStack, `"additionalBlockDevices":[{"name":"data","sizeGiB":1},{"name":"etcd","sizeGiB":`+size+`}]`), nil)
	}
	g.Expect(refusals(etcd("10"))).To(BeEmpty())
	g.Expect(refusals(machines.VSphereSet(func(s *vSphere) { s.Template, s.Workspace.Folder = "/dc/vm/own", "/dc/vm/own" }))).To(BeEmpty())
	for text, set := range map[string]*machinev1.ControlPlaneMachineSet{
		"internalLoadBalancer": machines.Set(raw(controlplane.KindAzure, `"vmSize":"D8"`), nil),
		"etcd":                 etcd("9"),
		"networkName":          machines.VSphereSet(machines.SecondNIC),
		"workspace.datastore":  machines.VSphereSet(func(s *vSphere) { s.Workspace.Datastore = "/dc/datastore/a" }),
		"full path":            machines.VSphereSet(func(s *vSphere) { s.Template = "vm/own" }),
		"domain gone":          machines.Set(raw(controlplane.KindNutanix, `"subnets":[]`), &machinev1.FailureDomains{Nutanix: []machinev1.NutanixFailureDomainReference{{Name: "gone"}}}),
	} {
		g.Expect(refusals(set)).To(ConsistOf(ContainSubstring(text)))
	}
}
