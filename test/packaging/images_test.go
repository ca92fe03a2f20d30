package packaging_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/rig"
	"mcremediation.io/operator/test/sim"
)

func startUnderPolicies(t *testing.T, pool sim.Pool) *rig.Rig {
	r := rig.New(t, servers.Borrow(t), sim.Options{Profile: sim.OpenShift420, ControllersOnly: !pool.ImageMode}, pool)
	installAsOLM(r)
	r.Must(r.Apply(t.Context(), "config/admission"))
	awaitPolicies(r, true)
	return r
}

func TestImageModeIsRepairedUnderTheAdmissionPolicies(t *testing.T) {
	r := startUnderPolicies(t, sim.Pool{Name: "worker", Nodes: 1, ImageMode: true})
	good := r.StaleImage("worker")
	r.StartOperator(rig.Operator{Installed: true})
	r.Policy(func(s *v1alpha1.MCRemediationSpec) {
		s.Actions.InImageMode, s.Actions.RebuildImage = v1alpha1.PermissionAutomatic, v1alpha1.PermissionAutomatic
	})
	r.Expect(rig.Actions(r.AwaitSuccess("node-worker-0-1"))).To(Equal("RetargetNode"))
	r.Expect(r.Node("worker-0").Annotations).To(HaveKeyWithValue(sim.CurrentImage, good))

	r.FailBuild("worker", "next")
	r.Expect(r.AwaitRepair("pool-worker-1", v1alpha1.PhaseFailed, v1alpha1.ReasonStillStuck).Status.Message).To(ContainSubstring("has failed too"))
}

func TestAdmissionPoliciesLimitImagesAndRebuilds(t *testing.T) {
	r := startUnderPolicies(t, sim.Pool{Name: "worker", Nodes: 1})
	r.Sim.StopNodeController(true)
	operator := client.NewDryRunClient(r.ClientOfOperator())
	denied := MatchError(And(ContainSubstring("ValidatingAdmissionPolicy"), Not(ContainSubstring("resulted in error"))))
	patch := func(object client.Object, body string) error {
		return operator.Patch(t.Context(), object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, []byte(body)))
	}
	annotate := func(object client.Object, annotations string) error {
		return patch(object, `{"metadata":{"annotations":{`+annotations+`}}}`)
	}

	node, digest := r.Node("worker-0"), "@sha256:"+strings.Repeat("a", 64)
	r.Edit(node, func() {
		node.Annotations[sim.CurrentImage], node.Annotations[sim.DesiredImage] = sim.BuiltImage(1), sim.BuiltImage(2)
	})
	want := func(image string) error { return annotate(node, `"`+sim.DesiredImage+`":"`+image+`"`) }
	r.Must(want("registry.example/built" + digest))
	for _, image := range []string{"other.example/built" + digest, "registry.example/built2" + digest, "registry.example/built:latest", "registry.example/built@sha256:a", digest, ""} {
		r.Expect(want(image)).To(denied, image)
	}
	r.Expect(annotate(node, `"`+sim.DesiredImage+`":null`)).To(denied, "leaving image mode")
	r.Expect(annotate(node, `"`+sim.CurrentImage+`":"registry.example/built`+digest+`"`)).To(denied, "the daemon's annotation")
	r.Edit(node, func() { delete(node.Annotations, sim.CurrentImage); delete(node.Annotations, sim.DesiredImage) })
	r.Expect(want("registry.example/built"+digest)).To(denied, "a first image")

	config := sim.ImageConfig("other")
	r.Create(config)
	r.Edit(config, func() { config.Annotations = map[string]string{sim.CurrentBuild: "build", "other": "kept"} })
	ask := `"` + sim.Rebuild + `":""`
	record := func(builds string) string { return `"` + v1alpha1.RebuiltAnnotation + `":"` + builds + `"` }
	request := ask + "," + record("build/1")
	r.Must(annotate(config, request))
	for what, err := range map[string]error{
		"no record":              annotate(config, ask),
		"no request":             annotate(config, record("build/1")),
		"another build's record": annotate(config, ask+","+record("rebuild/1")),
		"another current build":  annotate(config, ask+","+record("good/1")+`,"`+sim.CurrentBuild+`":"good"`),
		"a changed annotation":   annotate(config, request+`,"other":"changed"`),
		"a removed annotation":   annotate(config, request+`,"other":null`),
		"a label":                patch(config, `{"metadata":{"annotations":{`+request+`},"labels":{"a":"b"}}}`),
		"a Containerfile":        patch(config, `{"metadata":{"annotations":{`+request+`}},"spec":{"containerFile":[{"content":"FROM other"}]}}`),
	} {
		r.Expect(err).To(denied, what)
	}
	r.Edit(config, func() { config.Annotations = map[string]string{v1alpha1.RebuiltAnnotation: "earlier/1"} })
	r.Must(annotate(config, ask+","+record("earlier/1,build/1")+`,"`+sim.CurrentBuild+`":"build"`))
	r.Edit(config, func() {
		config.Annotations = map[string]string{sim.CurrentBuild: "build", v1alpha1.RebuiltAnnotation: "build/1"}
	})
	r.Expect(annotate(config, ask+","+record("build/1,build/2"))).To(denied, "a second time")
}
