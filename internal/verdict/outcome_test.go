package verdict_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/change"
	"mcremediation.io/operator/internal/verdict"
)

var a, b = change.Ref{Kind: change.KindConfig, Name: "a"}, change.Ref{Kind: change.KindConfig, Name: "b"}

func place(path string, line int) verdict.Place { return verdict.Place{Path: path, Line: line} }

// judged returns the outcome of a preview of a, which has a copy, and of b.
func judged(preview change.Preview) *verdict.Outcome {
	details := map[string]verdict.Place{"/etc/a": place("a.yaml", 5), "a.conf": place("a.yaml", 6), "wasm": place("a.yaml", 7), "config": place("a.yaml", 8)}
	batch := verdict.Batch{Sources: map[change.Ref][]verdict.Source{
		a: {{Place: place("a.yaml", 1), Details: details}, {Place: place("copy.yaml", 1)}}, b: {{Place: place("b.yaml", 1)}},
	}}
	o := verdict.New()
	o.Mark(verdict.Sound, "", append(batch.Sources[a], batch.Sources[b]...)...)
	o.Add(batch, preview)
	o.Add(batch, preview)
	return o
}

func TestAFindingIsKeptOnceAtItsBestLine(t *testing.T) {
	for line, f := range map[int]change.Finding{
		5: {Path: "/etc/a"}, 6: {Path: "/etc/systemd/system/a.service.d/a.conf"},
		7: {Finding: v1alpha1.Finding{Summary: "The config asks for wasm."}}, 1: {Path: "/etc/other"},
	} {
		f.Objects = []change.Ref{a}
		o := judged(change.Preview{Findings: []change.Finding{f}})
		NewWithT(t).Expect(o.Findings).To(ConsistOf(HaveField("Places", ConsistOf(place("a.yaml", line), place("copy.yaml", 1)))))
		NewWithT(t).Expect(o.Files).To(HaveExactElements(HaveField("Verdict", verdict.Faulty), HaveField("Verdict", verdict.Faulty), HaveField("Verdict", verdict.Sound)))
	}
}

func TestWhatNamesNoObjectLeavesNoFileSound(t *testing.T) {
	for _, preview := range []change.Preview{{Unjudged: []change.Remark{{Text: "Why."}}}, {Findings: []change.Finding{{}}}} {
		NewWithT(t).Expect(judged(preview).Files).To(HaveEach(HaveField("Verdict", verdict.NotJudged)))
	}
	NewWithT(t).Expect(judged(change.Preview{Notes: []change.Remark{{Text: "Why."}}}).Files).To(HaveEach(HaveField("Verdict", verdict.Sound)))
}
