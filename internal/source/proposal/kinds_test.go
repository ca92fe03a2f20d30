package proposal_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatCouldChangeANodeIsNamed(t *testing.T) {
	expectEach(t, "a.yaml", map[string]fileCase{
		"a profile":       is(configMap+"---\n"+other("performance.openshift.io/v2", "PerformanceProfile"), notJudged, "a.yaml:5", "PerformanceProfile"),
		"beside a config": is(nosmt+"---\n"+other("config.openshift.io/v1", "ImageDigestMirrorSet"), notJudged, "ImageDigestMirrorSet"),
		"cgroups":         is(other("config.openshift.io/v1", "Node"), notJudged, "a Node"),
		"a node's labels": is("apiVersion: v1\nkind: Node\nmetadata: {name: a, labels: {b: c}}", notJudged, "a Node"),
		"the pull secret": is("apiVersion: v1\nkind: Secret\nmetadata: {name: pull-secret, namespace: openshift-config}\nstringData: {a: hunter2}", notJudged, "a Secret"),
		"a new kind":      is(other("machineconfiguration.openshift.io/v1", "OSImageStream"), notJudged, "OSImageStream"),
		"a wrong group":   is(other("config.openshift.io/v1", "MachineConfiguration"), notJudged, "MachineConfiguration"),
		"a Tuned's pools": is(other("tuned.openshift.io/v1", "Tuned", "spec: {recommend: [{machineConfigLabels: {a: b}}]}"), notJudged, "Tuned"),
		"a Template":      is(other("template.openshift.io/v1", "Template", "objects:", listItem(nosmt)), notJudged, "a.yaml:5", "Template holds a MachineConfig"),
		"as text":         is(other("v1", "ConfigMap", "data:", "  config: |", indent(4, nosmt)), notJudged, "ConfigMap holds a MachineConfig"),
		"a playbook":      is("- k8s:\n    definition:\n"+indent(6, nosmt), notJudged, "holds a MachineConfig"),
		"raw Ignition":    is(`{"ignition": {"version": "3.2.0"}}`, notJudged, "Ignition"),
	})
}

func TestWhatIsUnrelatedIsOnlyCounted(t *testing.T) {
	expectEach(t, "a.json", map[string]fileCase{
		"empty":                is("", unrelated),
		"no manifest":          is("kind: pod\nsteps: [a]\n", unrelated),
		"an editor's settings": is("{\n  // a comment\n  \"a\": 1\n}", unrelated),
		"a Tuned of pods":      is(other("tuned.openshift.io/v1", "Tuned", "spec: {recommend: [{match: []}]}"), unrelated),
		"another Image":        is(other("image.openshift.io/v1", "Image"), unrelated),
		"a reference":          is(other("argoproj.io/v1alpha1", "Application", "spec: {ignoreDifferences: [{group: machineconfiguration.openshift.io, kind: MachineConfig}]}"), unrelated),
		"examples":             is(other("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "spec:", "  description: |", indent(4, nosmt)), unrelated),
		"a render":             is(mcoVersion+"kind: MachineConfig\nmetadata: {name: rendered-worker-a}\n", unrelated),
	})
}

func TestTemplates(t *testing.T) {
	expectEach(t, "a.yaml", map[string]fileCase{
		"Helm":           is("{{- if .Values.a }}\n"+nosmt+"{{- end }}\n", notJudged, "a.yaml:1", "template of a MachineConfig"),
		"a value":        is(config("a", "kernelType: {{ kernel }}"), notJudged, "a.yaml:7", "template"),
		"a quoted value": is(config("a", `kernelType: "{{ kernel }}"`), notJudged, "a.yaml:7", "template"),
		"envsubst":       is(config("99-${ROLE}-a"), notJudged, "template"),
		"ZTP":            is(strings.Replace(nosmt, "worker", "$mcp", 1), notJudged, "a.yaml:5", "template"),
		"a source":       is(ignition("3.2.0", `storage: {files: [{path: /a, contents: {source: "data:;base64,${A}"}}]}`), notJudged, "template"),
		"only a macro":   is("---\n{{{ kubelet_config(a='b') }}}\n", notJudged, "any kind"),
		"any kind":       is("apiVersion: v1\nkind: {{ .kind }}\n", notJudged, "any kind"),
		"another kind":   is("{{- if .Values.a }}\n---\n"+configMap+"{{- end }}\n", unrelated),
		"no manifest":    is("title: a\n{{% if b %}}\nc: d\n{{% endif %}}\n", unrelated),
	})
	unit := ignition("3.2.0", "systemd: {units: [{name: a.service, contents: '{{ .Values.unit }}'}]}")
	r := tree{"Chart.yaml": "name: a", "templates/a.yaml": unit, "templates/_helpers.tpl": "{{ define \"a\" }}", "b.yaml.j2": nosmt, "c.ign": "{}", "README.md": nosmt}.read(t)
	NewWithT(t).Expect(r.verdicts()).To(Equal(verdicts{
		"Chart.yaml": unrelated, "templates/a.yaml": notJudged, "templates/_helpers.tpl": unrelated, "b.yaml.j2": notJudged, "c.ign": notJudged, "README.md": unrelated,
	}))
}

func TestWhatReachesNodesInRoundaboutWays(t *testing.T) {
	inConfig := func(kind, name string) string {
		return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: " + name + "\n  namespace: openshift-config\n"
	}
	application := func(spec string) string {
		return other("argoproj.io/v1alpha1", "Application", "spec:", indent(2, spec))
	}
	expectEach(t, "a.yaml", map[string]fileCase{
		"the CA bundle":                 is(inConfig("ConfigMap", "user-ca-bundle"), notJudged, "a ConfigMap can change nodes"),
		"another ConfigMap":             is(inConfig("ConfigMap", "other"), unrelated),
		"a template of the pull secret": is(inConfig("Secret", "pull-secret")+"{{- include a }}\n", notJudged, "template of a Secret"),
		"a patch by Argo CD":            is(application("patches: [{target: {kind: MachineConfig}, patch: '[]'}]"), notJudged, "holds a MachineConfig"),
		"a template that refers to one": is(application("ignoreDifferences:\n- group: machineconfiguration.openshift.io\n  kind: MachineConfig")+"{{- include a }}\n", unrelated),
	})
}
