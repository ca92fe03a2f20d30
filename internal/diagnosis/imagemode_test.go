package diagnosis_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/action"
	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/repair/plan"
	"mcremediation.io/operator/test/sim"
)

const (
	builtImages     = "registry.example:5000/ns/os@sha256:"
	goodImage       = builtImages + "b"
	badImage        = builtImages + "c"
	mendedImage     = builtImages + "d"
	cannotPullImage = "Failed to update OS to " + badImage + " after retries: timed out waiting for the condition"
	lacksExtension  = "extension package verification failed: the following extension packages are missing from the RPM database: [usbguard]"
	driftOnImage    = "unexpected on-disk state validating against " + goodImage + `: content mismatch for file "` + sim.Chrony + `"`
	pauseCommand    = `{"spec":{"paused":true}}`
)

// layeredWorld has rolled out its first image.
func layeredWorld(t *testing.T, version string) *world {
	w := newWorld(t, version).built(goodImage)
	for _, n := range w.Nodes {
		n.ImageMode, n.CurrentImage, n.DesiredImage = true, goodImage, goodImage
	}
	return w
}

// building starts a build for the pool's target.
func (w *world) building(name string) *cluster.ImageBuild {
	if len(w.ImageConfigs) == 0 {
		w.ImageConfigs = []*cluster.ImageConfig{{Name: "layers", Pool: worker}}
	}
	w.Now = w.Now.Add(time.Second)
	build := &cluster.ImageBuild{Name: name, UID: "first", ImageConfig: "layers", Config: w.pool.Target.Name, Changed: w.Now}
	w.ImageBuilds, w.ImageConfigs[0].CurrentBuild = append(w.ImageBuilds, build), name
	return build
}

func (w *world) built(image string) *world {
	build := w.building(w.pool.Target.Name + strings.TrimPrefix(image, builtImages))
	build.Succeeded.True, build.Image, w.ImageConfigs[0].Image = true, image, image
	return w
}

// drainForImage gives the first node the pool's pair.
func (w *world) drainForImage() *world {
	w.node.ImageMode, w.node.DesiredImage = true, w.ImageConfigs[0].Image
	return w.drain()
}

func (w *world) withoutImageObjects(gap cluster.Gap) *world {
	w.ImageConfigs, w.ImageBuilds = nil, nil
	w.NoteGap(cluster.PartImageBuilds, gap)
	return w
}

func (w *world) planned(f diagnosis.Finding) *plan.Plan {
	return plan.Make(w.Snapshot, f.Steps, f.FollowUps)
}

func newArgument() *mcfgv1.MachineConfig {
	config := sim.Config("50-argument", worker, "")
	config.Spec.KernelArguments = []string{"new=1"}
	return config
}

func onBadImage(t *testing.T, reason string) *world {
	return layeredWorld(t, v420).apply(newArgument()).built(badImage).drainForImage().fail(reason)
}

func TestDriftInImageMode(t *testing.T) {
	for version, reboots := range map[string]bool{"4.19.0": true, v420: false, "": true} {
		w := layeredWorld(t, version).fail(driftOnImage)
		f := w.expect("worker-0 FileDrift [] [RestoreFiles]")
		w.Expect(f.Steps[0]).To(And(HaveField("Config", w.node.CurrentConfig), HaveField("Cautions", ConsistOf(v1alpha1.CautionImageMode))))
		w.Expect(f.Escalation).To(BeEmpty(), "no force")
		w.Expect(f.Advice).NotTo(ContainSubstring("deadlock"))
		w.Expect(w.planned(f).Disruptive).To(Equal(reboots), version)
		w.Expect(strings.Contains(f.Advice, "needs no reboot")).To(Equal(!reboots), version)
	}
	w := layeredWorld(t, "4.18.0").fail(driftOnImage)
	w.Expect(w.expect("worker-0 FileDrift [] []").Withheld.Code).To(Equal(v1alpha1.WithheldRelease))

	w = layeredWorld(t, v420).fail(driftOnImage).apply(newArgument())
	w.Expect(w.expect("worker-0 FileDrift [] [RestoreFiles]").Advice).To(And(ContainSubstring("deadlock"), Not(ContainSubstring("oc annotate"))))
}

