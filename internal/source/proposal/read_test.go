package proposal_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/source/proposal"
	"mcremediation.io/operator/internal/verdict"
)

var aliasBomb = "{a: &a " + strings.Repeat("x", 200_000) + ", b: [" + strings.Repeat("*a,", 20_000) + "]}"

func TestOneBadFileDoesNotHideTheRest(t *testing.T) {
	g := NewWithT(t)
	tree{"1.yaml": aliasBomb, "2.yaml": "", "3.yaml": "a: [\n---\n" + config("b"), "4.yaml": config("a", "extensions: &a [usbguard]", "kernelArguments: *a")}.enter(t)
	g.Expect(os.Truncate("2.yaml", 129<<20)).To(Succeed())
	r := readPaths(t, "absent.yaml", ".")
	g.Expect(r.verdicts()).To(Equal(verdicts{"absent.yaml": notJudged, "1.yaml": notJudged, "2.yaml": notJudged, "3.yaml": notJudged, "4.yaml": sound}))
	g.Expect(r.applied()).To(Equal([][]string{{"b", "a"}}))
}

func TestAManifestThatOcWouldPassOverGetsANote(t *testing.T) {
	r := tree{"a.yam": "# mine\n---\n" + nosmt, "README.md": "Apply this:\n" + nosmt}.read(t)
	NewWithT(t).Expect(r.Notes).To(ConsistOf(HaveField("Places", ConsistOf(verdict.Place{Path: "a.yam"}))))
}

func TestTwoFilesWithOneName(t *testing.T) {
	g := NewWithT(t)
	together := tree{"a.yaml": nosmt, "b.yaml": quiet}.read(t)
	g.Expect(together.Findings).To(ConsistOf(HaveField("Places", ConsistOf(verdict.Place{Path: "a.yaml", Line: 1}, verdict.Place{Path: "b.yaml", Line: 1}))))
	g.Expect(together.batches).To(And(HaveLen(2), HaveEach(HaveField("Unapplied", true))), "each is still judged")
	g.Expect(tree{"a/a.yaml": nosmt, "b/a.yaml": quiet}.read(t).verdicts()).To(HaveEach(notJudged))

	copies := tree{"a.yaml": nosmt, "b.yaml": "# a copy\n" + nosmt}.read(t, ".", "a.yaml")
	g.Expect(copies.verdicts()).To(Equal(verdicts{"a.yaml": sound, "b.yaml": sound}))
	g.Expect(copies.applied()).To(Equal([][]string{{"a"}}))
}

func TestLinks(t *testing.T) {
	g := NewWithT(t)
	tree{"repo/sub/a.yaml": nosmt, "outside/b.yaml": config("b")}.enter(t)
	for link, target := range map[string]string{"repo/loop": ".", "repo/out": "../outside", "repo/z.yaml": "sub/a.yaml", "repo/broken.yaml": "absent"} {
		g.Expect(os.Symlink(target, link)).To(Succeed())
	}
	g.Expect(readPaths(t, "repo").verdicts()).To(Equal(verdicts{"repo/sub/a.yaml": sound, "repo/loop": unrelated, "repo/out": notJudged, "repo/broken.yaml": notJudged}))
}

func TestExclusions(t *testing.T) {
	tree{"repo/a.yaml": nosmt, "repo/docs/deep/b.yml": config("b")}.enter(t)
	for pattern, count := range map[string]int{
		"*.yml": 1, "docs": 1, "docs/": 1, "docs/**": 1, "docs/*": 1, "./repo/docs": 1, "**/deep/*": 1, "deep": 1, "*.{yaml,yml}": 2, "repo": 2, "deep/b.yml": 0, "doc": 0,
	} {
		NewWithT(t).Expect(proposal.CheckPattern(pattern)).To(Succeed())
		NewWithT(t).Expect(read(t, proposal.Request{Paths: []string{"repo"}, Exclude: []string{pattern}}).Count(excluded)).To(Equal(count), pattern)
	}
	NewWithT(t).Expect(proposal.CheckPattern("[a")).NotTo(Succeed())
}

func TestDeletionsAreNamedAsForOc(t *testing.T) {
	for argument, kind := range map[string]change.Kind{
		"a": change.KindConfig, "mc/a": change.KindConfig, "machineconfig.machineconfiguration.openshift.io/a": change.KindConfig,
		"MachineConfigPools.v1.machineconfiguration.openshift.io/a": change.KindPool, "kubeletconfigs/a": change.KindKubeletConfig, "ctrcfg/a": change.KindRuntimeConfig,
	} {
		NewWithT(t).Expect(proposal.ParseDeletion(argument)).To(Equal(change.Ref{Kind: kind, Name: "a"}))
	}
	for _, argument := range []string{"", "mc/", "node/a", "mc.example.com/a", "mc/a/b", "a,b"} {
		NewWithT(t).Expect(proposal.ParseDeletion(argument)).Error().To(HaveOccurred(), argument)
	}
}

func TestOnlyTheCLIHasButaneAndKustomize(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", "../../../cmd/manager", "../../../cmd/node-agent").Output()
	NewWithT(t).Expect(string(packages), err).To(And(ContainSubstring("internal/mco"), Not(MatchRegexp("coreos/butane|sigs.k8s.io/kustomize"))))
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		nosmt, nosmt + quiet, pool("a", "paused: true"), policy("musthave", nosmt), butaneFile("inline: a"), "{{ a }}", `{"kind":"List","items":[{}]}`,
		ignition("2.2.0", "storage:", "  files:", "  - &a {path: /a}", "  - {<<: *a, mod: 1}"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		t.Chdir(t.TempDir()) // where Butane looks for local files
		g, r := NewWithT(t), read(t, proposal.Request{Paths: []string{proposal.Stdin}, Stdin: strings.NewReader(input)})
		for _, b := range r.batches {
			r.Add(b, change.CheckAlone("4.20", b.Proposal))
		}
		g.Expect(r.Files).To(HaveLen(1))
		g.Expect(r.Files[0].Verdict == faulty).To(Equal(len(r.Findings) > 0 && len(r.Findings[0].Places) > 0), "a finding and its file disagree")
		if r.Files[0].Verdict == unrelated {
			g.Expect(r.batches).To(BeEmpty())
			g.Expect(r.Unjudged).To(BeEmpty())
		}
	})
}
