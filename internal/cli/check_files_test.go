package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"mcremediation.io/operator/test/machines"
	"mcremediation.io/operator/test/sim"
)

var aliasBomb = "a: &a " + strings.Repeat("x", 200_000) + "\nb: [" + strings.Repeat("*a,", 20_000) + "]\n"

func TestEveryReaderNamesTheFileAndTheCause(t *testing.T) {
	motd := toYAML(t, sim.File("50-motd", "worker", "/etc/motd", "hello"))
	for text, cause := range map[string]string{
		aliasBomb:              "aliases expand too far",
		"# caf\xe9\n" + motd:   "line 1 has bytes that are not UTF-8",
		"NAME   AGE\na   1d\n": "Add -o yaml",
		"Name:  a\nLabels:  <none>\nKind:  MachineConfig\n":                   "oc describe",
		strings.Replace(motd, "kind: MachineConfig", "kind: MachineConfg", 1): "Write kind: MachineConfig",
	} {
		dir := t.TempDir()
		write(t, dir, "openshift/good.yaml", motd)
		write(t, dir, "openshift/bad.yaml", text)
		run(t, "check", "-f", dir, "--from", recording(plainCluster)).expect(t, 2, "bad.yaml", cause)
		run(t, "diagnose", "--from", filepath.Join(dir, "openshift/bad.yaml")).expect(t, 2, "bad.yaml", cause)
		expectUntouched(t, dir, 2, "bad.yaml", cause)
	}
}

func TestCheckRefusesWhatIsTooLargeOrNoFile(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	file := filepath.Join(dir, "openshift", "a.yaml")
	refused := func(cause string) {
		run(t, "check", "-f", dir, "--from", recording(plainCluster)).expect(t, 2, "a.yaml", cause)
		run(t, "check", "--install-dir", dir).expect(t, 2, "a.yaml", cause)
	}
	write(t, dir, "openshift/a.yaml", "")
	g.Expect(os.Truncate(file, 129<<20)).To(Succeed())
	refused("MiB in all")

	g.Expect(os.Remove(file)).To(Succeed())
	g.Expect(os.Symlink("/dev/zero", file)).To(Succeed())
	refused("not an ordinary file")
	run(t, "check", "-f", file, "--from", recording(plainCluster)).expect(t, 2, "128 MiB in all")
}

func TestCheckRefusesFilesThatExpandTooFar(t *testing.T) {
	var megabyte bytes.Buffer
	writer := gzip.NewWriter(&megabyte)
	NewWithT(t).Expect(writer.Write(make([]byte, 1<<20))).To(Equal(1 << 20))
	NewWithT(t).Expect(writer.Close()).To(Succeed())
	source := base64.StdEncoding.EncodeToString(bytes.Repeat(megabyte.Bytes(), 129))
	files := `"storage":{"files":[{"path":"/etc/a","contents":{"compression":"gzip","source":"data:;base64,` + source + `"}}]}`
	check(t, readRecording(t, plainCluster), sim.Config("50-a", "worker", files), sim.Config("50-b", "worker", files)).expect(t, 2, "may expand to 256 MiB")
}

func TestAliasesInTheInstallConfigAreBounded(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "manifests/cluster-config.yaml", fmt.Sprintf("kind: ConfigMap\nmetadata: {name: cluster-config-v1}\ndata: {install-config: %q}\n", aliasBomb))
	expectUntouched(t, dir, 2, "cluster-config.yaml", "its install-config", "aliases")
}

func TestFixKeepsTextAsItWas(t *testing.T) {
	const comment = "# café ☃\n"
	for _, save := range []func(string) (string, error){
		unicode.UTF8.NewEncoder().String, unicode.UTF8BOM.NewEncoder().String, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
	} {
		g, dir := NewWithT(t), installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
		text := strings.ReplaceAll(comment+contents(t, dir)[setFile], "\n", "\r\n")
		saved, err := save(text)
		g.Expect(err).NotTo(HaveOccurred())
		write(t, dir, setFile, saved)
		run(t, "check", "--install-dir", dir, "--fix").expect(t, 0, "wrote: "+setFile)
		g.Expect(contents(t, dir)).To(And(
			HaveKeyWithValue(setFile, strings.Replace(text, machines.Size, machines.Larger, 1)), HaveKeyWithValue(setFile+".bak", saved)))
	}
	dir := installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
	write(t, dir, setFile, comment+"# caf\xe9\n"+contents(t, dir)[setFile])
	expectUntouched(t, dir, 2, setFile, "line 2 has bytes that are not UTF-8")
}

func TestFixKeepsAnchorsAndChangesNoOtherValueThroughOne(t *testing.T) {
	dir := installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
	original := contents(t, dir)[launched(0)]
	write(t, dir, launched(0), strings.Replace(original, "instanceType: ", "instanceType: &a ", 1)+"  note: *a\n")
	expectUntouched(t, dir, 1, "shared through a YAML anchor")

	elsewhere := strings.Replace(original, "iamInstanceProfile: ", "iamInstanceProfile: &a ", 1) + "  note: *a\n"
	write(t, dir, launched(0), elsewhere)
	run(t, "check", "--install-dir", dir, "--fix").expect(t, 0)
	NewWithT(t).Expect(contents(t, dir)).To(HaveKeyWithValue(launched(0), strings.Replace(elsewhere, machines.Size, machines.Larger, 1)))
}

func TestMiscasedLaunchedMachineIsNamed(t *testing.T) {
	dir := installDir(t, machines.AWSSet(), machines.AWSMasters(machines.Resize))
	write(t, dir, launched(0), strings.Replace(contents(t, dir)[launched(0)], "AWSMachine", "AwsMachine", 1))
	expectUntouched(t, dir, 2, "Write kind: AWSMachine")
}

func TestDirectoryOfDescriptionsIsNamed(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "nodes.txt", "$ oc describe nodes\r\nName:   a\r\nRoles:  worker\r\nLabels: <none>\r\n")
	run(t, "diagnose", "--from", dir).expect(t, 2, "nodes.txt", "oc describe")
}
