package dump_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/source/dump"
	"mcremediation.io/operator/internal/source/manifest"
	"mcremediation.io/operator/test/recordings"
)

type files map[string][]byte

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	recording = must(recordings.FS.ReadFile("4.11-prerelease/dropin-conflict/1-degraded.json"))
	asYAML    = must(yaml.JSONToYAML(recording))
	objects   = must(manifest.Objects(recording))
)

func nameOf(o manifest.Object) string {
	var object struct{ Metadata struct{ Name string } }
	must(0, json.Unmarshal(o.JSON, &object))
	return object.Metadata.Name
}

const root = "must-gather.local.1/registry-example-sha256-abc/"

func mustGather() files {
	tree := files{
		root + "namespaces/a/pods/p/c/c/logs/current.log":                       []byte("apiVersion: v1\nmetadata: ["),
		root + "cluster-scoped-resources/config.openshift.io/nodes.yaml":        []byte("apiVersion: config.openshift.io/v1\nkind: Node\nmetadata: {name: cluster}\n"),
		root + "machine_config_ondisk/worker-0/mcs-machine-config-content.json": []byte(`{"kind":"MachineConfig","metadata":{"name":"from-a-disk"}}`),
	}
	for _, o := range objects {
		group := "machineconfiguration.openshift.io/"
		if o.Kind == "Node" {
			group = "core/"
		}
		tree[root+"cluster-scoped-resources/"+group+strings.ToLower(o.Kind)+"s/"+nameOf(o)+".yaml"] = must(yaml.JSONToYAML(o.JSON))
	}
	return tree
}

func insights() files {
	tree := files{"config/clusteroperator/dns.json": []byte(`{"metadata":{"name":"dns"}}`)}
	for _, o := range objects {
		dir := map[string]string{"Node": "node", "MachineConfig": "machineconfigs", "MachineConfigPool": "machineconfigpools"}[o.Kind]
		tree["config/"+dir+"/"+nameOf(o)+".json"] = bytes.Replace(o.JSON, []byte(`"kind": "`+o.Kind+`",`), nil, 1)
	}
	return tree
}

func (f files) tar() []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(0, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name])), Mode: 0o600}))
		must(archive.Write(f[name]))
	}
	must(0, archive.Close())
	return out.Bytes()
}

func (f files) zip() []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, data := range f {
		must(must(archive.Create(name)).Write(data))
	}
	must(0, archive.Close())
	return out.Bytes()
}

func compress(data []byte, with func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	writer := with(&out)
	must(writer.Write(data))
	must(0, writer.Close())
	return out.Bytes()
}

func gz(data []byte) []byte {
	return compress(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func (f files) read(t *testing.T, limits dump.Limits) (*cluster.Snapshot, []string, error) {
	return (&dump.Reader{Limits: limits}).Read(t.Context(), []string{f.write(t)})
}

func fromStdin(t *testing.T, data []byte, limits dump.Limits) (*cluster.Snapshot, []string, error) {
	return (&dump.Reader{Limits: limits, Stdin: bytes.NewReader(data)}).Read(t.Context(), []string{dump.Stdin})
}

func joined(separator string, convert func([]byte) ([]byte, error)) []byte {
	var parts [][]byte
	for _, o := range objects {
		parts = append(parts, must(convert(o.JSON)))
	}
	return bytes.Join(parts, []byte(separator))
}

func streams() files {
	same := func(data []byte) ([]byte, error) { return data, nil }
	crlf := bytes.ReplaceAll(asYAML, []byte("\n"), []byte("\r\n"))
	return files{
		"list.yaml": asYAML, "json-named.yaml": recording, "no-extension": asYAML,
		"documents.yaml": joined("---\n", yaml.JSONToYAML), "cat.yaml": joined("", yaml.JSONToYAML),
		"stream.json": joined("\n", same), "json-documents.yaml": joined("\n---\n", same), "array.json": slices.Concat([]byte("["), joined(",", same), []byte("]")),
		"bom-crlf.yaml":   slices.Concat([]byte("\ufeff"), crlf),
		"powershell.yaml": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)),
		"utf16be.json":    must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(recording)),
		"fenced.json":     slices.Concat([]byte("```json\n"), recording, []byte("\n```\n")),
		"twice.yaml":      slices.Concat(asYAML, []byte("---\n"), asYAML),
		"list.yaml.gz":    gz(asYAML),
		"a.tar":           mustGather().tar(), "a.tar.gz": gz(mustGather().tar()), "a.zip": mustGather().zip(),
		"a.tar.xz":        compress(mustGather().tar(), func(w io.Writer) io.WriteCloser { return must(xz.NewWriter(w)) }),
		"nested.zip":      files{"case/inner.tar.gz": gz(mustGather().tar())}.zip(),
		"insights.tar.gz": gz(insights().tar()),
	}
}

