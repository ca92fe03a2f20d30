package invariants

import (
	"testing"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/test/sim"
)

func imageConfig(annotations map[string]string) *mcfgv1.MachineOSConfig {
	config := &mcfgv1.MachineOSConfig{ObjectMeta: metav1.ObjectMeta{Name: "master", Annotations: set(annotations, sim.CurrentBuild, "build")}}
	config.Spec.MachineConfigPool.Name, config.Status.CurrentImagePullSpec = "master", "built"
	return config
}

// buildEnds puts the pool in image mode.
func buildEnds(end mcfgv1.BuildProgress) event {
	return func(s *story) {
		build := &mcfgv1.MachineOSBuild{ObjectMeta: metav1.ObjectMeta{Name: "build"}}
		build.Spec.MachineConfig.Name, build.Status.DigestedImagePushSpec = "good", "built"
		build.Status.Conditions = []metav1.Condition{{Type: string(end), Status: metav1.ConditionTrue}}
		s.write(admin, "create", "machineosbuilds", build)
		s.write(admin, "create", "machineosconfigs", imageConfig(nil))
	}
}

var built, buildFails = buildEnds(mcfgv1.MachineOSBuildSucceeded), buildEnds(mcfgv1.MachineOSBuildFailed)

func TestStepsInImageMode(t *testing.T) {
	g := NewWithT(t)
	allow := edit(func(p *spec) { p.Actions.InImageMode = v1alpha1.PermissionAutomatic })
	retarget := func(image string) event {
		return func(s *story) {
			s.announce()
			s.nodes[stuck].Annotations[sim.DesiredImage] = image
			s.write(manager, "patch", "nodes", s.nodes[stuck])
		}
	}
	g.Expect(tell(built, allow, retarget("built"))).To(BeEmpty())
	g.Expect(tell(built, retarget("built"))).To(ConsistOf(imageModeAllowed))
	g.Expect(tell(built, allow, retarget("other"))).To(ConsistOf(pairWritten))
	g.Expect(tell(built, allow, retarget(""))).To(ConsistOf(pairWritten))
	g.Expect(tell(buildFails, allow, retarget("built"))).To(ConsistOf(pairWritten))
	g.Expect(tell(built, allow, force)).To(ConsistOf(notInImageMode))
	g.Expect(tell(func(s *story) {
		s.pool.Spec.Paused = true
		s.write(manager, "patch", "machineconfigpools", s.pool)
	})).To(ConsistOf("a pool's spec must not change"))
}

func TestRebuilds(t *testing.T) {
	g := NewWithT(t)
	allow := edit(func(p *spec) { p.Actions.RebuildImage = v1alpha1.PermissionAutomatic })
	mend := func(s *story) { s.annotate(stuck, sim.State, sim.Done) }
	ask := func(record string) event {
		return func(s *story) {
			s.repair.Status.Finding.Subject = v1alpha1.Subject{Kind: v1alpha1.SubjectPool, Name: "master"}
			s.announce()
			s.write(manager, "patch", "machineosconfigs", imageConfig(map[string]string{sim.Rebuild: "", v1alpha1.RebuiltAnnotation: record}))
		}
	}
	rebuild := ask("build/1")
	g.Expect(tell(buildFails, mend, allow, rebuild)).To(BeEmpty())
	g.Expect(tell(buildFails, mend, allow, ask(""))).To(ConsistOf(onlyRequest))
	g.Expect(tell(buildFails, mend, allow, rebuild, buildFails, rebuild)).To(ConsistOf(rebuiltOnce))
	g.Expect(tell(built, mend, allow, rebuild)).To(ConsistOf(failedBuildOnly))
	g.Expect(tell(buildFails, allow, rebuild)).To(ConsistOf(buildCanStart))
	g.Expect(tell(buildFails, mend, rebuild)).To(ConsistOf(rebuildAllowed))
	g.Expect(tell(buildFails, mend, allow, (*story).pausePool, rebuild)).To(ConsistOf(rebuildAllowed))
}
