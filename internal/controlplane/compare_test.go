package controlplane_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/test/machines"
)

func fieldsThatDiffer(g Gomega, set *machinev1.ControlPlaneMachineSet, masters []*machinev1beta1.Machine, options controlplane.Options) (fields []string) {
	c, err := controlplane.Compare(set, masters, options)
	g.Expect(err).NotTo(HaveOccurred())
	for _, difference := range c.Differences() {
		fields = append(fields, difference.Field)
	}
	return fields
}

func raw(kind, members string) machinev1beta1.ProviderSpec {
	return machines.Raw(json.RawMessage(`{"kind":"` + kind + `",` + members + `}`))
}

func TestOneDriftOnEachPlatform(t *testing.T) {
	for _, c := range []struct {
		kind, template, machine, field string
		domains                        string
	}{
		{controlplane.KindAzure, `"vmSize":"D8"`, `"vmSize":"D16","zone":"N"`, "vmSize", `{"platform":"Azure","azure":[{"zone":"0"},{"zone":"1"},{"zone":"2"}]}`},
		{controlplane.KindGCP, `"disks":[{"boot":true,"sizeGb":128}]`, `"disks":[{"boot":true,"sizeGb":256}],"zone":"zN"`, "disks[boot].sizeGb",
			`{"platform":"GCP","gcp":[{"zone":"z0"},{"zone":"z1"},{"zone":"z2"}]}`},
		{controlplane.KindOpenStack, `"flavor":"small"`, `"flavor":"large","availabilityZone":"azN"`, "flavor",
			`{"platform":"OpenStack","openstack":[{"availabilityZone":"az0"},{"availabilityZone":"az1"},{"availabilityZone":"az2"}]}`},
		{controlplane.KindVSphere, `"numCPUs":4,"template":"rhcos","network":{"devices":[{"networkName":"a"}]}`,
			`"numCPUs":8,"template":"/dc/vm/rhcos","network":{"devices":[{"networkName":"a","ipAddrs":["192.0.2.N/24"]}]}`, "numCPUs", "null"},
		{controlplane.KindNutanix, `"memorySize":"16Gi","systemDiskSize":"120Gi"`, `"memorySize":"32Gi","systemDiskSize":"122880Mi","failureDomain":{"name":"dN"}`, "memorySize",
			`{"platform":"Nutanix","nutanix":[{"name":"d0"},{"name":"d1"},{"name":"d2"}]}`},
	} {
		t.Run(c.kind, func(t *testing.T) {
			g := NewWithT(t)
			var domains *machinev1.FailureDomains
			g.Expect(json.Unmarshal([]byte(c.domains), &domains)).To(Succeed())
			set := machines.Set(raw(c.kind, c.template), domains)
			var masters []*machinev1beta1.Machine
			for i := range machines.Replicas {
				masters = append(masters, machines.Master(i, raw(c.kind, strings.NewReplacer(`N"`, fmt.Sprint(i, `"`), "N/", fmt.Sprint(i, "/")).Replace(c.machine))))
			}
			options := controlplane.Options{Infrastructure: &configv1.Infrastructure{}}
			g.Expect(fieldsThatDiffer(g, set, masters, options)).To(ConsistOf(c.field))
			synced, err := controlplane.Follow(set, masters, options)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(fieldsThatDiffer(g, synced, masters, options)).To(BeEmpty())
			g.Expect(string(synced.Spec.Template.OpenShiftMachineV1Beta1Machine.Spec.ProviderSpec.Value.Raw)).NotTo(MatchRegexp(`(?i)zone|ipAddrs|failureDomain`))
		})
	}
}

func TestAbsentAndZero(t *testing.T) {
	g := NewWithT(t)
	differ := func(template, machine string) []string {
		return fieldsThatDiffer(g, machines.Set(raw(controlplane.KindAWS, template), nil),
			[]*machinev1beta1.Machine{machines.Master(0, raw(controlplane.KindAWS, machine))}, controlplane.Options{})
	}
	const base = `"instanceType":"a"`
	g.Expect(differ(base, base+`,"publicIp":false`)).To(ConsistOf("publicIp"))
	g.Expect(differ(base, base+`,"tags":[]`)).To(ConsistOf("tags"))
	g.Expect(differ(base, base+`,"deviceIndex":0,"metadataServiceOptions":{},"metadata":{"creationTimestamp":null},"unknown":1`)).To(BeEmpty())
	g.Expect(differ(base, `"INSTANCETYPE":"a"`)).To(BeEmpty())
}