func TestTheImageInAnErrorTellsWhichConfigIsOnTheDisk(t *testing.T) {
	w := onBadImage(t, strings.Replace(driftOnImage, goodImage, badImage, 1))
	f := w.expect("worker-0 FileDrift [] [RestoreFiles]")
	w.Expect(f.Steps[0].Config).To(Equal(w.node.DesiredConfig))

	// A restore lets an update go ahead, even one of the image alone.
	w = layeredWorld(t, v420).built(mendedImage).drainForImage().fail(driftOnImage)
	w.Expect(w.planned(w.expect("worker-0 FileDrift [] [RestoreFiles]"))).To(And(HaveField("Disruptive", true), HaveField("Description", ContainSubstring(mendedImage))))
	w.node.Cordoned = false
	w.Expect(w.expect("worker-0 FileDrift [] []").Advice).To(ContainSubstring("uncordoned after its drain"))
	w.node.Cordoned = true
	w.built(builtImages + "e").expect("worker-0 StaleTarget [] [RetargetNode]")
}

func TestBadImageIsADeadlock(t *testing.T) {
	for _, reason := range []string{cannotPullImage, lacksExtension} {
		w := onBadImage(t, reason)
		back := action.SendTo(w.node, w.node.CurrentConfig, goodImage)
		w.Expect(w.expect("worker-0 OSUpdateFailed [] []").Advice).To(And(ContainSubstring("deadlock"), ContainSubstring(pauseCommand), ContainSubstring(back)))

		// The old build has succeeded, and the MCO cannot make it current again.
		w.remove("50-argument")
		w.Expect(w.expect("worker-0 StaleTarget [] []").Advice).To(And(ContainSubstring("deadlock"), Not(ContainSubstring(pauseCommand)), ContainSubstring(back)))

		w.node.DesiredConfig, w.node.DesiredImage = w.node.CurrentConfig, goodImage
		w.expect("worker-0 Recovering [] []")
	}
	w := onBadImage(t, lacksExtension)
	w.node.Cordoned, w.node.LastAppliedDrain, w.node.DesiredDrain = false, mco.DrainRequest(w.node.CurrentConfig), mco.DrainRequest(w.node.CurrentConfig)
	w.Expect(w.expect("worker-0 OSUpdateFailed [] []").Advice).To(ContainSubstring("oc adm drain"))

	w = onBadImage(t, cannotPullImage).withoutImageObjects("")
	w.Expect(w.expect("worker-0 StaleTarget [] []").Advice).To(ContainSubstring(mco.DesiredImageAnnotation + "-"))
}

func TestRetargetWritesOnlyASettledPair(t *testing.T) {
	for _, reason := range []string{cannotPullImage, lacksExtension} {
		w := onBadImage(t, reason).built(mendedImage)
		f := w.expect("worker-0 StaleTarget [] [RetargetNode]")
		w.Expect(f.Steps[0]).To(And(HaveField("Config", w.pool.Target.Name), HaveField("Image", mendedImage), HaveField("Cautions", ConsistOf(v1alpha1.CautionImageMode))))
		w.Expect(action.Forces(f.FollowUps)).To(BeFalse())
		w.Expect(w.planned(f).Description).To(ContainSubstring("drains and reboots"))
		w.Expect(action.Commands(w.Snapshot, f.Steps)).To(ConsistOf(ContainSubstring(mco.DesiredImageAnnotation + "=" + mendedImage)))
	}
	for name, change := range map[string]func(*world){
		"still building":      func(w *world) { w.ImageBuilds[2].Succeeded.True = false },
		"not yet current":     func(w *world) { w.ImageConfigs[0].Image = badImage },
		"another is building": func(w *world) { w.building("next") },
		"a later one failed":  func(w *world) { w.building("next").Interrupted = cluster.Condition{True: true, Since: w.Now} },
		"a rebuild is asked":  func(w *world) { w.ImageConfigs[0].RebuildAsked = true },
		"being deleted":       func(w *world) { w.ImageConfigs[0].Deleting = true },
		"the target moved on": func(w *world) { w.apply(sim.File("98-more", worker, "/etc/more", "x")) },
		"forbidden":           func(w *world) { w.withoutImageObjects(cluster.GapForbidden) },
		"not in the dump":     func(w *world) { w.withoutImageObjects(cluster.GapNotCollected).Live = false },
	} {
		t.Run(name, func(t *testing.T) {
			w := onBadImage(t, cannotPullImage).remove("50-argument").apply(motd()).built(mendedImage)
			w.expect("worker-0 StaleTarget [] [RetargetNode]")
			w.with(change).expect("worker-0 StaleTarget [] []")
		})
	}
}

