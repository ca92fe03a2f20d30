package proposal_test

import (
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/source/proposal"
	"mcremediation.io/operator/internal/verdict"
)

const kustomization = "kustomization.yaml"

func patch(spec string) string {
	return mcoVersion + "kind: MachineConfig\nmetadata: {name: a}\nspec:\n  " + spec + "\n"
}

// overlays has a base, and two overlays of which prod patches it.
func overlays(more tree) tree {
	files := tree{
		"base/" + kustomization: "resources: [a.yaml, other.yaml]", "base/a.yaml": nosmt, "base/other.yaml": configMap,
		"dev/" + kustomization:  "resources: [../base]",
		"prod/" + kustomization: "resources: [../base]\npatches: [{path: patch.yaml}]", "prod/patch.yaml": patch("kernelType: realtime"),
	}
	maps.Copy(files, more)
	return files
}

func TestOverlaysAreJudgedApart(t *testing.T) {
	g, r := NewWithT(t), overlays(tree{"pool.yaml": pool("infra")}).read(t)
	g.Expect(r.said()).To(BeEmpty())
	g.Expect(r.verdicts()).To(Equal(verdicts{
		"base/" + kustomization: part, "base/a.yaml": sound, "base/other.yaml": unrelated, "pool.yaml": sound,
		"dev/" + kustomization: sound, "prod/" + kustomization: sound, "prod/patch.yaml": part,
	}))
	g.Expect(r.batches).To(HaveExactElements(
		And(HaveField("Kustomization", "dev/"+kustomization), HaveField("Proposal.Configs", ConsistOf(HaveField("KernelType", "")))),
		And(HaveField("Kustomization", "prod/"+kustomization), HaveField("Proposal.Configs", ConsistOf(HaveField("KernelType", "realtime")))),
	))
	g.Expect(r.batches).To(HaveEach(HaveField("Proposal.Pools", HaveLen(1))))

	for _, path := range []string{"prod", "prod/" + kustomization} {
		g.Expect(readPaths(t, path).verdicts()).To(And(HaveKeyWithValue("base/a.yaml", sound), HaveKeyWithValue("prod/patch.yaml", part)))
	}
}

func TestKustomizationsWithNothingInCommonGoTogether(t *testing.T) {
	apps := func(dir string) tree {
		return tree{
			"shared/" + kustomization:   "kind: Component\ncommonAnnotations: {a: b}",
			dir + "/a/" + kustomization: "resources: [a.yaml]\ncomponents: [../../shared]", dir + "/a/a.yaml": nosmt,
			dir + "/b/" + kustomization: "resources: [b.yaml]\ncomponents: [../../shared]", dir + "/b/b.yaml": config("b"),
		}
	}
	NewWithT(t).Expect(apps("apps").read(t).applied()).To(Equal([][]string{{"a", "b"}}))
	NewWithT(t).Expect(apps("clusters").read(t).applied()).To(Equal([][]string{{"a"}, {"b"}}))
}

func TestAFaultIsPlacedWhereItIsWritten(t *testing.T) {
	g := NewWithT(t)
	inBase := overlays(tree{"base/a.yaml": config("b") + "---\n" + config("a", "fip: true"), "dev/" + kustomization: "resources: [../base]\nnamePrefix: dev-"}).read(t)
	g.Expect(inBase.Findings).To(And(HaveLen(2), HaveEach(HaveField("Places", ConsistOf(verdict.Place{Path: "base/a.yaml", Line: 14})))))

	twice := overlays(tree{"base/a.yaml": config("a", "fip: true")}).read(t)
	g.Expect(twice.Findings).To(ConsistOf(HaveField("Kustomizations", HaveLen(2))))

	inPatch := overlays(tree{"prod/patch.yaml": patch("fip: true")}).read(t)
	g.Expect(inPatch.Findings).To(ConsistOf(HaveField("Places", ConsistOf(verdict.Place{Path: "prod/patch.yaml", Line: 5}))))
	g.Expect(inPatch.verdicts()).To(And(HaveKeyWithValue("prod/"+kustomization, faulty), HaveKeyWithValue("dev/"+kustomization, sound)))

	const operation = `[{"op": "add", "path": "/spec/fip", "value": true}]`
	inline := overlays(tree{"dev/" + kustomization: "resources: [../base]\npatches:\n- target: {name: a}\n  patch: '" + operation + "'"}).read(t)
	g.Expect(inline.Findings).To(ConsistOf(HaveField("Places", ConsistOf(verdict.Place{Path: "dev/" + kustomization, Line: 4}))))

	inOperation := overlays(tree{"dev/" + kustomization: "resources: [../base]\npatches: [{target: {name: a}, path: op.yaml}]", "dev/op.yaml": operation}).read(t)
	g.Expect(inOperation.Findings).To(ConsistOf(HaveField("Places", ConsistOf(verdict.Place{Path: "dev/op.yaml", Line: 1}))))
}

