package proposal_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/verdict"
)

// butane has its sections from line 6.
func butane(sections ...string) string {
	return "variant: openshift\nversion: 4.18.0\nmetadata:\n  name: a\n  labels: {machineconfiguration.openshift.io/role: worker}\n" + indent(0, sections...)
}

func butaneFile(contents string) string {
	return butane("storage:", "  files:", "  - path: /etc/a", "    contents: {"+contents+"}")
}

func TestButane(t *testing.T) {
	expectEach(t, "a.bu", map[string]fileCase{
		"sound":           is(butaneFile("inline: '{{ hunter2 }}'"), sound),
		"an unused key":   is(butaneFile("inlin: hunter2"), faulty, "a.bu:9", "contents.inlin"),
		"a refusal":       is(butane("storage:", "  files:", "  - path: etc/a"), faulty, "a.bu:8", "not absolute"),
		"a bad unit":      is(butane("systemd: {units: [{name: a.service, contents: '[hunter2'}]}"), faulty, "a.bu:6"),
		"a bad source":    is(butaneFile("source: 'data:hunter2 x'"), faulty, "a.bu:9"),
		"a wrong type":    is(butane("storage:", "  files: hunter2"), faulty, "a.bu:7"),
		"a key twice":     is(butane("storage: {}", "storage: {}"), faulty, "a.bu:7"),
		"a decimal mode":  is(butane("storage: {files: [{path: /etc/a, mode: 644}]}"), faulty, "mode"),
		"a short version": is(strings.Replace(butane(), "4.18.0", "4.18", 1), faulty, "a.bu:2"),
		"a later version": is(strings.Replace(butane(), "4.18.0", "9.0.0", 1), notJudged, "a.bu:2", "does not know"),
		"another variant": is("variant: fcos\nversion: 1.5.0\n", notJudged, "variant openshift"),
		"no local file":   is(butaneFile("local: absent"), notJudged, "a.bu:9", "--files-dir"),
		"a file outside":  is(butaneFile("local: ../a"), notJudged, "--files-dir"),
	})
	expectEach(t, "a.yaml", map[string]fileCase{"under another name": is(butaneFile("inline: a"), sound)})
}

func TestButaneTakesLocalFilesFromItsOwnDirectory(t *testing.T) {
	g, r := NewWithT(t), tree{"src/a.bu": butaneFile("local: a.json"), "src/a.json": "{ broken"}.read(t)
	g.Expect(r.verdicts()).To(Equal(verdicts{"src/a.bu": sound, "src/a.json": part}))
	g.Expect(r.batches[0].Sources[change.Ref{Kind: change.KindConfig, Name: "a"}][0].Details).To(HaveKeyWithValue("/etc/a", verdict.Place{Path: "src/a.bu", Line: 8}))

	g.Expect(os.Truncate("src/a.json", 129<<20)).To(Succeed())
	g.Expect(readPaths(t, "src/a.bu").said()).To(ContainSubstring("128 MiB"))
}

func TestButaneBesideItsOutput(t *testing.T) {
	contents := strings.Repeat("a", 500) // which Butane compresses
	source, output := butaneFile("inline: "+contents), ignition("3.4.0", "storage: {files: [{path: /etc/a, contents: {source: 'data:,"+contents+"'}}]}")
	g, stale := NewWithT(t), butaneFile("inline: b")
	g.Expect(tree{"a.bu": source, "a.yaml": output}.read(t).verdicts()).To(HaveEach(sound))
	g.Expect(tree{"a.bu": stale, "a.yaml": output}.read(t).verdicts()).To(HaveEach(faulty))

	const labelled = "resources: [a.yaml]\nlabels: [{pairs: {a: b}}]"
	g.Expect(tree{"src/a.bu": source, "a.yaml": output, "kustomization.yaml": labelled}.read(t).said()).To(BeEmpty())
	g.Expect(tree{"src/a.bu": stale, "a.yaml": output, "kustomization.yaml": labelled}.read(t).said()).To(ContainSubstring("Run butane again"))
}
