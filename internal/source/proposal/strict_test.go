package proposal_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

func TestUnknownFieldsAreNamed(t *testing.T) {
	expectEach(t, "a.yaml", map[string]fileCase{
		"a slip":            is(config("a", "kernelArgument: [nosmt]"), faulty, "a.yaml:7", "spec.kernelArgument", "Did you mean kernelArguments?"),
		"the wrong case":    is(config("a", "FIPS: true"), faulty, "spec.FIPS", "Write fips."),
		"the kind's case":   is(strings.Replace(nosmt, "kind:", "Kind:", 1), faulty, "a.yaml:2", "Write kind."),
		"a later document":  is(configMap+"---\n"+config("a", "extension: [usbguard]"), faulty, "a.yaml:11"),
		"outside the spec":  is(nosmt+"fips: true\n", faulty, "a.yaml:8", "under spec:"),
		"outside Ignition":  is(config("a", "storage: {}"), faulty, "under spec.config:"),
		"inside Ignition":   is(ignition("3.2.0", "extensions: [usbguard]"), faulty, "a.yaml:9", "under spec:"),
		"a label astray":    is(mcoVersion+"kind: MachineConfig\nmetadata:\n  name: a\n  labels:\n  a.io/role: worker\n", faulty, "metadata.a.io/role", "a.yaml:6"),
		"a pool's":          is(pool("a", "pause: true"), faulty, "Did you mean paused?"),
		"a runtime's":       is(other("machineconfiguration.openshift.io/v1", "ContainerRuntimeConfig", "spec: {containerRuntimeConfig: {pidLimit: 1}}"), faulty, "pidsLimit"),
		"the settings'":     is("apiVersion: operator.openshift.io/v1\nkind: MachineConfiguration\nmetadata: {name: cluster}\nspec: {nodeDisruptionPolicy: {file: []}}", faulty, "files"),
		"a line of script":  is(config("a", "export A=hunter2 B: c"), faulty, "spec.<withheld>"),
		"an item of a list": is("apiVersion: v1\nkind: List\nitems:\n"+listItem(configMap)+listItem(config("a", "fip: true")), faulty, "a.yaml:13"),
		"the second file": is(ignition("3.2.0", "storage:", "  files:", "  - path: /etc/a", "  - path: /etc/b", "    content: {}"),
			faulty, "a.yaml:13", "files[1].content", "/etc/b", "Did you mean contents?"),
		"of a later spec": is(ignition("3.2.0", "kernelArguments: {shouldExist: [a]}"), faulty, "Ignition 3.2.0", "A later Ignition spec"),
		"of spec 2":       is(ignition("3.2.0", "systemd: {units: [{name: a.service, enable: true}]}"), faulty, "Did you mean enabled?"),
		"in spec 2":       is(ignition("2.2.0", "systemd: {unit: []}"), faulty, "Ignition 2.2.0", "Did you mean units?"),
		"in spec 2.0":     is(ignition("2.0.0", "systemd: {unit: []}"), faulty, "Ignition 2.0.0"),
		"networkd units":  is(ignition("3.2.0", "networkd: {units: [{name: a.network}]}"), faulty, "networkd"),
		"in JSON":         is("{\n\t\"apiVersion\": \"machineconfiguration.openshift.io/v1\", \"kind\": \"MachineConfig\",\n\t\"metadata\": {\"name\": \"a\"},\n\t\"spek\": {}\n}", faulty, "a.yaml:4"),
	})
}

func TestWhatTheAPIServerWouldRefuse(t *testing.T) {
	expectEach(t, "a.yaml", map[string]fileCase{
		"text for a list":    is(config("a", "kernelArguments: password=hunter2"), faulty, "spec.kernelArguments on line 7", "a list"),
		"a quoted boolean":   is(config("a", `fips: "true"`), faulty, "true or false"),
		"a boolean for text": is(config("a", "kernelArguments:", "- a", "- on"), faulty, "kernelArguments[1] on line 9"),
		"a quoted mode":      is(ignition("3.2.0", `storage: {files: [{path: /a, mode: "0644"}]}`), faulty, "mode", "whole number"),
		"a short version":    is(ignition("3.2"), faulty, "ignition.version", "text"),
		"no apiVersion":      is(strings.TrimPrefix(nosmt, mcoVersion), faulty, "Write apiVersion"),
		"another version":    is(strings.Replace(nosmt, "/v1", "/v2", 1), faulty, "Write apiVersion"),
		"a name":             is(config("A_b"), faulty, "a.yaml:4", "lower-case"),
		"a label":            is(strings.Replace(nosmt, "worker", `"master,worker"`, 1), faulty, "a.yaml:5", "label"),
		"other settings":     is(other("operator.openshift.io/v1", "MachineConfiguration"), faulty, "named cluster"),
	})
}

