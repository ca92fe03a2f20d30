package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/report"
	"mcremediation.io/operator/internal/text/terminal"
)

func onNode(name string, f v1alpha1.Finding) diagnosis.Finding {
	f.Subject, f.Nodes, f.Pool = v1alpha1.Subject{Kind: v1alpha1.SubjectNode, Name: name}, []string{name}, "worker"
	return diagnosis.Finding{Finding: f}
}

func textOf(findings ...diagnosis.Finding) string {
	return report.OfDiagnosis(&cluster.Snapshot{}, diagnosis.Report{Findings: findings}, nil).Text(terminal.Style{})
}

func TestClusterAndGapsAreReported(t *testing.T) {
	g := NewWithT(t)
	s, found := &cluster.Snapshot{ID: "0a1b", Version: "4.20.3"}, diagnosis.Report{NotExamined: []string{"OperatorDegraded: no ClusterOperator."}}
	d := report.OfDiagnosis(s, found, nil)
	g.Expect(json.Marshal(d)).To(MatchJSON(`{"cluster":{"id":"0a1b","version":"4.20.3"},"findings":[],"notExamined":["OperatorDegraded: no ClusterOperator."]}`))
	g.Expect(d.Incomplete()).To(BeFalse())
	g.Expect(d.Text(terminal.Style{})).To(Equal(
		"Cluster 0a1b, version 4.20.3\n\nNot examined:\n  OperatorDegraded: no ClusterOperator.\n\nNothing is stuck in 0 pools and 0 nodes.\n"))
	g.Expect(json.Marshal(report.OfDiagnosis(&cluster.Snapshot{}, diagnosis.Report{}, nil))).To(MatchJSON(`{"findings":[]}`))

	for _, d := range []report.Diagnosis{
		report.OfDiagnosis(s, diagnosis.Report{Unjudged: []string{"The drain."}}, nil),
		report.OfDiagnosis(s, found, []string{"nodes.yaml: cut short"}),
	} {
		g.Expect(d.Incomplete()).To(BeTrue())
		g.Expect(d.Text(terminal.Style{})).NotTo(ContainSubstring("Nothing is stuck"))
	}
}

func TestEqualFindingsShareAnEntryAndSayEachLineOnce(t *testing.T) {
	var findings []diagnosis.Finding
	for _, name := range []string{"a", "b"} {
		findings = append(findings, onNode(name, v1alpha1.Finding{Cause: v1alpha1.CauseUnknown, Summary: "It says: exit status 1.", Evidence: []v1alpha1.Evidence{
			{Source: "reason of Node/" + name, Text: "exit status 1"},
			{Source: "log of Pod/daemon-" + name, Text: "no such host"},
			{Source: "log of Pod/controller", Text: "no such host"},
		}}))
	}
	NewWithT(t).Expect(textOf(findings...)).To(Equal(`Unknown  2 nodes in pool worker
  Why:      It says: exit status 1.
  Evidence: log of Pod/daemon-a:
              no such host
  Nodes:    a and b
`))
}

func TestADangerousBlockerIsNotHiddenInAGroup(t *testing.T) {
	blocked := func(i int, b v1alpha1.Blocker) diagnosis.Finding {
		return onNode(fmt.Sprint("n", i), v1alpha1.Finding{Cause: v1alpha1.CauseDrainBlocked, Summary: "Blocked.", Blockers: []v1alpha1.Blocker{b}})
	}
	var findings []diagnosis.Finding
	for i := range 5 {
		findings = append(findings, blocked(i, v1alpha1.Blocker{Kind: v1alpha1.BlockerFinalizer, Pod: fmt.Sprint("web/web-", i)}))
	}
	findings = append(findings, blocked(5, v1alpha1.Blocker{Kind: v1alpha1.BlockerStorage, Pod: "ceph/osd-0", Budget: "ceph/osd", Owner: "CephCluster/main"}))
	NewWithT(t).Expect(textOf(findings...)).To(And(
		ContainSubstring("5 nodes in pool worker"), ContainSubstring("Blockers: Finalizer: pod web/web-0\n"),
		ContainSubstring("Blockers: Storage: pod ceph/osd-0, budget ceph/osd, managed by CephCluster/main\n")))
}

func TestManyLikeGapsDoNotHideAnother(t *testing.T) {
	lines := []string{"The config of a", "The config of b", "What blocks the a", "What blocks the b", "What blocks the c", "What blocks the d", "Whether"}
	NewWithT(t).Expect(report.Abridged(lines)).To(HaveExactElements("The config of a", "The config of b", "What blocks the a", ContainSubstring("3 more"), "Whether"))
}

func TestTheOperatorIsASubject(t *testing.T) {
	NewWithT(t).Expect(textOf(diagnosis.Finding{Finding: v1alpha1.Finding{
		Cause: v1alpha1.CauseOperatorDegraded, Subject: v1alpha1.Subject{Kind: v1alpha1.SubjectClusterOperator, Name: "machine-config"}, Nodes: []string{"worker-1"},
	}})).To(Equal("OperatorDegraded  ClusterOperator machine-config\n  Nodes:    worker-1\n"))
}

func TestWrapKeepsCommandsWhole(t *testing.T) {
	g := NewWithT(t)
	const (
		patch    = `oc patch mcp/worker --type=merge -p '{"spec": {"paused": false, "maxUnavailable": 1}}'`
		uncordon = "oc adm uncordon master-0"
		advice   = "If the node's work is over, run " + patch + ", and wait. Then run: " + uncordon + " To read more, run: oc mcr explain Stalled"
	)
	for width := 10; width < 200; width++ {
		lines := report.Wrap(advice, width)
		g.Expect(strings.Join(lines, " ")).To(Equal(advice))
		g.Expect(strings.Join(lines, "\n")).To(And(ContainSubstring(patch), ContainSubstring(uncordon+"\n"), HaveSuffix("oc mcr explain Stalled")), "at width %d", width)
	}
	g.Expect(report.Wrap("oc mcr repair restores the node's files. It asks first.", 20)).To(Equal([]string{"oc mcr repair restores the node's files.", "It asks first."}))
	g.Expect(report.Wrap("Run `a b: C d` or `e f`, not `g h", 3)).To(Equal([]string{"Run", "`a b: C d`", "or", "`e f`,", "not", "`g", "h"}))
	g.Expect(report.Wrap("one two three", 7)).To(Equal([]string{"one two", "three"}))
}

func TestTheOperatorsFindingBearsOnItsNodesAndEveryPool(t *testing.T) {
	finding := &v1alpha1.Finding{Subject: v1alpha1.Subject{Kind: v1alpha1.SubjectClusterOperator, Name: "machine-config"}, Nodes: []string{"worker-1"}}
	for subject, shown := range map[v1alpha1.Subject]bool{
		{Kind: v1alpha1.SubjectNode, Name: "worker-1"}: true,
		{Kind: v1alpha1.SubjectNode, Name: "worker-2"}: false,
		{Kind: v1alpha1.SubjectPool, Name: "infra"}:    true,
	} {
		NewWithT(t).Expect(report.Focus{Subjects: []v1alpha1.Subject{subject}}.Shows(finding)).To(Equal(shown), subject.Name)
	}
}
