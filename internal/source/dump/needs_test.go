package dump_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
)

func TestTheRendersInANodesMarkAreRead(t *testing.T) {
	const earlier, unnamed = "rendered-worker-3", "rendered-worker-4"
	marked := strings.Replace(node("w2", 1, render1), "annotations: {", "annotations: {"+v1alpha1.AbandonedConfigsAnnotation+": '"+earlier+","+render2+"', ", 1)
	tree("mg", healthy(marked, config(render2), config(earlier), config(unnamed))).inEachForm(t, func(t *testing.T, o outcome) {
		NewWithT(t).Expect(o.Configs, o.err).To(And(HaveKey(render2), HaveKey(earlier), Not(HaveKey(unnamed))))
	})
}