func TestWhatOcWouldLose(t *testing.T) {
	expectEach(t, "a.yaml", map[string]fileCase{
		"a key twice":          is(nosmt+"  kernelArguments: [quiet]\n", faulty, "kernelArguments is on line 7 and again on line 8"),
		"a key twice in JSON":  is(`{"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig","metadata":{"name":"a","name":"b"}}`, faulty, "key name"),
		"joined":               is(nosmt+config("b"), faulty, "a.yaml:8", "---"),
		"joined to another":    is(nosmt+configMap, faulty, "a.yaml:8"),
		"one name twice":       is(nosmt+"---\n"+quiet, faulty, "a.yaml:1 and a.yaml:9"),
		"others joined":        is(configMap+configMap, unrelated),
		"after the end":        is(configMap+"...\n"+nosmt, notJudged, "line 4"),
		"cut in two":           is(config("a")+"---\nkernelArguments: [nosmt]\n", notJudged, "a.yaml:8", "no Kubernetes object"),
		"a prompt":             is("$ oc get mc a -o yaml\n"+nosmt, notJudged, "line 1 is a prompt"),
		"a prompt of its own":  is("$ cat a.yaml\n---\n"+nosmt, notJudged, "a.yaml:1"),
		"a fence":              is("```yaml\n"+nosmt+"```\n", notJudged, "code fence"),
		"text after dashes":    is("--- a\n"+nosmt, notJudged, "after ---"),
		"an array":             is(listItem(nosmt), notJudged, "holds a MachineConfig"),
		"a secret that breaks": is(config("a", `osImageURL: "hunter2`), notJudged, "not valid YAML"),
		"an unknown alias":     is(config("a", "osImageURL: *hunter2"), notJudged, "not valid YAML"),
		"no name":              is(mcoVersion+"kind: MachineConfig\nspec: {}\n", notJudged, "has no name"),
		"no kind":              is(strings.TrimPrefix(nosmt, mcoVersion+"kind: MachineConfig\n"), notJudged, "no kind"),
		"a misspelt kind":      is(strings.Replace(nosmt, "MachineConfig", "Machineconfig", 1), notJudged, "Write kind: MachineConfig"),
	})
}

func TestWhatIsSoundAsItIsWritten(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(nosmt, "\n", "\r\n"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	const exported = mcoVersion + `kind: MachineConfigPool
metadata:
  name: worker
  creationTimestamp: null
  selfLink: /a
  annotations: {note: "{{ not a template }}"}
  managedFields: [{manager: oc, fieldsType: FieldsV1, fieldsV1: {"f:spec": {}}}]
spec: {configuration: {name: rendered-a, source: [{name: 00-worker}]}, osImageStream: {name: rhel-10}, maxUnavailable: 10%}
status: {ofALaterRelease: 1}
`
	const asJSON = `{"apiVersion":"machineconfiguration.openshift.io/v1","kind":"MachineConfig","metadata":{"name":"a","annotations":{"a":"\ud83d\ude00"}}}`
	expectEach(t, "a.yaml", map[string]fileCase{
		"as Windows saves it":   is(utf16, sound),
		"as oc prints it":       is(exported, sound),
		"separators":            is("--- # first\n# nothing\n---\n"+nosmt+"...\n---\n", sound),
		"a stream of JSON":      is(asJSON+"\n"+strings.Replace(asJSON, `"a"`, `"b"`, 1)+"\n---\n"+config("c"), sound),
		"a number with a point": is(strings.Replace(asJSON, `"name"`, `"generation":1.0,"name"`, 1), sound),
		"copies":                is(nosmt+"---\n"+config("a", "fips: false", "kernelArguments:", "- nosmt"), sound),
		"YAML 1.1":              is(config("a", "fips: no"), sound),
		"anchors":               is(ignition("3.2.0", "storage:", "  files:", "  - &a {path: /a, mode: 0644}", "  - {<<: *a, path: /b}"), sound),
		"braces in a unit":      is(ignition("3.2.0", "systemd: {units: [{name: a.service, contents: 'podman ps --format {{.ID}} ${A}'}]}"), sound),
		"a variable of GRUB":    is(config("a", "kernelArguments: [$tuned_params, '${a}']"), sound),
		"spec 2":                is(ignition("2.2.0", "networkd: {}", "storage: {files: [{filesystem: root, path: /a, contents: {verification: {}}}]}"), sound),
		"relics of spec 2":      is(ignition("3.1.0", "networkd: {}", "storage: {files: [{filesystem: root, path: /a}]}"), sound, "networkd from Ignition spec 2", "filesystem from"),
		"a typed list":          is(mcoVersion+"kind: MachineConfigList\nitems: [{metadata: {name: a}}]\n", sound),
	})
}

func TestAListPastTheLimitsOfOneObjectIsRead(t *testing.T) {
	large := listItem(other("v1", "ConfigMap", "data: {a: "+strings.Repeat("x", 1<<20)+"}"))
	r := tree{"a.yaml": "apiVersion: v1\nkind: List\nitems:\n" + strings.Repeat(large, 17) + listItem(nosmt) + listItem(config("b", "fip: true"))}.read(t)
	NewWithT(t).Expect(r.applied()).To(Equal([][]string{{"a"}}))
	NewWithT(t).Expect(r.said()).To(ContainSubstring("spec.fip"))
}

func TestPoolEditsSayWhatTheyState(t *testing.T) {
	pools := tree{"a.yaml": pool("a", "paused: false") + "---\n" + pool("b", "nodeSelector: {}", "machineConfigSelector: {}")}.read(t).batches[0].Proposal.Pools
	NewWithT(t).Expect(pools).To(HaveExactElements(
		And(HaveField("SetsPaused", true), HaveField("SetsNodeSelector", false), HaveField("SetsConfigSelector", false), HaveField("DropsOtherLabels", false)),
		And(HaveField("SetsPaused", false), HaveField("SetsNodeSelector", true), HaveField("SetsConfigSelector", true)),
	))
}
