package controlplane_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	machinev1 "github.com/openshift/api/machine/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/test/machines"
)

var installed = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func wrote(manager string, after time.Duration, fields string) metav1.ManagedFieldsEntry {
	entry := metav1.ManagedFieldsEntry{Manager: manager, Time: &metav1.Time{Time: installed.Add(after)}, FieldsV1: &metav1.FieldsV1{}}
	entry.FieldsV1.SetRawBytes([]byte(fields))
	return entry
}

func inTemplate(fields string) string {
	return `"f:spec":{"f:template":{"f:machines_v1beta1_machine_openshift_io":{` + fields + `}}}`
}

func asInstalled(set *machinev1.ControlPlaneMachineSet, generation int64, since ...metav1.ManagedFieldsEntry) *machinev1.ControlPlaneMachineSet {
	set.Generation, set.CreationTimestamp.Time = generation, installed
	set.ManagedFields = append([]metav1.ManagedFieldsEntry{wrote("cluster-bootstrap", 0, `{"f:spec":{"f:replicas":{}}}`)}, since...)
	return set
}

func TestTheOperatorsOwnUpdateIsNoEdit(t *testing.T) {
	const finalizer = `"f:metadata":{"f:finalizers":{"v:\"controlplanemachineset.machine.openshift.io\"":{}}}`
	g, masters := NewWithT(t), machines.AWSMasters(func(s *machines.AWS) { s.PublicIP = new(true) })
	origin := func(generation int64, fields string) cluster.Origin {
		return controlplane.Read(asInstalled(machines.AWSSet(), generation, wrote("manager", time.Minute, "{"+fields+"}")), masters, nil).Drift.Origin
	}
	withBlanks := finalizer + "," + inTemplate(`"f:spec":{"f:lifecycleHooks":{},"f:metadata":{}}`)
	g.Expect(origin(2, withBlanks)).To(Equal(cluster.OriginInstall))
	g.Expect(origin(3, withBlanks)).To(Equal(cluster.OriginUnknown), "somebody may have removed the field")
	g.Expect(origin(2, finalizer)).To(Equal(cluster.OriginUnknown), "somebody may have removed the field")
}

func TestAnEditOfAFailureDomainIsIntended(t *testing.T) {
	defines := func(list string) string {
		return `{"f:spec":{"f:platformSpec":{"f:vsphere":{"f:failureDomains":{` + list + `}}}}}`
	}
	of := func(domain string) string {
		return `"k:{\"name\":\"domain-` + domain + `\"}":{"f:topology":{"f:networks":{}}}`
	}
	all := defines(of("a") + "," + of("b") + "," + of("c"))
	type entries = []metav1.ManagedFieldsEntry
	for name, c := range map[string]struct {
		managers entries
		want     cluster.Origin
	}{
		"as installed":        {entries{wrote("cluster-bootstrap", time.Minute, all)}, cluster.OriginInstall},
		"older than the set":  {entries{wrote("kubectl", -time.Hour, all)}, cluster.OriginInstall},
		"another domain":      {entries{wrote("cluster-bootstrap", 0, all), wrote("kubectl", time.Hour, defines(of("d")))}, cluster.OriginInstall},
		"edited":              {entries{wrote("kubectl", time.Hour, all)}, cluster.OriginIntended},
		"one of them edited":  {entries{wrote("kubectl", time.Hour, defines(of("a")))}, cluster.OriginIntended},
		"edited as a whole":   {entries{wrote("kubectl", time.Hour, defines(""))}, cluster.OriginIntended},
		"stripped or removed": {nil, cluster.OriginUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			infra := machines.VSphereInfrastructure(machines.WithStorageNetwork)
			infra.Generation, infra.ManagedFields = 2, c.managers
			digest := controlplane.Read(asInstalled(machines.VSphereSet(), 5), machines.VSphereMasters(), infra)
			NewWithT(t).Expect(digest.Drift.Origin).To(Equal(c.want))
		})
	}
}

func TestOurSyncDoesNotHideALaterEditOfTheSetsDomains(t *testing.T) {
	g, masters := NewWithT(t), machines.AWSMasters()
	held, err := controlplane.Hold(asInstalled(machines.AWSSet(), 4, wrote("kubectl", time.Hour, "{"+inTemplate(`"f:failureDomains":{}`)+"}")), masters)
	g.Expect(err).NotTo(HaveOccurred())
	synced, err := controlplane.Lift(held)
	g.Expect(err).NotTo(HaveOccurred())
	(*synced.Spec.Template.OpenShiftMachineV1Beta1Machine.FailureDomains.AWS)[0].Placement.AvailabilityZone = "us-east-1f"
	g.Expect(controlplane.Read(synced, masters, &configv1.Infrastructure{}).Drift.Origin).To(Equal(cluster.OriginIntended))
}
