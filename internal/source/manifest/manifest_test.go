package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"mcremediation.io/operator/internal/source/manifest"
)

const (
	node      = "apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n"
	described = "Name:         worker\nNamespace:    \nLabels:       <none>\nAnnotations:  <none>\nAPI Version:  machineconfiguration.openshift.io/v1\nKind:         MachineConfigPool\n"
	mco       = "machineconfiguration.openshift.io/v1"
)

func errorOf(text string) error {
	_, err := manifest.Objects([]byte(text))
	return err
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestTextHonoursAMark(t *testing.T) {
	const text = "a: b\r\nc: café 😀\r\n"
	for _, file := range []string{text, "\ufeff" + text, utf16(unicode.LittleEndian, unicode.UseBOM, text), utf16(unicode.BigEndian, unicode.UseBOM, text)} {
		NewWithT(t).Expect(manifest.Text([]byte(file))).To(BeEquivalentTo(text))
	}
}

func TestWhatIsNotTextIsNamedWithItsLine(t *testing.T) {
	for file, cause := range map[string]string{
		"a: café\nb: caf\xe9\n":                              "line 2 has bytes",
		"\ufeffa: b\n\nb: caf\xe9\n":                         "line 3 has bytes",
		"a: \ufffd\nb: caf\xe9\n":                            "line 2 has bytes",
		"\xff\xfea\x00\n\x00\x00\xd8":                        "line 2 has bytes",
		"\xff\xfe\x00\x00a\x00\x00\x00":                      "line 1 has a zero byte",
		utf16(unicode.LittleEndian, unicode.IgnoreBOM, node): "line 1 has a zero byte",
	} {
		NewWithT(t).Expect(errorOf(file)).To(And(MatchError(manifest.ErrNotText), MatchError(MatchRegexp(cause+".*Save the file as UTF-8"))), "%q", file)
	}
}

func TestListsInEveryLayout(t *testing.T) {
	const a, b = "metadata: {name: a}", "metadata: {name: b}"
	for name, text := range map[string]string{
		"kubectl's":       "apiVersion: v1\nitems:\n- " + a + "\n- " + b + "\nkind: NodeList\n",
		"indented":        "items:\n  # one\n  - " + a + "\n\n  -\n    " + b + "\nkind: NodeList\n",
		"bare":            "- kind: Node\n  " + a + "\n- kind: Node\n  " + b,
		"flow":            "{kind: NodeList, items: [{" + a + "}, {" + b + "}]}",
		"shared anchors":  "kind: List\nitems:\n- &node\n  kind: Node\n  " + a + "\n- <<: *node\n  " + b + "\n",
		"an outer anchor": "kind: List\nx: &kind Node\nitems:\n- kind: *kind\n  " + a + "\n- kind: *kind\n  " + b + "\n",
		"joined JSON":     "\ufeff" + `{"kind":"Node","metadata":{"name":"a"}}` + "\ufeff" + `{"kind":"Node","metadata":{"name":"b"}}`,
		"old Mac":         "kind: Node\r" + a + "\r---\rkind: Node\r" + b + "\r",
	} {
		named := func(name string) OmegaMatcher {
			return And(HaveField("Kind", "Node"), HaveField("JSON", ContainSubstring(`"name":"`+name+`"`)))
		}
		NewWithT(t).Expect(manifest.Objects([]byte(text))).To(HaveExactElements(named("a"), named("b")), name)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"items:\n- kind: A\nb: c\n- kind: B\n":   "not valid YAML",
		"items:\n  - kind: A\n- kind: B\n":       "not valid YAML",
		"items:\n- kind: A\nitems:\n- kind: B\n": "second list",
		"items:\n- kind: A\n- kind: *missing\n":  "not valid YAML near line 3",
		"{\"items\":[\n{},\n{\"a\" 1 \"b\"}]}":   "not valid JSON near line 3",
		"a:\n\tb: c\n":                           "line 2, which is indented with a tab",
		"a: b\nc:\u00a0d\ne: f\n":                "line 2, which has a no-break space",
		"a: b\n---\nspec:\n\u00a0 fips: true\n":  "line 4, which has a no-break space",
		"// a\n{\n\"a\": 1\n}":                   "line 1, which has a // comment",
		`{"items":[{"kind":"A"},{"ki`:            "cut short",
	} {
		NewWithT(t).Expect(errorOf(text)).To(MatchError(ContainSubstring(cause)), text)
	}
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	long := "a: &a " + repeat("x", 100_000) + "\n"
	laughs := "a0: &a0 [x, x]\n"
	for i := range 80 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct{ text, cause string }{
		"laughs":              {laughs, "aliases"},
		"one long string":     {long + "b: [" + repeat("*a,", 20_000) + "]", "aliases"},
		"in flow style":       {"{a: &a " + repeat("x", 100_000) + ", b: [" + repeat("*a,", 20_000) + "]}", "aliases"},
		"merge keys":          {"a: &a {b: " + repeat("x", 100_000) + "}\nc:\n" + repeat("- <<: *a\n", 1000), "aliases"},
		"over documents":      {repeat("---\n"+long+"b: ["+repeat("*a,", 30)+"]\n", 4), "aliases"},
		"over items":          {"items:\n- " + long + repeat("- a: *a\n", 1000), "aliases"},
		"a cycle":             {"a: &a [*a]", "aliases"},
		"after damage":        {"a: [\n---\n" + laughs, "aliases"},
		"deep JSON":           {repeat("[", 100_000), "nested"},
		"deep YAML":           {"a: " + repeat("[", 300) + repeat("]", 300), "nested"},
		"deeper than parsers": {"a: " + repeat("[", 20_000), "nested"},
		"many values":         {"a: [" + repeat("0,", 400_000) + "]", "values"},
		"many items":          {`{"a":[` + repeat("{},", 150_000) + "{}]}", "list items"},
		"many objects":        {"[" + repeat("0,", 200_000) + "0]", "documents or list items"},
		"dense objects":       {repeat(`{"a":[`+repeat("0,", 140_000)+"0]}", 15), "bytes for each"},
		"a large object":      {"a: " + repeat("x", 16<<20), "16 MiB"},
	} {
		NewWithT(t).Expect(errorOf(c.text)).To(And(MatchError(manifest.ErrLimit), MatchError(ContainSubstring(c.cause))), name)
	}
}

func TestPrintedOutputIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		described: "oc describe",
		"$ oc describe node a\nName:               a\nRoles:              worker\nLabels:             a=b\n                    c=d\n": "oc describe",
		"NAME     CONFIG              UPDATED   UPDATING\nworker   rendered-worker-1   True      False\n":                             "Add -o yaml",
		"\nNAMESPACE   NAME   READY   NOMINATED NODE\na   b   1/1   <none>":                                                           "Add -o yaml",
		"Error from server (Forbidden): nodes is forbidden\n":                                                                         "error message",
	} {
		objects, err := manifest.Objects([]byte(text))
		NewWithT(t).Expect(err).To(And(MatchError(manifest.ErrPrinted), MatchError(ContainSubstring(cause))), text)
		NewWithT(t).Expect(objects).To(BeEmpty())
	}
}

func TestSlipsInATypeAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{mco, "MachineConfg", "kind: MachineConfig"}, {mco, "machineconfig", "kind: MachineConfig"}, {"", "MachienConfig", "kind: MachineConfig"},
		{mco, "Machine Config", "kind: MachineConfig"}, {mco, "MachineConfigPools", "kind: MachineConfigPool"}, {mco, "mcp", "kind: MachineConfigPool"},
		{mco, "MachineOsConfig", "kind: MachineOSConfig"}, {mco, "KubletConfig", "kind: KubeletConfig"}, {mco, "", "kind: MachineConfig"},
		{"v1", "Nodee", "kind: Node"}, {"v1", "node", "kind: Node"}, {"", "Nodee", "kind: Node"}, {"", "node", "kind: Node"},
		{"v1", "MachineConfig", "apiVersion: " + mco}, {"machineconfiguration.openshift.io", "MachineConfig", "apiVersion: " + mco},
		{"machineconfig.openshift.io/v1", "MachineConfig", "apiVersion: " + mco}, {"machineconfiguration.opneshift.io/v1", "MachineConfig", "apiVersion: " + mco},
	} {
		NewWithT(t).Expect(manifest.Misspelt(manifest.Object{APIVersion: c[0], Kind: c[1]})).To(MatchError(HaveSuffix(c[2])), "%v", c)
	}
}

func TestRealKindsAreNoSlips(t *testing.T) {
	for apiVersion, kinds := range map[string]string{
		mco:                               "MachineConfig MachineConfigNode MachineOSConfig MachineOSBuild PinnedImageSet OSImageStream InternalReleaseImage",
		"v1":                              "Node Pod PodTemplate Event Secret Service ConfigMap Config Status List Template Route",
		"operator.openshift.io/v1":        "MachineConfiguration Config DNS",
		"config.openshift.io/v1":          "Node Ingress ClusterImagePolicy Build",
		"machine.openshift.io/v1beta1":    "Machine MachineSet MachineHealthCheck",
		"cluster.x-k8s.io/v1beta1":        "Machine MachineSet MachinePool",
		"hypershift.openshift.io/v1beta1": "NodePool",
		"metrics.k8s.io/v1beta1":          "NodeMetrics PodMetrics",
		"monitoring.coreos.com/v1":        "PodMonitor",
		"kubelet.config.k8s.io/v1beta1":   "KubeletConfiguration",
		"pkg.crossplane.io/v1alpha1":      "ControllerConfig",
		"":                                "Role Job Mode Kustomization MachineConfiguration NodePool MachineSet",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			NewWithT(t).Expect(manifest.Misspelt(manifest.Object{APIVersion: apiVersion, Kind: kind})).To(Succeed())
		}
	}
}