func TestAKeyTwiceInAKustomizationIsAFault(t *testing.T) {
	r := overlays(tree{"dev/" + kustomization: "resources: [../base]\npatches: [{path: ../prod/patch.yaml}]\npatches: []"}).read(t)
	NewWithT(t).Expect(r.Findings).To(ConsistOf(HaveField("Places", ConsistOf(verdict.Place{Path: "dev/" + kustomization, Line: 3}))))
}

func TestUnlistedFilesAreNamed(t *testing.T) {
	g, r := NewWithT(t), overlays(tree{"prod/forgotten.yaml": config("b"), "prod/old-patch.yaml": patch("fips: true")}).read(t, "prod/"+kustomization)
	g.Expect(r.said()).To(And(ContainSubstring("prod/forgotten.yaml: prod/kustomization.yaml does not list it"), ContainSubstring("prod/old-patch.yaml:1: No kustomization lists")))
	g.Expect(r.applied()).To(Equal([][]string{{"a"}}))
	g.Expect(r.batches[1].Proposal.Configs).To(ConsistOf(HaveField("Name", "a"), HaveField("Name", "b")))
}

func TestKustomizationsThatCannotBeBuilt(t *testing.T) {
	for text, why := range map[string]string{
		"resources: [a.yaml, absent.yaml]\nnamePrefix: a":              "not there",
		"resources: [a.yaml]\nhelmCharts: [{name: a}]":                 "Helm chart",
		"resources: [a.yaml]\ngenerators: [plugin.yaml]":               "plugin PolicyGenerator",
		"resources: [a.yaml]\nresorces: [b.yaml]":                      "not a valid kustomization",
		"resources: [a.yaml, a.yaml]\nnamePrefix: a":                   "same name",
		"resources: [a.yaml, .]\nnamePrefix: a":                        "builds on itself",
		"resources: [a.yaml]\nkind: Component":                         "component",
		"resources: [a.yaml]\npatches: [{patch: 'hunter2: [a]'}]":      "cannot build",
		"configMapGenerator: [{name: a, files: [config=a.yaml]}]":      "into a ConfigMap",
		"resources: [a.yaml]\npatches: [{patch: '" + aliasBomb + "'}]": "aliases",
	} {
		r := tree{kustomization: text, "a.yaml": nosmt, "plugin.yaml": other(policyVersion, "PolicyGenerator")}.read(t)
		NewWithT(t).Expect(r.said()).To(And(ContainSubstring(why), Not(ContainSubstring("hunter2"))))
		NewWithT(t).Expect(r.verdicts()).To(And(HaveKeyWithValue(kustomization, notJudged), HaveKeyWithValue("a.yaml", notJudged)), why)
	}
}

func TestOneBadResourceDoesNotHideTheRest(t *testing.T) {
	r := tree{kustomization: "resources: [a.yaml, b.yaml, c.yaml]", "a.yaml": nosmt, "b.yaml": aliasBomb, "c.yaml": config("c") + config("d")}.read(t)
	NewWithT(t).Expect(r.verdicts()).To(Equal(verdicts{kustomization: notJudged, "a.yaml": sound, "b.yaml": notJudged, "c.yaml": faulty}))
}

func TestAnUnrelatedKustomizationIsNotBuilt(t *testing.T) {
	r := tree{kustomization: "resources: [a.yaml, a.yaml]", "a.yaml": configMap}.read(t)
	NewWithT(t).Expect(r.verdicts()).To(HaveEach(unrelated))
}

func TestBuiltInPluginsRun(t *testing.T) {
	r := tree{
		kustomization: "resources: [a.yaml]\ntransformers: [plugin.yaml]", "a.yaml": nosmt,
		"plugin.yaml": other("builtin", "PatchTransformer", "path: patch.yaml"), "patch.yaml": patch("fips: true"),
	}.read(t)
	NewWithT(t).Expect(r.said()).To(BeEmpty())
	NewWithT(t).Expect(r.batches[0].Proposal.Configs).To(ConsistOf(HaveField("FIPS", true)))
}