func TestProviderSpecAsAnObjectOrNil(t *testing.T) {
	g, masters := NewWithT(t), machines.AWSMasters()
	var typed machines.AWS
	g.Expect(json.Unmarshal(masters[0].Spec.ProviderSpec.Value.Raw, &typed)).To(Succeed())
	masters[0].Spec.ProviderSpec.Value = &runtime.RawExtension{Object: &typed}
	g.Expect(fieldsThatDiffer(g, machines.AWSSet(), masters, controlplane.Options{})).To(BeEmpty())
	masters[0].Spec.ProviderSpec.Value = nil
	g.Expect(controlplane.Read(machines.AWSSet(), masters, nil).Unreadable).To(ContainSubstring("no provider spec"))
}

func TestImageIsLeftWhereTheOperatorIgnoresIt(t *testing.T) {
	g := NewWithT(t)
	masters := machines.AWSMasters(machines.Resize, func(s *machines.AWS) { s.AMI.ID = new("ami-old") })
	synced, err := controlplane.Follow(machines.AWSSet(), masters, controlplane.Options{IgnoreImage: true})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(fieldsThatDiffer(g, synced, masters, controlplane.Options{})).To(ConsistOf("ami.id"))
}

// randomEdit changes or removes a few fields, none of which the Machine API would fill in again.
func randomEdit(random *rand.Rand) func(*machines.AWS) {
	n := random.Int64N(3)
	edits := []func(*machines.AWS){
		func(s *machines.AWS) { s.InstanceType = fmt.Sprint("m", n) },
		func(s *machines.AWS) { s.PublicIP = []*bool{nil, new(true), new(false)}[n] },
		func(s *machines.AWS) { s.BlockDevices[0].EBS.Iops = []*int64{nil, new(int64(0)), new(int64(3000))}[n] },
		func(s *machines.AWS) { s.BlockDevices[0].EBS.KMSKey = machinev1beta1.AWSResourceReference{} },
		func(s *machines.AWS) { s.IAMInstanceProfile = nil },
		func(s *machines.AWS) {
			s.Tags = []machinev1beta1.TagSpecification{{Name: "a"}, {Name: "b", Value: "c"}}[:n]
		},
		func(s *machines.AWS) { s.SpotMarketOptions = &machinev1beta1.SpotMarketOptions{} },
		func(s *machines.AWS) { s.KeyName = new("") },
		func(s *machines.AWS) {
			s.BlockDevices = append([]machinev1beta1.BlockDeviceMappingSpec{{DeviceName: new(fmt.Sprint("/dev/sd", n))}}, s.BlockDevices...)
		},
	}
	chosen := random.Uint64()
	return func(s *machines.AWS) {
		for i, edit := range edits {
			if chosen>>i&1 == 1 {
				edit(s)
			}
		}
	}
}

// The oracle is the typed provider spec, compared whole as the set's operator does.
func TestSyncMakesAnyTemplateMatchAndUndoRestoresIt(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	typed := func(set *machinev1.ControlPlaneMachineSet) (spec machines.AWS) {
		g.Expect(json.Unmarshal(set.Spec.Template.OpenShiftMachineV1Beta1Machine.Spec.ProviderSpec.Value.Raw, &spec)).To(Succeed())
		return spec
	}
	for range 200 {
		ofMachines := randomEdit(random)
		set, masters := machines.AWSSet(randomEdit(random)), machines.AWSMasters(ofMachines)
		set.Spec.Strategy.Type = machinev1.RollingUpdate
		held, err := controlplane.Hold(set, masters)
		g.Expect(controlplane.IsHeld(held), err).To(BeTrue())
		following, err := controlplane.Follow(held, masters, controlplane.Options{})
		g.Expect(controlplane.IsHeld(following), err).To(BeTrue())
		synced, err := controlplane.Lift(following)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(typed(synced)).To(Equal(typed(machines.AWSSet(ofMachines))))
		g.Expect(synced.Spec.Strategy.Type).To(Equal(machinev1.RollingUpdate))
		for _, changed := range []*machinev1.ControlPlaneMachineSet{following, synced} {
			undone, err := controlplane.Undo(changed)
			g.Expect(typed(undone), err).To(Equal(typed(set)))
		}
	}
}