func TestEveryFormGivesTheSameSnapshot(t *testing.T) {
	want, _, err := fromStdin(t, recording, dump.DefaultLimits)
	NewWithT(t).Expect(want.Nodes, err).To(HaveLen(3))
	same := func(t *testing.T, got *cluster.Snapshot, warnings []string, err error) {
		t.Helper()
		NewWithT(t).Expect(got, warnings, err).To(Equal(want))
	}
	for name, data := range streams() {
		t.Run(name, func(t *testing.T) {
			got, warnings, err := fromStdin(t, data, dump.DefaultLimits)
			same(t, got, warnings, err)
			got, warnings, err = files{"deep/down/" + name: data}.read(t, dump.DefaultLimits)
			same(t, got, warnings, err)
		})
	}
	got, warnings, err := mustGather().read(t, dump.DefaultLimits)
	same(t, got, warnings, err)
}

func TestArchiveSparesTheRendersThatNothingNames(t *testing.T) {
	const old = "rendered-worker-0a1b"
	tree := mustGather()
	tree[root+"cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs/"+old+".yaml"] = []byte("metadata: {name: " + old + "}\nspec: {fips: true}")
	want, _, err := tree.read(t, dump.DefaultLimits)
	g := NewWithT(t)
	g.Expect(want.Configs, err).NotTo(HaveKey(old))
	g.Expect(fromStdin(t, gz(tree.tar()), dump.DefaultLimits)).To(Equal(want))

	full := dump.DefaultLimits
	full.Buffered = 10
	got, _, err := fromStdin(t, gz(tree.tar()), full)
	g.Expect(got.Configs, err).To(And(HaveKey(old), HaveLen(len(want.Configs)+1)))
}

func TestDamageIsNamedAndTheRestIsRead(t *testing.T) {
	g := NewWithT(t)
	tree := mustGather()
	const damaged = root + "cluster-scoped-resources/core/nodes/worker-2.yaml"
	tree[damaged] = []byte("metadata: {name: 'hunter2\n\t[")
	s, warnings, err := tree.read(t, dump.DefaultLimits)
	g.Expect(warnings, err).To(ConsistOf(And(ContainSubstring(damaged), Not(ContainSubstring("hunter2")))))
	g.Expect(s.Nodes).To(HaveLen(2))
	g.Expect(diagnosis.Diagnose(s).Findings).To(ConsistOf(HaveField("Culprits", ConsistOf("10-crio-default-env"))))

	s, warnings, err = fromStdin(t, bytes.Replace(asYAML, []byte("name: worker-1"), []byte("name: ["), 1), dump.DefaultLimits)
	g.Expect(warnings, err).To(HaveLen(1))
	g.Expect(s.Nodes).To(HaveLen(2))

	archive := mustGather().tar()
	s, warnings, err = fromStdin(t, archive[:len(archive)-2000], dump.DefaultLimits)
	g.Expect(warnings, err).To(ContainElement(ContainSubstring("cut short")))
	g.Expect(s.Nodes).To(HaveLen(3))
}

func TestAMalformedTimeIsNamed(t *testing.T) {
	_, warnings, err := fromStdin(t, healthy(pool("creationTimestamp: 31/01/2026", render1)), dump.DefaultLimits)
	NewWithT(t).Expect(warnings, err).To(ConsistOf(ContainSubstring("a MachineConfigPool has a time that is not written like")))
}

