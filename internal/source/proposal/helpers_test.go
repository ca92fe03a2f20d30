package proposal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/pick"
	"mcremediation.io/operator/internal/source/proposal"
	"mcremediation.io/operator/internal/verdict"
)

const mcoVersion = "apiVersion: machineconfiguration.openshift.io/v1\n"

// config is a worker's MachineConfig. Its spec starts on line 7.
func config(name string, spec ...string) string {
	return mcoVersion + "kind: MachineConfig\nmetadata:\n  name: " + name + "\n  labels: {machineconfiguration.openshift.io/role: worker}\nspec:\n" + indent(2, spec...)
}

// ignition is a config whose sections start on line 9.
func ignition(version string, sections ...string) string {
	return config("a", "config:", "  ignition: {version: "+version+"}", indent(2, sections...))
}

func pool(name string, spec ...string) string {
	return mcoVersion + "kind: MachineConfigPool\nmetadata: {name: " + name + "}\nspec:\n" + indent(2, spec...)
}

func other(apiVersion, kind string, rest ...string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: other}\n", apiVersion, kind) + indent(0, rest...)
}

var (
	nosmt     = config("a", "kernelArguments: [nosmt]")
	quiet     = config("a", "kernelArguments: [quiet]")
	configMap = other("v1", "ConfigMap")
)

func indent(columns int, texts ...string) string {
	var out strings.Builder
	for _, text := range texts {
		for line := range strings.Lines(text) {
			out.WriteString(strings.Repeat(" ", columns) + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return out.String()
}

func listItem(text string) string { return "- " + indent(2, text)[2:] }

// tree is files by their paths.
type tree map[string]string

// enter saves the files, and makes their directory the working one.
func (files tree) enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(name), 0o755)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
	}
}

// reading is the result of a request.
type reading struct {
	*verdict.Outcome
	batches []verdict.Batch
}

func (files tree) read(t *testing.T, paths ...string) reading {
	t.Helper()
	files.enter(t)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	return readPaths(t, paths...)
}

func readPaths(t *testing.T, paths ...string) reading {
	t.Helper()
	return read(t, proposal.Request{Paths: paths})
}

func read(t *testing.T, request proposal.Request) reading {
	t.Helper()
	outcome, batches, err := proposal.Read(request)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return reading{outcome, batches}
}

const (
	sound, faulty, notJudged  = verdict.Sound, verdict.Faulty, verdict.NotJudged
	unrelated, part, excluded = verdict.Unrelated, verdict.Part, verdict.Excluded
)

type verdicts = map[string]verdict.Verdict

func (r reading) verdicts() verdicts {
	byPath := verdicts{}
	for _, f := range r.Files {
		byPath[f.Path] = f.Verdict
	}
	return byPath
}

// said is all that it has to say, with the places first.
func (r reading) said() string {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprint(f.Places, " ", f.Summary, " ", f.Advice))
	}
	lines = append(append(lines, pick.Names(r.Unjudged, verdict.Remark.String)...), pick.Names(r.Notes, verdict.Remark.String)...)
	return strings.Join(lines, "\n")
}

// applied has the names of the configs of each batch that would be applied.
func (r reading) applied() (names [][]string) {
	for _, b := range r.batches {
		if !b.Unapplied {
			names = append(names, cluster.ConfigNames(b.Proposal.Configs))
		}
	}
	return names
}

// fileCase is a file, its verdict, and what must be said of it. Of one with no words, nothing must be said.
type fileCase struct {
	text    string
	verdict verdict.Verdict
	words   []string
}

func is(text string, v verdict.Verdict, words ...string) fileCase { return fileCase{text, v, words} }

func expectEach(t *testing.T, file string, cases map[string]fileCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g, r := NewWithT(t), tree{file: c.text}.read(t)
			g.Expect(r.verdicts()).To(Equal(verdicts{file: c.verdict}), r.said())
			for _, word := range c.words {
				g.Expect(r.said()).To(ContainSubstring(word))
			}
			if len(c.words) == 0 {
				g.Expect(r.said()).To(BeEmpty())
			}
			g.Expect(r.said()).NotTo(ContainSubstring("hunter2"))
		})
	}
}
