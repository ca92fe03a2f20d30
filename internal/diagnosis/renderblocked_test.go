package diagnosis_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/diagnosis"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/test/sim"
)

const blockedRender = "worker RenderBlocked [] []"

// failing gives the pool a generator that has just failed.
func failing(kind string) func(*world) {
	return func(w *world) {
		w.Generators = append(w.Generators, &cluster.Generator{
			Kind: kind, Name: "tuning", Pools: labels.Everything(), Failure: "Error: invalid PidsLimit", Changed: w.Now,
		})
	}
}

func (w *world) unjudged() []string { return diagnosis.Diagnose(w.Snapshot).Unjudged }

func TestRenderIsBlockedOnceANewConfigHasWaitedForMinutes(t *testing.T) {
	w := newWorld(t, v420)
	w.store(motd())
	w.after(9 * time.Minute).expect()
	w.Expect(w.unjudged()).To(BeEmpty())
	f := w.after(2 * time.Minute).expect(blockedRender)
	w.Expect(f.Summary).To(ContainSubstring("50-motd"))
	w.Expect(f.Advice).NotTo(ContainSubstring("oc annotate"), "the MCO never overlooks a new config")
	w.Expect(f.Since.Time).To(Equal(w.Configs["50-motd"].Created))

	// An old config that has only just got its label has not waited.
	w.Configs["50-motd"].Labelled = w.Now
	w.expect()
}

func TestBlockedRenderNamesWhatItWaitsFor(t *testing.T) {
	for _, kind := range []string{mco.KindKubeletConfig, mco.KindRuntimeConfig, mco.KindControllerConfig} {
		w := newWorld(t, v420).with(failing(kind)).after(time.Hour)
		w.expect() // nothing waits to be rendered
		w.Expect(diagnosis.Diagnose(w.Snapshot).Notes).To(ConsistOf(ContainSubstring(kind + " tuning fails")))
		w.store(motd())
		w.expect()
		f := w.after(4 * time.Minute).expect(blockedRender)
		w.Expect(f.Summary).To(ContainSubstring(kind + " tuning"))
		w.Expect(f.Evidence).To(ConsistOf(HaveField("Text", "Error: invalid PidsLimit")))
	}

	w := newWorld(t, v410).with(failing(mco.KindKubeletConfig))
	w.store(motd())
	w.Expect(w.after(time.Hour).expect(blockedRender).Advice).To(ContainSubstring("may be held up by the KubeletConfig tuning"))

	w = newWorld(t, v420).with(failing(mco.KindKubeletConfig))
	w.Generators[0].Pools = labels.Nothing()
	w.UnwellPods = []*cluster.UnwellPod{{Name: "mcc-1", Component: mco.ComponentController, State: "CrashLoopBackOff"}}
	w.store(motd())
	w.Expect(w.after(time.Hour).expect(blockedRender).Summary).To(And(ContainSubstring("mcc-1 is CrashLoopBackOff"), Not(ContainSubstring("tuning"))))
}

func TestEditThatIsNotRendered(t *testing.T) {
	w := newWorld(t, v420, motd()).after(time.Hour)
	w.Configs["50-motd"].Edited = w.Now
	w.after(time.Hour).expect() // the edit changed nothing
	w.store(sim.File("50-motd", worker, "/etc/motd", "goodbye"))
	w.Configs["50-motd"].Edited = w.Now
	w.expect()
	w.after(time.Hour).expect(blockedRender)

	// A dump does not date the edit, and its failing KubeletConfig does.
	w.Configs["50-motd"].Edited, w.Live = time.Time{}, false
	w.with(failing(mco.KindKubeletConfig)).after(time.Hour).expect(blockedRender)
}

func TestOnlyAWatcherCanDateADeletion(t *testing.T) {
	w := newWorld(t, v420, motd()).after(time.Hour)
	delete(w.Configs, "50-motd")
	w.expect()
	w.Expect(diagnosis.Diagnose(w.Snapshot)).To(And(HaveField("Unrendered", ConsistOf(worker)), HaveField("Unjudged", HaveLen(1))))
	w.AwaitingRender = map[string]time.Time{worker: w.Now}
	w.Expect(w.unjudged()).To(BeEmpty())
	w.after(11 * time.Minute).expect(blockedRender)

	w.AwaitingRender, w.BlockedRenders = nil, w.AwaitingRender
	w.expect(blockedRender) // the CLI has read the operator's record

	w.BlockedRenders, w.Live = nil, false
	w.expect() // a dump may have left it out
}

func TestChangesThatPiledUpBehindAFaultDoNotDateItsCure(t *testing.T) {
	w := newWorld(t, v420, sim.File("10-file", worker, "/etc/systemd/system/a.service", "x"))
	w.apply(sim.Config("50-clash", worker, `"systemd":{"units":[{"name":"a.service","contents":"[Unit]"}]}`), motd()).after(3 * time.Hour)
	w.expect("worker PathConflict [50-clash] [QuarantineConfig]")
	delete(w.Configs, "50-clash")
	w.expect("worker Recovering [] []")
	w.with(failing(mco.KindKubeletConfig)).after(time.Hour).expect(blockedRender)
}

func TestNoQuarantineWhileNothingRenders(t *testing.T) {
	w := newWorld(t, v420).apply(autofs()).drain().fail(missingUnit).with(failing(mco.KindKubeletConfig)).after(time.Hour)
	w.Expect(w.expect("worker ApplyFailed [99-autofs] []").Withheld.Message).To(ContainSubstring("KubeletConfig tuning"))

	// These have rendered past their failing KubeletConfig.
	newWorld(t, v420).with(failing(mco.KindKubeletConfig)).apply(autofs()).drain().fail(missingUnit).after(time.Hour).
		expect("worker ApplyFailed [99-autofs] [QuarantineConfig]")
	newWorld(t, v410).apply(autofs()).drain().fail(missingUnit).with(failing(mco.KindKubeletConfig)).after(time.Hour).
		expect("worker ApplyFailed [99-autofs] [QuarantineConfig]")
}

func TestUpgradeThatIsNotRendered(t *testing.T) {
	w := newWorld(t, v420).with(failing(mco.KindKubeletConfig)).after(time.Hour)
	w.Configs["00-worker"].OSImageURL = w.image
	w.expect()
	w.Configs["00-worker"].OSImageURL = sim.Image(1)
	w.complain(inUpgrade + poolUnready).after(time.Hour).expect(blockedRender)
}