func TestHalfWrittenNodeIsParkedIfOnlyItsImageWouldRebootIt(t *testing.T) {
	stopped := func(version, image string) *world {
		return layeredWorld(t, version).apply(autofs()).built(goodImage).drainForImage().fail(missingUnit).remove("99-autofs").built(image)
	}
	stopped(v420, goodImage).expect("worker-0 StaleTarget [] [RetargetNode]")
	stopped("4.19.0", goodImage).expect("worker-0 StaleTarget [] " + parkFirst)
	w := stopped(v420, mendedImage)
	w.Expect(w.expect("worker-0 StaleTarget [] " + parkFirst).Steps).To(HaveExactElements(HaveField("Image", ""), HaveField("Image", ""), HaveField("Image", mendedImage)))
}

func TestStoppedUpdateIsUndoneBeforeTheNodeIsTurnedBack(t *testing.T) {
	stopped := func(t *testing.T, reason string) *world {
		return layeredWorld(t, "4.19.0").apply(masked()).built(badImage).drainForImage().fail(reason)
	}
	for name, c := range map[string]struct {
		reason, cause string
		change        func(*world)
	}{
		"the config is deleted":    {maskedUnit, "StaleTarget", func(w *world) { w.remove("99-bad") }},
		"the pool keeps the pair":  {cannotPullImage, "OSUpdateFailed", func(*world) {}},
		"the pool left image mode": {cannotPullImage, "StaleTarget", func(w *world) { w.remove("99-bad").withoutImageObjects("") }},
	} {
		t.Run(name, func(t *testing.T) {
			w := stopped(t, c.reason).with(c.change)
			sendsBack := ContainSubstring(mco.DesiredConfigAnnotation + "=" + w.node.CurrentConfig)
			w.Expect(w.expect("worker-0 " + c.cause + " [] []").Advice).To(And(ContainSubstring(mco.ParkedName(w.node.DesiredConfig)), Not(sendsBack)))

			w.node.Parked, w.node.Abandoned = true, []string{w.node.DesiredConfig}
			f := w.expect("worker-0 StaleTarget [] [RestoreFiles]")
			w.Expect(f.Advice).NotTo(sendsBack)
			w.Expect(w.planned(f).Disruptive).To(BeFalse())

			w.node.Abandoned = nil
			w.Expect(w.expect("worker-0 StaleTarget [] []").Advice).To(sendsBack)
		})
	}
}

func TestEveryStepMindsImageMode(t *testing.T) {
	faults := map[string]func(*world){
		"drift":      func(w *world) { w.fail(drifted) },
		"quarantine": func(w *world) { w.apply(autofs()).drain().fail(missingUnit) },
		"other OS":   func(w *world) { w.fail(`expected target osImageURL "` + sim.Image(0) + `", have "other"`) },
	}
	signs := map[string]func(*world){
		"a MachineOSConfig alone": func(w *world) { w.ImageConfigs = []*cluster.ImageConfig{{Name: "layers", Pool: worker}} },
		"the node's image alone":  func(w *world) { w.node.ImageMode = true },
		"another node's image":    func(w *world) { w.withoutImageObjects(cluster.GapFailed).Nodes["worker-1"].ImageMode = true },
		"a build in a dump":       func(w *world) { w.built(goodImage).ImageConfigs, w.Live = nil, false },
		"no right to look":        func(w *world) { w.withoutImageObjects(cluster.GapForbidden) },
	}
	stepsOf := func(w *world) []v1alpha1.Step {
		f := diagnosis.Diagnose(w.Snapshot).Findings[0]
		return slices.Concat(f.Steps, f.FollowUps, f.Escalation)
	}
	for faultName, fault := range faults {
		w := newWorld(t, v420).with(fault)
		w.Expect(stepsOf(w)).To(HaveEach(HaveField("Cautions", BeEmpty())), faultName)
		for signName, sign := range signs {
			steps := stepsOf(newWorld(t, v420).with(fault).with(sign))
			if faultName == "other OS" && signName != "no right to look" {
				w.Expect(steps).To(BeEmpty(), signName)
			} else {
				w.Expect(steps).To(HaveEach(HaveField("Cautions", ConsistOf(v1alpha1.CautionImageMode))), faultName+", "+signName)
			}
		}
	}
}

