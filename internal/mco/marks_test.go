package mco_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

// These texts are stored on Nodes, so every later release must read them.
func TestReadNodeTakesOurMarksApart(t *testing.T) {
	const reason = "unexpected on-disk state validating against rendered-worker-b"
	for suffix, note := range map[string]cluster.Note{
		"": cluster.NoNote,
		" [mcremediation: waiting for the next report]": cluster.NoteAsked,
		" [mcremediation: repaired since this report]":  cluster.NoteOutdated,
	} {
		n := mco.ReadNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{
			mco.ReasonAnnotation:        reason + suffix,
			mco.DesiredConfigAnnotation: "rendered-worker-b.parked-by-mcremediation",
			// The command by hand leaves an empty name, and can repeat one.
			v1alpha1.AbandonedConfigsAnnotation: ",rendered-worker-b, rendered-worker-c,rendered-worker-b,99-source",
		}}})
		NewWithT(t).Expect(n).To(And(
			HaveField("Reason", reason), HaveField("Note", note), HaveField("DesiredConfig", "rendered-worker-b"), HaveField("Parked", true),
			HaveField("Abandoned", []string{"rendered-worker-b", "rendered-worker-c"}),
		))
	}
}
