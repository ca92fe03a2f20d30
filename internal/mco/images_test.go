package mco_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func TestRecordOfRebuildsKeepsTheLatest(t *testing.T) {
	g, object := NewWithT(t), &mcfgv1.MachineOSConfig{}
	for i := range 60 {
		object.Annotations = mco.RebuildRequest(mco.ReadImageConfig(object), cluster.BuildRef{Name: fmt.Sprint("build-", i), UID: "uid"})
	}
	config := mco.ReadImageConfig(object)
	g.Expect(config.RebuildAsked).To(BeTrue())
	g.Expect(config.Rebuilt).To(And(HaveLen(50), ContainElement(cluster.BuildRef{Name: "build-59", UID: "uid"})))
	g.Expect([]bool{config.HasRebuilt("build-9"), config.HasRebuilt("build-10")}).To(Equal([]bool{false, true}))
}

func TestRebuildRequestNamesTheBuildOnlyIfTheMCODoesNot(t *testing.T) {
	g, build := NewWithT(t), cluster.BuildRef{Name: "build"}
	g.Expect(mco.RebuildRequest(&cluster.ImageConfig{}, build)).To(HaveKeyWithValue(mco.CurrentBuildAnnotation, "build"))
	g.Expect(mco.RebuildRequest(&cluster.ImageConfig{CurrentBuild: "build"}, build)).NotTo(HaveKey(mco.CurrentBuildAnnotation))
}

func TestImagesAreReadWithoutCredentials(t *testing.T) {
	const image = "registry.example/ns/os@sha256:1"
	g, node, config := NewWithT(t), &corev1.Node{}, &mcfgv1.MachineOSConfig{}
	node.Annotations, config.Status.CurrentImagePullSpec = map[string]string{mco.DesiredImageAnnotation: "user:S3CRET@" + image}, "user:S3CRET@"+image
	g.Expect(mco.ReadNode(node).DesiredImage).To(Equal(image))
	g.Expect(mco.ReadImageConfig(config).Image).To(BeEmpty(), "a plan would write another image than the MCO does")
}