func TestQuarantineThatReachesImageModeMayRollThePool(t *testing.T) {
	w := newWorld(t, v420).apply(autofs()).drain().fail(missingUnit)
	infra := w.addPool("infra", "worker")
	infra.Target, infra.Completed = w.pool.Target, w.pool.Completed
	quarantine := func() diagnosis.Finding { return w.expect("worker ApplyFailed [99-autofs] [QuarantineConfig]") }
	w.Expect(w.planned(quarantine()).Disruptive).To(BeFalse())
	w.ImageConfigs = []*cluster.ImageConfig{{Name: "layers", Pool: "infra"}}
	w.Expect(quarantine().Steps[0].Cautions).To(ConsistOf(v1alpha1.CautionImageMode))
	w.Expect(w.planned(quarantine())).To(And(HaveField("Disruptive", true), HaveField("Rolls", ConsistOf("infra"))))
}

func TestImageRolloutIsQuietUntilItStalls(t *testing.T) {
	w := layeredWorld(t, v420).built(mendedImage)
	w.expect()
	w.node.DesiredImage, w.node.Assigned = mendedImage, w.Now
	w.expect()
	w.after(2 * time.Hour).expect("worker-0 Stalled [] []")
}

func TestRebuild(t *testing.T) {
	failed := func(t *testing.T) *world {
		w := layeredWorld(t, v420).apply(newArgument())
		w.building("failed").Failed = cluster.Condition{True: true, Since: w.Now}
		return w
	}
	w := failed(t)
	f := w.expect("worker ImageBuildFailed [] [RebuildImage]")
	w.Expect(f.Steps[0]).To(And(HaveField("ImageConfig", "layers"), HaveField("Build", "failed"), HaveField("Cautions", BeEmpty())))
	w.Expect(w.planned(f)).To(And(HaveField("Disruptive", true), HaveField("Description", And(ContainSubstring("its log"), ContainSubstring("reboots 3 nodes")))))
	w.ImageConfigs[0].Rebuilt = []cluster.BuildRef{{Name: "other inputs"}}
	w.expect("worker ImageBuildFailed [] [RebuildImage]")

	for says, change := range map[string]func(*world){
		"once more already":     func(w *world) { w.ImageConfigs[0].Rebuilt = []cluster.BuildRef{{Name: "failed", UID: "earlier"}} },
		"has been asked for":    func(w *world) { w.ImageConfigs[0].RebuildAsked = true },
		"Argo CD":               func(w *world) { w.ImageConfigs[0].Owner = "Argo CD" },
		"being deleted":         func(w *world) { w.ImageConfigs[0].Deleting = true },
		"names another build":   func(w *world) { w.ImageConfigs[0].CurrentBuild = "gone" },
		"is under way":          func(w *world) { w.building("next"); w.ImageConfigs[0].CurrentBuild = "failed" },
		"has succeeded since":   func(w *world) { w.built(mendedImage).ImageConfigs[0].CurrentBuild = "failed" },
		"the pool has left":     func(w *world) { w.apply(motd()) },
		"degraded (worker-0)":   func(w *world) { w.fail(driftOnImage) },
		"pool is NodeDegraded":  func(w *world) { w.pool.Conditions[mco.ConditionNodeDegraded] = cluster.Condition{True: true} },
		"only from 4.19":        func(w *world) { w.Version = "4.18.0" },
		"dump does not have":    func(w *world) { w.ImageConfigs, w.Live = nil, false },
		"left its units disabl": func(w *world) { w.node.Abandoned = []string{"rendered-worker-gone"} },
	} {
		t.Run(says, func(t *testing.T) {
			w := failed(t).with(change)
			w.Expect(diagnosis.Diagnose(w.Snapshot).Findings[0]).To(And(
				HaveField("Cause", v1alpha1.CauseImageBuildFailed), HaveField("Steps", BeEmpty()), HaveField("Advice", ContainSubstring(says))))
		})
	}
}
