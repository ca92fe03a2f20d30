package installdir

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/test/machines"
)

// withoutSpec returns a file's objects, and takes the spec out of those that the edit is for.
func withoutSpec(g *WithT, data []byte) []map[string]any {
	objects, err := manifest.Objects(data)
	g.Expect(err).NotTo(HaveOccurred(), "%s", data)
	decoded := make([]map[string]any, len(objects))
	for i, o := range objects {
		g.Expect(json.Unmarshal(o.JSON, &decoded[i])).To(Succeed())
		if name, _, _ := unstructured.NestedFieldNoCopy(decoded[i], "metadata", "name"); o.Kind == "A" && name == "a" {
			delete(decoded[i], "spec")
		}
	}
	return decoded
}

// An edit is refused, or else leaves every other value as it was.
func FuzzEditFile(f *testing.F) {
	const object = "kind: A\nmetadata:\n  name: a\n"
	f.Add("# café\n"+object+"spec:\n  size: 1 # old\nnote: >\n  a\n\n   b\n---\nkind: B\nlist:\n- 'on'\n", "yes")
	f.Add(object+"spec: &s\n  size: &n 1\ncopy: [*s, *n]\n", "2")
	f.Add(`{"kind":"A","metadata":{"name":"a"},"note":"é\n<","n":1e3}`, "a\nb")
	f.Fuzz(func(t *testing.T, file, value string) {
		quoted, _ := json.Marshal(value)
		edited, err := editFile([]byte(file), target{"A", "a"}, func(n node) error { return n.set([]string{"spec", "size"}, quoted) })
		if g := NewWithT(t); err == nil {
			g.Expect(withoutSpec(g, edited)).To(Equal(withoutSpec(g, []byte(file))))
		}
	})
}

// Whatever the control plane's manifests and the install config hold, a fix is readable.
func FuzzCheck(f *testing.F) {
	set, _ := yaml.Marshal(machines.AWSSet())
	master, _ := yaml.Marshal(machines.AWSMasters(machines.Resize)[0])
	f.Add(set, master, "fips: true\ncontrolPlane:\n  platform:\n    aws: {type: m6i.large, rootVolume: {size: 120}}\n")
	f.Fuzz(func(t *testing.T, set, master []byte, installConfig string) {
		quoted, _ := json.Marshal(installConfig)
		files := map[string][]byte{
			"set.yaml": set, "master.yaml": master,
			"config.json": []byte(`{"kind":"ConfigMap","metadata":{"name":"cluster-config-v1"},"data":{"install-config":` + string(quoted) + `}}`),
		}
		d, err := parse("", files)
		if err != nil {
			return
		}
		report, err := d.Check()
		if err != nil || len(report.Refusals) > 0 {
			return
		}
		for name, data := range report.changes {
			NewWithT(t).Expect(report.Findings).NotTo(BeEmpty())
			files[name] = data
		}
		NewWithT(t).Expect(parse("", files)).NotTo(BeNil())
	})
}