func TestNothingIsFetched(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	for _, text := range []string{
		"resources: [URL]", "bases: [URL]", "components: [URL]", "crds: [URL]", "configurations: [URL]", "openapi: {path: URL}",
		"patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "patchesJson6902: [{path: URL, target: {name: a}}]", "replacements: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [URL]}]", "secretGenerator: [{name: a, env: URL}]", "generators: [URL]", "validators: [URL]",
		"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: URL}']",
	} {
		text = strings.ReplaceAll(text, "URL", `"`+server.URL+`/hunter2"`)
		r := tree{kustomization: "resources: [a.yaml, base]", "a.yaml": nosmt, "base/" + kustomization: text}.read(t)
		NewWithT(t).Expect(r.said()).To(And(ContainSubstring("base/kustomization.yaml:1: it has a"), Not(ContainSubstring("hunter2"))), text)
		NewWithT(t).Expect(r.batches).To(BeEmpty(), text)
	}
	NewWithT(t).Expect(requests.Load()).To(BeZero())
}

func TestKustomizeLogsNoSecret(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	r := tree{
		kustomization: "resources: [a.yaml, b.yaml]\nvars: [{name: A, objref: {apiVersion: v1, kind: Secret, name: other}, fieldref: {fieldPath: data}}]",
		"a.yaml":      strings.Replace(nosmt, "metadata:", "metadata:\n  annotations: {a: $(A)}", 1), "b.yaml": other("v1", "Secret", "data: {a: hunter2}"),
	}.read(t)
	NewWithT(t).Expect(r.applied()).To(HaveLen(1))
	NewWithT(t).Expect(logged.String()).NotTo(ContainSubstring("hunter2"))
}

func TestExcludedResourcesAreLeftOut(t *testing.T) {
	tree{kustomization: "resources: [a.yaml, b.yaml]", "a.yaml": nosmt, "b.yaml": other("performance.openshift.io/v2", "PerformanceProfile")}.enter(t)
	r := read(t, proposal.Request{Paths: []string{"."}, Exclude: []string{"b.yaml"}})
	NewWithT(t).Expect(r.verdicts()).To(Equal(verdicts{kustomization: sound, "a.yaml": sound, "b.yaml": excluded}))
}

func TestAClusterThatAnotherBuildsOnIsJudgedToo(t *testing.T) {
	for name, batches := range map[string]int{"prod": 2, "common": 1} {
		r := tree{
			"clusters/" + name + "/" + kustomization: "resources: [a.yaml]", "clusters/" + name + "/a.yaml": nosmt,
			"clusters/staging/" + kustomization: "resources: [../" + name + "]",
		}.read(t)
		NewWithT(t).Expect(r.applied()).To(HaveLen(batches), name)
	}
}

const jsonPatch = "resources: [../base]\npatches:\n- target: {kind: MachineConfig}\n  patch: |\n    - {op: add, path: /spec/fips, value: true}\n"

func TestAnExcludedBaseHidesNoPatch(t *testing.T) {
	overlays(tree{"json/" + kustomization: jsonPatch}).enter(t)
	for overlay, judged := range map[string]int{"prod": 1, "json": 1, "dev": 0} {
		NewWithT(t).Expect(read(t, proposal.Request{Paths: []string{overlay}, Exclude: []string{"base"}}).applied()).To(HaveLen(judged), overlay)
	}
}

func TestAFaultThatAJSONPatchBringsIsPlacedThere(t *testing.T) {
	r := overlays(tree{"json/" + kustomization: jsonPatch}).read(t, "json")
	fips := change.Finding{Objects: []change.Ref{{Kind: change.KindConfig, Name: "a"}}}
	fips.Cause = v1alpha1.CauseFIPSAdded
	r.Add(r.batches[0], change.Preview{Findings: []change.Finding{fips}})
	NewWithT(t).Expect(r.Findings).To(ConsistOf(HaveField("Places", ConsistOf(verdict.Place{Path: "json/" + kustomization, Line: 4}))))
}

func TestOnlyTheSecretsOfNodesMatter(t *testing.T) {
	generator := func(name string) string {
		return "generatorOptions: {disableNameSuffixHash: true}\nsecretGenerator:\n- name: " + name + "\n  namespace: openshift-config\n  envs: [.env]\n"
	}
	g := NewWithT(t)
	g.Expect(tree{kustomization: generator("other")}.read(t).said()).To(BeEmpty())
	g.Expect(tree{kustomization: generator("pull-secret")}.read(t).said()).To(ContainSubstring("not there"))
	g.Expect(tree{kustomization: generator("pull-secret"), ".env": "a=hunter2"}.read(t).said()).To(ContainSubstring("a Secret can change nodes"))
}
