package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	machinev1 "github.com/openshift/api/machine/v1"
	machinev1beta1 "github.com/openshift/api/machine/v1beta1"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/controlplane"
	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/sim"
)

const (
	setFile    = "openshift/99_openshift-machine-api_master-control-plane-machine-set.yaml"
	awsMachine = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachine
metadata:
  name: %s
spec:
  ami:
    id: ami-0123456789abcdef0
  iamInstanceProfile: demo-x7k2p-master-profile
  instanceMetadataOptions:
    httpEndpoint: enabled
    httpTokens: optional
  instanceType: m6i.xlarge # as generated
  publicIP: false
  rootVolume:
    encrypted: true
    size: 120
    type: gp3
  uncompressedUserData: true
`
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o640)).To(Succeed())
}

func toYAML[T any](t *testing.T, object T) string {
	data, err := yaml.Marshal(object)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func launched(index int) string {
	return fmt.Sprintf("cluster-api/machines/10_inframachine_%s-master-%d.yaml", machines.Cluster, index)
}

func installDir(t *testing.T, set *machinev1.ControlPlaneMachineSet, masters []*machinev1beta1.Machine) string {
	dir := t.TempDir()
	write(t, dir, setFile, "# Reviewed.\n"+toYAML(t, set))
	write(t, dir, "openshift/99_kubeadmin-password-secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: hunter2}\n")
	write(t, dir, "cluster-api/machines/10_inframachine_bootstrap.yaml", fmt.Sprintf(awsMachine, machines.Cluster+"-bootstrap"))
	for i, machine := range masters {
		write(t, dir, fmt.Sprintf("openshift/99_openshift-cluster-api_master-machines-%d.yaml", i), toYAML(t, machine))
		write(t, dir, launched(i), fmt.Sprintf(awsMachine, machine.Name))
	}
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	NewWithT(t).Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	})).To(Succeed())
	return files
}

// expectUntouched runs --fix on a directory that it must not change.
func expectUntouched(t *testing.T, dir string, code int, texts ...string) {
	t.Helper()
	before := contents(t, dir)
	result := run(t, "check", "--install-dir", dir, "--fix").expect(t, code, texts...)
	NewWithT(t).Expect(contents(t, dir)).To(Equal(before))
	NewWithT(t).Expect(result.stdout + result.stderr).NotTo(ContainSubstring("hunter2"))
}

func TestFixChangesOnlyTheLinesThatDiffer(t *testing.T) {
	g, dir := NewWithT(t), installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
	write(t, dir, launched(1), strings.ReplaceAll(contents(t, dir)[launched(1)], "\n", "\r\n"))
	want := contents(t, dir)
	run(t, "check", "--install-dir", dir).expect(t, 1, "ControlPlaneDrift",
		"instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines", "instanceType: m6i.xlarge in the AWSMachine")
	g.Expect(contents(t, dir)).To(Equal(want))

	run(t, "check", "--install-dir", dir, "--fix").expect(t, 0, "wrote: "+setFile)
	for _, name := range []string{setFile, launched(0), launched(1), launched(2)} {
		want[name+".bak"], want[name] = want[name], strings.Replace(want[name], machines.Size, machines.Larger, 1)
	}
	g.Expect(contents(t, dir)).To(Equal(want))
	g.Expect(os.Stat(filepath.Join(dir, setFile))).To(HaveField("Mode()", fs.FileMode(0o640)))
	expectUntouched(t, dir, 0)
}

func TestEachAWSFieldIsFixed(t *testing.T) {
	type aws = machines.AWS
	root := func(spec *aws) *machinev1beta1.EBSBlockDeviceSpec {
		return spec.BlockDevices[len(spec.BlockDevices)-1].EBS
	}
	cases := []struct {
		field, launched string
		edit            func(*aws)
	}{
		{"instanceType", "instanceType: m6i.4xlarge", machines.Resize},
		{"ami.id", "id: ami-other", func(s *aws) { s.AMI.ID = new("ami-other") }},
		{"blockDevices[/dev/sdb]", "size: 120", func(s *aws) {
			data := machinev1beta1.BlockDeviceMappingSpec{DeviceName: new("/dev/sdb"), EBS: &machinev1beta1.EBSBlockDeviceSpec{VolumeSize: new(int64(9))}}
			s.BlockDevices = append([]machinev1beta1.BlockDeviceMappingSpec{data}, s.BlockDevices...)
		}},
		{"blockDevices[root].ebs.volumeSize", "size: 500", func(s *aws) { root(s).VolumeSize = new(int64(500)) }},
		{"volumeType", "type: io2", func(s *aws) { root(s).VolumeType = new("io2") }},
		{"iops", "iops: 6000", func(s *aws) { root(s).Iops = new(int64(6000)) }},
		{"encrypted", "encrypted: false", func(s *aws) { root(s).Encrypted = new(false) }},
		{"kmsKey.arn", "encryptionKey: arn:key", func(s *aws) { root(s).KMSKey.ARN = new("arn:key") }},
		{"iamInstanceProfile.id", `iamInstanceProfile: "yes"`, func(s *aws) { s.IAMInstanceProfile.ID = new("yes") }},
		{"authentication", "httpTokens: required", func(s *aws) { s.MetadataServiceOptions.Authentication = "Required" }},
		{"publicIp", "publicIP: true", func(s *aws) { s.PublicIP = new(true) }},
		{"placement.tenancy", "tenancy: dedicated", func(s *aws) { s.Placement.Tenancy = "dedicated" }},
		{"placementGroupName", "placementGroupName: etcd", func(s *aws) { s.PlacementGroupName = "etcd" }},
		{"tags[0].name", "kind: AWSMachine", func(s *aws) { s.Tags = nil }},
	}
	var all []func(*aws)
	var fields []string
	for _, c := range cases {
		all, fields = append(all, c.edit), append(fields, c.field)
		t.Run(c.field, func(t *testing.T) {
			dir := installDir(t, machines.AWSSet(), machines.AWSMasters(c.edit))
			run(t, "check", "--install-dir", dir).expect(t, 1, c.field)
			run(t, "check", "--install-dir", dir, "--fix").expect(t, 0)
			expectTemplate(t, dir, c.edit)
			NewWithT(t).Expect(contents(t, dir)[launched(2)]).To(ContainSubstring(c.launched))
		})
	}
	dir := installDir(t, machines.AWSSet(), machines.AWSMasters(all...))
	run(t, "check", "--install-dir", dir, "--fix", "-o", "json").expect(t, 0, fields...)
	expectTemplate(t, dir, all...)
}

// expectTemplate also shows that the zone and the subnet have stayed out of it.
func expectTemplate(t *testing.T, dir string, edits ...func(*machines.AWS)) {
	t.Helper()
	NewWithT(t).Expect(contents(t, dir)[setFile]).To(MatchYAML(toYAML(t, machines.AWSSet(edits...))))
	expectUntouched(t, dir, 0)
}

func installConfig(body string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cluster-config-v1}\ndata:\n  install-config: %q\n", body+"\npullSecret: hunter2")
}

func TestFixRefusesWhatItCannotKnow(t *testing.T) {
	const asked = "controlPlane: {platform: {aws: {type: m6i.xlarge}}}"
	dir := installDir(t, machines.AWSSet(machines.Resize), machines.AWSMasters())
	write(t, dir, "manifests/cluster-config.yaml", installConfig(asked))
	expectUntouched(t, dir, 1, "it was the template that was edited")

	dir = installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
	write(t, dir, "manifests/cluster-config.yaml", installConfig(asked))
	run(t, "check", "--install-dir", dir, "--fix").expect(t, 0)

	masters := machines.AWSMasters()
	masters[1] = machines.AWSMasters(machines.Resize)[1]
	expectUntouched(t, installDir(t, machines.AWSSet(), masters), 1, "the masters disagree")

	masters[1] = machines.AWSMasters(func(s *machines.AWS) { s.Placement.AvailabilityZone = "us-east-1f" })[1]
	expectUntouched(t, installDir(t, machines.AWSSet(), masters), 1, "no such failure domain", "us-east-1f")
}

func TestMissingAndMalformedFiles(t *testing.T) {
	dir := installDir(t, machines.AWSSet(), machines.AWSMasters())
	expectUntouched(t, dir, 0)
	NewWithT(t).Expect(os.Remove(filepath.Join(dir, setFile))).To(Succeed())
	expectUntouched(t, dir, 0)

	dir = installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
	write(t, dir, "manifests/broken.yaml", "a: 'hunter2\n[")
	expectUntouched(t, dir, 2, "broken.yaml")

	masters := machines.AWSMasters(machines.Resize)
	masters[2].Spec.ProviderSpec.Value = nil
	expectUntouched(t, installDir(t, machines.AWSSet(), masters), 2, "master-machines-2.yaml", "no provider spec")
	expectUntouched(t, t.TempDir(), 2, "create manifests")
}

func TestFixKeepsJSONAsJSON(t *testing.T) {
	g, dir := NewWithT(t), installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
	data, err := yaml.YAMLToJSON([]byte(contents(t, dir)[setFile]))
	g.Expect(err).NotTo(HaveOccurred())
	write(t, dir, setFile, string(data))
	run(t, "check", "--install-dir", dir, "--fix").expect(t, 0)
	g.Expect(contents(t, dir)[setFile]).To(MatchJSON(strings.Replace(string(data), machines.Size, machines.Larger, 1)))
}

func TestFixAddsTheFIPSConfig(t *testing.T) {
	dir := installDir(t, machines.AWSSet(), machines.AWSMasters())
	write(t, dir, "openshift/realtime.yaml", toYAML(t, sim.Realtime("00-realtime", "master")))
	expectUntouched(t, dir, 0)
	write(t, dir, "openshift/99_openshift-machineconfig_99-master-fips.yaml", toYAML(t, sim.FIPS("99-master-fips", "master")))
	run(t, "check", "--install-dir", dir).expect(t, 1, "FIPSDropped", "00-realtime")
	run(t, "check", "--install-dir", dir, "--fix").expect(t, 0)
	NewWithT(t).Expect(contents(t, dir)).To(HaveKeyWithValue("openshift/99_mcremediation_00-fips-master.yaml", HaveSuffix("spec:\n  fips: true\n")))
	expectUntouched(t, dir, 0)
}

// stateOf returns the state file that the installer would have left with a directory's manifests.
func stateOf(t *testing.T, dir string) string {
	files := contents(t, dir)
	entries := func(part string) string {
		var found []string
		for name, text := range files {
			if strings.Contains(name, part) {
				found = append(found, fmt.Sprintf(`{"Filename":%q,"Data":%q}`, name, base64.StdEncoding.EncodeToString([]byte(text))))
			}
		}
		return strings.Join(found, ",")
	}
	return fmt.Sprintf(`{"*machines.Master":{"MachineFiles":[%s],"ControlPlaneMachineSet":%s},"*machines.ClusterAPI":{"FileList":[%s]},"*password.KubeadminPassword":{"Password":"hunter2"}}`,
		entries("master-machines"), entries(setFile), entries("inframachine"))
}

func TestStateFileShowsWhichSideWasEdited(t *testing.T) {
	const stateFile = ".openshift_install_state.json"
	state := stateOf(t, installDir(t, machines.AWSSet(), machines.AWSMasters()))

	dir := installDir(t, machines.AWSSet(machines.Resize), machines.AWSMasters())
	write(t, dir, stateFile, state)
	expectUntouched(t, dir, 1, "it was the template that was edited")

	dir = installDir(t, machines.AWSSet(), machines.AWSMasters())
	write(t, dir, stateFile, state)
	write(t, dir, launched(0), contents(t, dir)[launched(0)]+"  tenancy: dedicated\n")
	expectUntouched(t, dir, 1, "it was the AWSMachine that was edited")

	// Running create manifests again saves the edited Machines, and so the difference too.
	resized := func() string { return installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize)) }
	for _, state := range []string{state, stateOf(t, resized()), "{"} {
		dir = resized()
		write(t, dir, stateFile, state)
		run(t, "check", "--install-dir", dir, "--fix").expect(t, 0, "wrote: "+setFile)
	}
}

func TestClusterAPIMachinesFollowOnEachPlatform(t *testing.T) {
	for _, c := range []struct{ kind, providerKind, provider, launched, before, after string }{
		{"AzureMachine", controlplane.KindAzure, `"internalLoadBalancer":"lb","vmSize":"%s"`, "vmSize: %s", "Standard_D8s_v3", "Standard_D16s_v3"},
		{"GCPMachine", controlplane.KindGCP, `"disks":[{"boot":true,"sizeGb":%s}]`, "rootDeviceSize: %s", "128", "256"},
		{"OpenStackMachine", controlplane.KindOpenStack, `"rootVolume":{"diskSize":100},"flavor":"%s"`, "flavor: %s", "small", "large"},
		{"VSphereMachine", controlplane.KindVSphere, `"memoryMiB":%s`, "memoryMiB: %s", "16384", "1048576"},
		{"NutanixMachine", controlplane.KindNutanix, `"systemDiskSize":"120Gi","memorySize":"%s"`, "systemDiskSize: 122880Mi\n  memorySize: %s", "16Gi", "32Gi"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			provider := func(value string) machinev1beta1.ProviderSpec {
				return machines.Raw(json.RawMessage(`{"kind":"` + c.providerKind + `",` + fmt.Sprintf(c.provider, value) + "}"))
			}
			master := machines.Master(0, provider(c.after))
			manifest := func(value string) string {
				const head = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: %s\nmetadata:\n  name: %s\nspec:\n  %s\n"
				return fmt.Sprintf(head, c.kind, master.Name, fmt.Sprintf(c.launched, value))
			}
			dir := installDir(t, machines.Set(provider(c.before), nil), []*machinev1beta1.Machine{master})
			write(t, dir, launched(0), manifest(c.before))
			run(t, "check", "--install-dir", dir).expect(t, 1, c.before+" in the "+c.kind+", "+c.after+" in the Machines")
			run(t, "check", "--install-dir", dir, "--fix").expect(t, 0)
			NewWithT(t).Expect(contents(t, dir)[launched(0)]).To(Equal(manifest(c.after)))
			expectUntouched(t, dir, 0)
		})
	}
}

func TestFixSaysWhatItCannotCarryToTheInstances(t *testing.T) {
	dir := installDir(t, machines.AWSSet(), machines.AWSMasters(func(s *machines.AWS) {
		s.IAMInstanceProfile = &machinev1beta1.AWSResourceReference{ARN: new("arn:profile")}
	}))
	before := contents(t, dir)[launched(0)]
	run(t, "check", "--install-dir", dir, "--fix").expect(t, 0, "does not compare iamInstanceProfile.arn")
	NewWithT(t).Expect(contents(t, dir)[launched(0)]).To(Equal(before))

	dir = installDir(t, machines.AWSSet(), machines.AWSMasters(func(s *machines.AWS) {
		s.BlockDevices[0].EBS.KMSKey = machinev1beta1.AWSResourceReference{ID: new("key")}
	}))
	NewWithT(t).Expect(run(t, "check", "--install-dir", dir, "--fix").expect(t, 0).stdout).NotTo(ContainSubstring("note:"))
}

func TestDamagedControlPlaneFilesDoNotPass(t *testing.T) {
	for _, name := range []string{setFile, launched(1), "openshift/99_openshift-cluster-api_master-machines-1.yaml"} {
		for _, damage := range []func(string) string{
			func(string) string { return "" },
			func(text string) string { return strings.Split(text, "metadata:")[0] },
			func(text string) string { return strings.Replace(text, "Machine", "Machin", 1) },
		} {
			dir := installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
			write(t, dir, name, damage(contents(t, dir)[name]))
			expectUntouched(t, dir, 2, name)
		}
	}
	masters := machines.AWSMasters(machines.Resize)
	masters[1].Labels = nil
	expectUntouched(t, installDir(t, machines.AWSSet(), masters), 2, "does not match the labels of Machine "+masters[1].Name)
}
