package cli_test

import (
	"encoding/json"
	"testing"

	machinev1beta1 "github.com/openshift/api/machine/v1beta1"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/test/machines"
)

const infrastructureFile = "manifests/cluster-infrastructure-02-config.yml"

func TestInstallDirIsHeldAgainstItsFailureDomains(t *testing.T) {
	vSphereDir := func(edits ...func(*machines.VSphere)) string {
		dir := t.TempDir()
		write(t, dir, setFile, toYAML(t, machines.VSphereSet()))
		for _, m := range machines.VSphereMasters(edits...) {
			write(t, dir, "openshift/"+m.Name+".yaml", toYAML(t, m))
		}
		return dir
	}
	dir := vSphereDir()
	expectUntouched(t, dir, 2, "Infrastructure object could not be read")
	write(t, dir, infrastructureFile, toYAML(t, machines.VSphereInfrastructure()))
	expectUntouched(t, dir, 0)

	for text, edit := range map[string]func(*machines.VSphere){
		"network.devices[1].networkName: (absent) in the failure domain, storage in": machines.SecondNIC,
		"workspace.vmGroup: (absent) in the failure domain, own in":                  func(s *machines.VSphere) { s.Workspace.VMGroup = "own" },
		"template: demo-x7k2p-rhcos-east-a in the failure domain, own in":            func(s *machines.VSphere) { s.Template = "own" },
	} {
		dir = vSphereDir(edit)
		write(t, dir, infrastructureFile, toYAML(t, machines.VSphereInfrastructure()))
		expectUntouched(t, dir, 1, text)
	}
}

func TestAzureTemplateNeedsItsLoadBalancer(t *testing.T) {
	const with, without = `,"internalLoadBalancer":"lb"`, ""
	azureDir := func(template, machine string) string {
		spec := func(members string) machinev1beta1.ProviderSpec {
			return machines.Raw(json.RawMessage(`{"kind":"` + controlplane.KindAzure + `"` + members + "}"))
		}
		dir := t.TempDir()
		write(t, dir, setFile, toYAML(t, machines.Set(spec(template), nil)))
		write(t, dir, "openshift/master.yaml", toYAML(t, machines.Master(0, spec(machine))))
		return dir
	}
	expectUntouched(t, azureDir(without, without), 1, "internalLoadBalancer")
	expectUntouched(t, azureDir(with, without), 1, "would refuse to follow the Machines")
	run(t, "check", "--install-dir", azureDir(without, with), "--fix").expect(t, 0, "wrote: "+setFile)
}

func TestMustGatherIsHeldAgainstItsFailureDomains(t *testing.T) {
	const namespaced = "namespaces/" + machines.Namespace + "/machine.openshift.io/"
	dir := t.TempDir()
	write(t, dir, "cluster-scoped-resources/core/nodes/master-0.yaml", "apiVersion: v1\nkind: Node\nmetadata: {name: master-0}\n")
	write(t, dir, namespaced+"controlplanemachinesets/cluster.yaml", toYAML(t, machines.VSphereSet()))
	for _, m := range machines.VSphereMasters(machines.SecondNIC) {
		write(t, dir, namespaced+"machines/"+m.Name+".yaml", toYAML(t, m))
	}
	run(t, "diagnose", "--from", dir).expect(t, 2, "Could not be judged", "Infrastructure object could not be read")
	write(t, dir, "cluster-scoped-resources/config.openshift.io/infrastructures/cluster.yaml", toYAML(t, machines.VSphereInfrastructure()))
	run(t, "diagnose", "--from", dir).expect(t, 1, "ControlPlaneDrift", "network.devices[1].networkName")
}