func TestDamagedOrHollowRenderIsNotTakenForDeleted(t *testing.T) {
	for _, damage := range []string{"{", "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata: {name: NAME}\n"} {
		tree := mustGather()
		for name := range tree {
			if render := strings.TrimSuffix(filepath.Base(name), ".yaml"); strings.HasPrefix(render, "rendered-worker-52") {
				tree[name] = []byte(strings.Replace(damage, "NAME", render, 1))
			}
		}
		s, _, err := tree.read(t, dump.DefaultLimits)
		NewWithT(t).Expect(diagnosis.Diagnose(s).Findings, err).To(ConsistOf(HaveField("Cause", BeEquivalentTo("PathConflict"))))
	}
}

func TestRedactedConfigsGiveTheSameAnswer(t *testing.T) {
	redacted := string(must(json.Marshal(json.RawMessage(recording))))
	for _, contents := range []string{`{"source":"data:,"}`, `"#foo"`, `"[Service]\nExecStart=/usr/bin/kubelet\n"`} {
		NewWithT(t).Expect(redacted).To(ContainSubstring(contents))
		redacted = strings.ReplaceAll(redacted, contents, `{"_REDACTED":"This field has been redacted","length":4}`)
	}
	s, warnings, err := fromStdin(t, []byte(redacted), dump.DefaultLimits)
	NewWithT(t).Expect(diagnosis.Diagnose(s).Findings, warnings, err).To(ConsistOf(And(
		HaveField("Cause", BeEquivalentTo("PathConflict")), HaveField("Culprits", ConsistOf("10-crio-default-env")))))
}

func TestPoolAloneTellsOfItsNodes(t *testing.T) {
	const message = `Node a is reporting: \"content mismatch for file \\\"/etc/x\\\"\", Node b is reporting: \"failed to drain node: b after 1 hour\", ` +
		`Node a is reporting: \"content mismatch for file \\\"/etc/x\\\"\"`
	pool := `{"kind":"MachineConfigPool","metadata":{"name":"worker"},"status":{"conditions":[{"type":"NodeDegraded","status":"True","message":"` + message + `"}]}}`
	s, _, err := fromStdin(t, []byte(pool), dump.DefaultLimits)
	NewWithT(t).Expect(diagnosis.Diagnose(s).Findings, err).To(HaveExactElements(
		And(HaveField("Subject.Name", "a"), HaveField("Cause", BeEquivalentTo("FileDrift")), HaveField("Actions", BeEmpty())),
		And(HaveField("Subject.Name", "b"), HaveField("Cause", BeEquivalentTo("DrainBlocked")))))
}

func TestTimeIsTheDumps(t *testing.T) {
	tree := mustGather()
	tree["must-gather.local.1/timestamp"] = []byte("2030-01-02 03:04:05.678 +0100 CET m=+0.1\n")
	s, _, err := tree.read(t, dump.DefaultLimits)
	NewWithT(t).Expect(s.Now, err).To(BeTemporally("~", time.Date(2030, 1, 2, 2, 4, 5, 0, time.UTC), time.Second))
}

func TestNothingIsNotHealthy(t *testing.T) {
	for _, input := range []string{"", "hello", "{}", "apiVersion: v1\nkind: List\nitems: []\n", string(objects[len(objects)-1].JSON), "\x00\x01\x02\x03\x04"} {
		_, _, err := fromStdin(t, []byte(input), dump.DefaultLimits)
		NewWithT(t).Expect(err).To(MatchError(dump.ErrNothing), input)
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range streams() {
		f.Add(data)
	}
	before, after := beforeAndAfter(5, 9)
	f.Add(list(slices.Concat(before, after, []string{operator(1, "True"), request(1, ""), nodeReport(1, "True")})...))
	f.Add(files{"a.yaml": healthy(drainingNode), "b.yaml": list(after...), "mcc.log": drainLog, "mcd.log": osError("no such host")}.tar())
	f.Fuzz(func(t *testing.T, data []byte) {
		small := dump.DefaultLimits
		small.File, small.Parsed, small.Unpacked, small.Buffered, small.Entries, small.Nesting = 1<<20, 4<<20, 8<<20, 1<<20, 1000, 2
		s, _, err := fromStdin(t, data, small)
		if err != nil {
			return
		}
		seen := map[string]bool{}
		for _, finding := range diagnosis.Diagnose(s).Findings {
			if seen[finding.Subject.String()] || finding.Cause == "" {
				t.Errorf("%s has a second finding, or one with no cause", finding.Subject)
			}
			seen[finding.Subject.String()] = true
		}
	})
}
